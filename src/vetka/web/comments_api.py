"""The comments API: the snake_case projection of the tree, for targets of any type."""

from contextlib import suppress
from typing import Annotated

from fastapi import Query, Request
from pydantic import BaseModel, Field
from starlette.responses import Response

from vetka.actions.delete_own import delete_own
from vetka.actions.reports import REPORTED, report
from vetka.actions.submit import Submission
from vetka.domain.cursors import Sort, decode_cursor, encode_cursor
from vetka.domain.errors import N_, Code, Refusal, invalid
from vetka.domain.ids import parse_id
from vetka.domain.targets import TargetKey, check_type, target_key
from vetka.i18n import translations
from vetka.reading.threads import Page, PageQuery, read_counts, read_own, read_page
from vetka.web.answers import Public, View
from vetka.web.cache import publish
from vetka.web.call import CurrentCall, call_of
from vetka.web.identity import CurrentActor
from vetka.web.json_api import (
    IDEMPOTENT,
    BusyRoute,
    CommentableId,
    CommentableType,
    CommentId,
    Cursor,
    Form,
    Limit,
    Many,
    One,
    Paging,
    comment_id,
    json_router,
    one,
    to_json,
)
from vetka.web.nodes_json import Format, NodeJson, node_json
from vetka.web.problems import errors
from vetka.web.submitting import submit_in_lane
from vetka.web.thread_params import ThreadKey

router = json_router("/api/v1/comments", "Comments", BusyRoute)

BodyFormat = Annotated[Format, Query(alias="format", description="`html` adds `body_html` to each node.")]


class CommentForm(Form):
    commentable_type: str = Field(examples=["url"])
    commentable_id: str | int = Field(examples=["https://example.org/hello"])
    body: str = Field(examples=["Thank you for writing this."])
    parent_id: str | None = Field(None, examples=[None])
    guest_name: str | None = Field(None, examples=["A reader"])
    guest_email: str | None = Field(None, examples=["reader@example.org"])
    subject: str | None = Field(None, description="The honeypot. People leave it empty.", examples=[""])
    page_title: str | None = None


class ReportForm(Form):
    reason: str = Field(description="Up to 500 characters.", examples=["This is an advertisement."])


class ThreadMeta(Paging):
    total: int
    closed: bool
    pinned: list[NodeJson]


class ThreadPage(BaseModel):
    data: list[NodeJson]
    meta: ThreadMeta


class SubmittedMeta(BaseModel):
    message: str
    author_token: str | None = Field(description="For a guest: send it as `X-Author-Token` from now on.")


class SubmittedComment(BaseModel):
    data: NodeJson
    meta: SubmittedMeta


class Counts(BaseModel):
    data: dict[str, int]


class Reported(BaseModel):
    id: str
    comment_id: str


@router.get(
    "",
    summary="Read a thread",
    response_model=ThreadPage,
    responses=errors(Code.TARGET_NOT_FOUND, Code.VALIDATION_ERROR, Code.CURSOR_INVALID),
)
async def list_comments(
    call: CurrentCall,
    commentable_type: CommentableType,
    commentable_id: CommentableId,
    cursor: Cursor = None,
    limit: Limit = 30,
    parent_id: Annotated[str | None, Query(description="List this comment's direct replies.")] = None,
    replies_limit: Annotated[int, Query(ge=0, le=50)] = 50,
    sort: Sort = "oldest",
    body_format: BodyFormat = "text",
) -> Response:
    call.commentable_type = commentable_type
    key = target_key(commentable_type, commentable_id)
    parent = parse_id(parent_id) if parent_id else None
    if parent_id and not parent:
        raise invalid("parent_id", N_("Give a UUID."))
    sort = "oldest" if parent else sort
    after = decode_cursor(sort, cursor)
    query = PageQuery(parent, after, limit, replies_limit, sort, with_pinned=not (parent or after))
    return await publish(call, _render_page, key, query, body_format)


def _render_page(view: View, key: TargetKey, query: PageQuery, body_format: Format) -> Public:
    page = read_page(view.site, key, query)
    thread = page.thread
    translate = view.translator(thread.settings)
    meta = _paging(page, query.sort) | {
        "total": thread.total,
        "closed": thread.closed,
        "pinned": [node_json(node, translate, body_format) for node in page.pinned],
    }
    data = [node_json(node, translate, body_format) for node in page.nodes]
    return Public(to_json({"data": data, "meta": meta}), thread.stamp)


