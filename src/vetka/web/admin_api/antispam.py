"""Bans and word lists."""

from datetime import datetime
from functools import partial
from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, Field
from starlette.responses import Response

from vetka.actions import bans, word_lists
from vetka.domain.errors import Code
from vetka.reading.admin import list_bans
from vetka.store.bans import BanKind
from vetka.web.admin_api import admin_router
from vetka.web.call import CurrentCall
from vetka.web.identity import Moderator, Viewer
from vetka.web.json_api import Cursor, Form, Limit, Many, One, dated, many, one
from vetka.web.problems import errors

router = admin_router()


class AdminBan(BaseModel):
    id: str
    created_at: datetime
    kind: BanKind
    label: str | None = Field(description="The user's name or the email address. A network has none.")
    expires_at: datetime | None


class WhomForm(Form):
    kind: BanKind = Field(examples=["email"])
    comment_id: str | None = Field(None, description="Ban this comment's author. Give this or `value`.")
    value: str | None = Field(
        None,
        max_length=255,
        description="The host's user id, an email address or an IP address.",
        examples=["name@example.org"],
    )

    def whom(self) -> bans.Whom:
        return bans.Whom(self.kind, self.comment_id, self.value)


class BanForm(WhomForm):
    days: int | None = Field(None, ge=1, le=bans.MAX_DAYS, description="Without it, the ban has no end.")
    mark_as_spam: bool = Field(False, description="Also mark all their comments as spam.")


class BanPreview(BaseModel):
    label: str | None
    counts: dict[str, int] = Field(description="By status, the comments that would be marked as spam.")
    latest_comment_ids: list[str]


class WordLists(Form):
    block: list[str] = Field([], description="A comment with one of these is spam.")
    hold: list[str] = Field([], description="A comment with one of these waits for a moderator.")


@router.get("/bans", summary="List the bans in force, newest first", response_model=Many[AdminBan])
async def get_bans(call: CurrentCall, actor: Viewer, cursor: Cursor = None, limit: Limit = 30) -> Response:
    return many(await call.read(list_bans, call.site, actor, cursor, limit), dated)


@router.post(
    "/bans/preview",
    summary="Count the comments that a ban would mark as spam",
    response_model=One[BanPreview],
    responses=errors(Code.COMMENT_NOT_FOUND),
)
async def preview_ban(call: CurrentCall, actor: Moderator, form: WhomForm) -> Response:
    label, counts, latest = await call.read(bans.preview_ban, call.site, actor, form.whom())
    return one({"label": label, "counts": counts, "latest_comment_ids": [comment.id for comment in latest]})


@router.post(
    "/bans",
    summary="Ban a user, a guest's address or a network address",
    status_code=201,
    response_model=One[AdminBan],
    responses=errors(Code.COMMENT_NOT_FOUND),
)
async def create_ban(call: CurrentCall, actor: Moderator, form: BanForm) -> Response:
    action = partial(bans.ban, days=form.days, mark_as_spam=form.mark_as_spam)
    ban, marking = await call.write(action, call.site, actor, form.whom())
    return one(dated(ban), 201, marked_as_spam=marking.changed)


@router.delete("/bans/{id}", summary="Lift a ban", status_code=204, responses=errors(Code.NOT_FOUND))
async def lift_ban(call: CurrentCall, actor: Moderator, ban_id: Annotated[str, Path(alias="id")]) -> Response:
    await call.write(bans.lift_ban, call.site, actor, ban_id)
    return Response(status_code=204)


@router.get("/word-lists", summary="Read the word lists", response_model=One[WordLists])
async def get_word_lists(call: CurrentCall, actor: Viewer) -> Response:
    return one(await call.read(word_lists.word_lists, call.site, actor))


@router.put("/word-lists", summary="Replace the word lists that are given", response_model=One[WordLists])
async def put_word_lists(call: CurrentCall, actor: Moderator, form: WordLists) -> Response:
    given = {name: getattr(form, name) for name in word_lists.NAMES if name in form.model_fields_set}
    return one(await call.write(word_lists.set_word_lists, call.site, actor, given))
