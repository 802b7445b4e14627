"""Registering targets."""

from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, Field
from starlette.responses import Response

from vetka.actions.targets import TargetDetails, put_targets
from vetka.domain.errors import Code, Refusal
from vetka.domain.fields import Line
from vetka.domain.targets import Target, TargetKey, TargetStatus, target_key
from vetka.reading import targets
from vetka.web.admin_api import admin_router
from vetka.web.call import CurrentCall
from vetka.web.identity import Syncer, Viewer
from vetka.web.json_api import Cursor, Form, Limit, Many, One, many, one
from vetka.web.problems import errors

router = admin_router("/targets")

TypeInPath = Annotated[str, Path(alias="type", examples=["article"])]
IdInPath = Annotated[str, Path(alias="id", description="Percent-encode a URL.", examples=["42"])]


class AdminTarget(BaseModel):
    commentable_type: str
    commentable_id: str
    status: TargetStatus
    title: str | None
    url: str | None
    owner_email: str | None
    closed: bool
    total: int


class TargetItem(TargetDetails):
    commentable_type: str = Field(examples=["article"])
    commentable_id: str | int = Field(examples=[42])


class TargetItems(Form):
    items: list[TargetItem] = Field(max_length=1000)


def target_json(target: Target) -> dict[str, object]:
    return {name: getattr(target, name) for name in AdminTarget.model_fields}


@router.get("", summary="List targets by name", response_model=Many[AdminTarget])
async def list_targets(
    call: CurrentCall, actor: Viewer, commentable_type: Line = "", cursor: Cursor = None, limit: Limit = 30
) -> Response:
    prefix = commentable_type and f"{commentable_type}:"
    return many(await call.read(targets.list_targets, call.site, actor, prefix, cursor, limit), target_json)


@router.post("/bulk", summary="Register or update up to 1,000 targets", response_model=One[list[AdminTarget]])
async def put_many_targets(call: CurrentCall, actor: Syncer, form: TargetItems) -> Response:
    items = [(_key(index, item), item.given()) for index, item in enumerate(form.items)]
    return one(list(map(target_json, await call.write(put_targets, call.site, actor, items))))


def _key(index: int, item: TargetItem) -> TargetKey:
    try:
        return target_key(item.commentable_type, item.commentable_id)
    except Refusal as refusal:
        fields = {f"items.{index}.{name}": message for name, message in refusal.fields.items()}
        raise Refusal(refusal.code, fields=fields) from None


@router.get(
    "/{type}/{id:path}",
    summary="Read a target",
    response_model=One[AdminTarget],
    responses=errors(Code.TARGET_NOT_FOUND),
)
async def get_target(call: CurrentCall, actor: Viewer, kind: TypeInPath, name: IdInPath) -> Response:
    return one(target_json(await call.read(targets.get_target, call.site, actor, target_key(kind, name))))


@router.put("/{type}/{id:path}", summary="Register or update a target", response_model=One[AdminTarget])
async def put_one_target(
    call: CurrentCall, actor: Syncer, kind: TypeInPath, name: IdInPath, form: TargetDetails | None = None
) -> Response:
    item = target_key(kind, name), form.given() if form else {}
    [target] = await call.write(put_targets, call.site, actor, [item])
    return one(target_json(target))