def _paging(page: Page, order: str) -> dict[str, object]:
    last = page.next_position
    return {"next_cursor": encode_cursor(order, last) if last else None, "has_more": page.has_more}


@router.post(
    "",
    summary="Submit a comment",
    status_code=201,
    response_model=SubmittedComment,
    openapi_extra=IDEMPOTENT,
    responses=errors(
        *(Code.UNAUTHENTICATED, Code.SUBMISSION_DISABLED, Code.THREAD_CLOSED, Code.TARGET_NOT_FOUND),
        *(Code.COMMENT_DUPLICATE, Code.PAYLOAD_TOO_LARGE, Code.VALIDATION_ERROR, Code.BODY_TOO_LONG),
        *(Code.PARENT_NOT_FOUND, Code.IDEMPOTENCY_KEY_REUSED, Code.RATE_LIMITED),
    ),
)
async def submit_comment(request: Request, actor: CurrentActor, form: CommentForm) -> Response:
    call = call_of(request)
    call.commentable_type = form.commentable_type
    submission = Submission(
        target=target_key(form.commentable_type, form.commentable_id),
        body=form.body,
        parent_id=form.parent_id,
        guest_name=form.guest_name,
        guest_email=form.guest_email,
        honeypot=form.subject,
        page_title=form.page_title,
        idempotency_key=call.header("idempotency-key"),
        locale=call.language,
    )
    submitted = await submit_in_lane(call, actor, submission)
    translate = translations(submitted.locale).gettext
    node = node_json(submitted.node, translate)
    return one(node, 201, message=translate(submitted.message), author_token=submitted.author_token)


@router.get(
    "/counts",
    summary="Count the comments of up to 100 threads",
    response_model=Counts,
    responses=errors(Code.VALIDATION_ERROR),
)
async def count_comments(
    call: CurrentCall,
    commentable_type: CommentableType,
    commentable_id: Annotated[list[str], Query(min_length=1, max_length=100)],
) -> Response:
    return await publish(call, _render_counts, check_type(commentable_type), tuple(commentable_id))


def _render_counts(view: View, commentable_type: str, ids: tuple[str, ...]) -> Public:
    keys = {}
    for given in ids:
        with suppress(Refusal):  # one odd link on an index page must not cost the others their counts
            keys[given] = target_key(commentable_type, given)
    totals, stamp = read_counts(view.site, commentable_type, keys.values())
    return Public(
        to_json({"data": {given: totals[keys[given]] if given in keys else 0 for given in ids}}), stamp
    )


@router.get(
    "/mine",
    summary="List one's own comments in a thread, newest first",
    description="As a user, or as a guest with `X-Author-Token`. Pending comments are included.",
    response_model=Many[NodeJson],
    responses=errors(Code.UNAUTHENTICATED, Code.TARGET_NOT_FOUND, Code.VALIDATION_ERROR, Code.CURSOR_INVALID),
)
async def list_own_comments(
    call: CurrentCall,
    actor: CurrentActor,
    key: ThreadKey,
    cursor: Cursor = None,
    body_format: BodyFormat = "text",
) -> Response:
    page = await call.read_public(read_own, call.site, actor, key, decode_cursor("mine", cursor))
    translate = translations(call.language or page.thread.settings.default_locale).gettext
    return one([node_json(node, translate, body_format) for node in page.nodes], 200, **_paging(page, "mine"))


@router.delete(
    "/{id}",
    summary="Delete one's own comment",
    description="As its user, or as its guest with `X-Author-Token`.",
    status_code=204,
    responses=errors(Code.UNAUTHENTICATED, Code.FORBIDDEN, Code.COMMENT_NOT_FOUND),
)
async def delete_own_comment(call: CurrentCall, actor: CurrentActor, raw_id: CommentId) -> Response:
    await call.write_public(delete_own, call.site, actor, comment_id(raw_id))
    return Response(status_code=204)


@router.post(
    "/{id}/report",
    summary="Report a comment",
    status_code=201,
    response_model=One[Reported],
    responses=errors(
        Code.UNAUTHENTICATED, Code.FORBIDDEN, Code.COMMENT_NOT_FOUND, Code.VALIDATION_ERROR, Code.RATE_LIMITED
    ),
)
async def report_comment(
    call: CurrentCall, actor: CurrentActor, raw_id: CommentId, form: ReportForm
) -> Response:
    stored = await call.write_public(report, call.site, actor, comment_id(raw_id), form.reason)
    translate = await call.translator()
    return one({"id": stored.id, "comment_id": stored.comment_id}, 201, message=translate(REPORTED))
