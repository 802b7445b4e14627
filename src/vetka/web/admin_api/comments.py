"""Reading, moderating and pinning comments."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Literal

from fastapi import Query
from pydantic import BaseModel, Field
from starlette.responses import Response

from vetka.actions.moderate import Decision, moderate, moderate_many
from vetka.actions.pins import MAX_PINNED, set_pinned
from vetka.domain.actors import HOST
from vetka.domain.clock import to_datetime
from vetka.domain.comments import Comment, Status
from vetka.domain.errors import N_, REQUIRED, Code, Refusal, invalid
from vetka.domain.fields import Line
from vetka.domain.ids import parse_id
from vetka.domain.nodes import display_name
from vetka.domain.spam import parse_reasons
from vetka.domain.targets import target_key
from vetka.domain.text import clean_name
from vetka.reading import queue
from vetka.store.queue import Filter
from vetka.web.admin_api import admin_router
from vetka.web.call import CurrentCall
from vetka.web.identity import Moderator, Viewer
from vetka.web.json_api import CommentId, Cursor, Form, Limit, Many, One, comment_id, many, one
from vetka.web.problems import errors

router = admin_router("/comments")

LockVersion = Annotated[int, Field(ge=0, lt=2**31, description="As last read.", examples=[1])]


class AdminComment(BaseModel):
    id: str
    commentable_type: str
    commentable_id: str
    status: Status
    is_spam: bool
    held_reasons: list[str]
    body: str | None
    author_name: str
    guest_name: str | None
    guest_email: str | None
    user_id: str | None
    is_staff: bool
    parent_id: str | None
    reply_to_id: str | None
    depth: int
    created_at: datetime
    locale: str | None
    lock_version: int


class DecisionForm(Form):
    status: Status = Field(examples=["approved"])
    is_spam: bool | None = Field(None, examples=[None])

    @property
    def decision(self) -> Decision:
        return Decision(self.status, self.is_spam)


class ModerationForm(DecisionForm):
    lock_version: LockVersion


class BulkItem(Form):
    id: str = Field(max_length=36)
    lock_version: LockVersion


class BulkForm(DecisionForm):
    items: list[BulkItem] = Field(min_length=1, max_length=500)


class Outcome(BaseModel):
    id: str
    ok: bool
    code: str | None = Field(description="Why this item was refused.")
    status: Status | None
    lock_version: int | None


class Pin(BaseModel):
    pinned: bool


def admin_comment(row: queue.StaffComment, translate: Callable[[str], str]) -> dict[str, object]:
    comment, target, author = row
    name = display_name(row.name, translate)
    return AdminComment.model_validate(
        comment._asdict()
        | {
            "commentable_type": target.commentable_type,
            "commentable_id": target.commentable_id,
            "held_reasons": parse_reasons(comment.held_reasons),
            "body": None if comment.status == "deleted" or comment.is_purged else comment.body,
            "author_name": name,
            "guest_name": name if comment.anonymised_at else comment.guest_name,
            "user_id": author.subject if author and author.issuer == HOST else None,
            "created_at": to_datetime(comment.created_at),
        }
    ).model_dump()


@router.get("", summary="List comments, newest first", response_model=Many[AdminComment])
async def list_all_comments(
    call: CurrentCall,
    actor: Viewer,
    status: Annotated[Status | Literal["spam", ""], Query(description="`rejected` includes spam.")] = "",
    q: Annotated[Line, Query(max_length=200, description="Words that the text must hold.")] = "",
    commentable_type: Line = "",
    commentable_id: Line = "",
    cursor: Cursor = None,
    limit: Limit = 30,
) -> Response:
    if commentable_id and not commentable_type:
        raise invalid("commentable_type", REQUIRED)
    key = target_key(commentable_type, commentable_id) if commentable_id else None
    wanted = Filter(
        status="rejected" if status == "spam" else status or None,
        is_spam=status == "spam" or None,
        text=q.strip() or None,
        commentable_type=commentable_type or None,
    )
    listing = await call.read(queue.list_comments, call.site, actor, wanted, key, cursor, limit)
    translate = await call.translator()
    return many(listing, lambda row: admin_comment(row, translate))


@router.post("/bulk", summary="Decide on up to 500 comments", response_model=One[list[Outcome]])
async def moderate_comments(call: CurrentCall, actor: Moderator, form: BulkForm) -> Response:
    versions = {parse_id(item.id) or clean_name(item.id): item.lock_version for item in form.items}
    if len(versions) < len(form.items):
        raise invalid("items", N_("Name each comment once."))
    outcomes = await call.write(moderate_many, call.site, actor, versions, form.decision)
    changed = sum(isinstance(outcome, Comment) for outcome in outcomes.values())
    return one(
        [_outcome(*pair) for pair in outcomes.items()], changed=changed, refused=len(outcomes) - changed
    )


def _outcome(item_id: str, outcome: Comment | Refusal) -> dict[str, object]:
    if isinstance(outcome, Refusal):
        return {"id": item_id, "ok": False, "code": outcome.code.name, "status": None, "lock_version": None}
    return {
        "id": item_id,
        "ok": True,
        "code": None,
        "status": outcome.status,
        "lock_version": outcome.lock_version,
    }


@router.get(
    "/{id}",
    summary="Read one comment",
    response_model=One[AdminComment],
    responses=errors(Code.COMMENT_NOT_FOUND),
)
async def get_comment(call: CurrentCall, actor: Viewer, raw_id: CommentId) -> Response:
    row = await call.read(queue.get_comment, call.site, actor, comment_id(raw_id))
    return one(admin_comment(row, await call.translator()))


@router.put(
    "/{id}",
    summary="Decide on one comment",
    response_model=One[AdminComment],
    responses=errors(Code.COMMENT_NOT_FOUND, Code.VERSION_CONFLICT, Code.COMMENT_DELETED),
)
async def moderate_comment(
    call: CurrentCall, actor: Moderator, raw_id: CommentId, form: ModerationForm
) -> Response:
    comment = await call.write(
        moderate, call.site, actor, comment_id(raw_id), form.lock_version, form.decision
    )
    row = await call.read(queue.get_comment, call.site, actor, comment.id)
    return one(admin_comment(row._replace(comment=comment), await call.translator()))


@router.put(
    "/{id}/pin",
    summary="Pin a comment",
    description=f"A thread can have up to {MAX_PINNED} pinned comments.",
    response_model=One[Pin],
    responses=errors(Code.COMMENT_NOT_FOUND),
)
async def pin_comment(call: CurrentCall, actor: Moderator, raw_id: CommentId) -> Response:
    await call.write(set_pinned, call.site, actor, comment_id(raw_id), pinned=True)
    return one({"pinned": True})


@router.delete(
    "/{id}/pin", summary="Unpin a comment", response_model=One[Pin], responses=errors(Code.COMMENT_NOT_FOUND)
)
async def unpin_comment(call: CurrentCall, actor: Moderator, raw_id: CommentId) -> Response:
    await call.write(set_pinned, call.site, actor, comment_id(raw_id), pinned=False)
    return one({"pinned": False})
