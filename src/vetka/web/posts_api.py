"""The posts API: the camelCase projection of the tree, for targets of type `post`."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Literal, TypedDict

from fastapi import APIRouter, Depends, Path, Query, Request
from fastapi.exceptions import RequestValidationError
from pydantic import Field
from starlette.responses import Response

from vetka.actions.submit import Submission
from vetka.domain.clock import to_datetime
from vetka.domain.cursors import Position, decode_posts_cursor, encode_posts_cursor
from vetka.domain.errors import N_, Code, Refusal
from vetka.domain.ids import NIL, parse_id
from vetka.domain.nodes import Node
from vetka.domain.targets import POST, TargetKey
from vetka.i18n import translations
from vetka.reading.threads import BRANCH_LEVELS, Page, PageQuery, read_branch, read_page
from vetka.telemetry import log
from vetka.web.answers import Public, View
from vetka.web.cache import publish
from vetka.web.call import CurrentCall, call_of
from vetka.web.direct import Handler
from vetka.web.identity import CurrentUser
from vetka.web.json_api import IDEMPOTENT, BusyRoute, Form, Limit, json_response, to_json
from vetka.web.problems import as_refusal, errors
from vetka.web.submitting import submit_in_lane

NodeStatus = Literal["Visible", "Pending", "HiddenByModerator", "DeletedByAuthor"]

_LABELS = {"HiddenByModerator": N_("Hidden by a moderator"), "DeletedByAuthor": N_("Deleted by the author")}
_FIELD_NAMES = {"parent_id": "parentCommentId"}
_AS_400 = {Code.VALIDATION_ERROR: 400}


class CommentNode(TypedDict):
    commentId: str
    parentCommentId: str | None
    replyToCommentId: str | None
    authorDisplayName: str | None
    isGuest: bool
    isStaff: bool
    body: str | None
    status: NodeStatus
    statusLabel: str | None
    depth: int
    createdAt: datetime
    children: list[CommentNode]
    childrenCount: int
    hasMoreChildren: bool


class CommentPage(TypedDict):
    items: list[CommentNode]
    nextCursor: str | None
    hasMore: bool


class PostCommentForm(Form):
    body: str = Field(examples=["A fine post."])
    parentCommentId: str | None = Field(None, examples=[None])


class _PostsRoute(BusyRoute):
    """This API has its own code for a missing post, and 400 for a validation error."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def handle_post(request: Request) -> Response:
            call_of(request).commentable_type = POST
            try:
                return await handle(request)
            except (Refusal, RequestValidationError) as error:
                raise _in_its_terms(as_refusal(error)) from None

        return handle_post


def _in_its_terms(refusal: Refusal) -> Refusal:
    if refusal.code is Code.TARGET_NOT_FOUND:
        return Refusal(Code.NEWS_POST_NOT_FOUND)
    fields = {_FIELD_NAMES.get(name, name): message for name, message in refusal.fields.items()}
    if refusal.code is Code.VALIDATION_ERROR:
        return Refusal(refusal.code, fields=fields, status=400)
    refusal.fields = fields
    return refusal


router = APIRouter(prefix="/api/v1/posts", tags=["Posts"], route_class=_PostsRoute)

PostId = Annotated[str, Path(alias="id", json_schema_extra={"format": "uuid"})]


async def _position(
    cursor: Annotated[str | None, Query(description="`nextCursor` from the page before.")] = None,
    root: Annotated[str | None, Query(alias="rootCommentId", description="Read this node's branch.")] = None,
) -> Position | str | None:
    """A dependency, so that a bad cursor is reported before anything else."""
    return _uuid("rootCommentId", root) if root else decode_posts_cursor(cursor)


@router.get(
    "/{id}/comments",
    summary="Read a post's comment tree",
    response_model=CommentPage,
    responses=errors(
        Code.VALIDATION_ERROR, Code.NEWS_COMMENT_CURSOR_INVALID, Code.NEWS_POST_NOT_FOUND, status=_AS_400
    ),
)
async def list_post_comments(
    call: CurrentCall,
    post_id: PostId,
    start: Annotated[Position | str | None, Depends(_position)],
    limit: Limit = 30,
    after: Annotated[
        str | None, Query(description="With `rootCommentId`: the last direct reply held.")
    ] = None,
) -> Response:
    key = _post_key(post_id)
    if isinstance(start, str):
        return await publish(call, _render_branch, key, start, _uuid("after", after) if after else None)
    return await publish(
        call, _render_roots, key, PageQuery(after=start, limit=limit, max_depth=BRANCH_LEVELS)
    )


@router.post(
    "/{id}/comments",
    summary="Comment on a post",
    status_code=201,
    response_model=CommentNode,
    openapi_extra=IDEMPOTENT,
    responses=errors(
        *(Code.VALIDATION_ERROR, Code.UNAUTHENTICATED, Code.SUBMISSION_DISABLED, Code.THREAD_CLOSED),
        *(Code.NEWS_POST_NOT_FOUND, Code.COMMENT_DUPLICATE, Code.PAYLOAD_TOO_LARGE, Code.BODY_TOO_LONG),
        *(Code.PARENT_NOT_FOUND, Code.IDEMPOTENCY_KEY_REUSED, Code.RATE_LIMITED),
        status=_AS_400,
    ),
)
async def add_post_comment(
    request: Request, actor: CurrentUser, post_id: PostId, form: PostCommentForm
) -> Response:
    call = call_of(request)
    submission = Submission(
        _post_key(post_id),
        form.body,
        form.parentCommentId,
        idempotency_key=call.header("idempotency-key"),
        locale=call.language,
    )
    submitted = await submit_in_lane(call, actor, submission)
    return json_response(_node(submitted.node, translations(submitted.locale).gettext), 201)


def _uuid(name: str, text: str) -> str:
    if parsed := parse_id(text):
        return parsed
    raise Refusal(Code.VALIDATION_ERROR, fields={name: N_("Give a UUID.")})


def _post_key(post_id: str) -> TargetKey:
    return TargetKey(POST, _uuid("id", "" if post_id == NIL else post_id))


def _render_roots(view: View, key: TargetKey, query: PageQuery) -> Public:
    page = read_page(view.site, key, query)
    log.info(
        "comments_listed", postId=key.id, rootCommentId=None, roots=len(page.nodes), hasMore=page.has_more
    )
    return _public(page, _items(view, page), page.next_position)


def _render_branch(view: View, key: TargetKey, comment_id: str, after_id: str | None) -> Public:
    page = read_branch(view.site, key, comment_id, after_id)
    log.info("comments_listed", postId=key.id, rootCommentId=comment_id, roots=len(page.nodes), hasMore=False)
    items = _items(view, page)
    for item in items:
        item["hasMoreChildren"] = page.has_more
    return _public(page, items, None)


def _items(view: View, page: Page) -> list[CommentNode]:
    translate = view.translator(page.thread.settings)
    return [_node(node, translate) for node in page.nodes]


def _public(page: Page, items: list[CommentNode], last: Position | None) -> Public:
    cursor = encode_posts_cursor(last) if last else None
    return Public(
        to_json(CommentPage(items=items, nextCursor=cursor, hasMore=last is not None)), page.thread.stamp
    )


def _node(node: Node, translate: Callable[[str], str]) -> CommentNode:
    shown = node.body is not None
    status: NodeStatus
    if shown:
        status = "Visible" if node.status == "approved" else "Pending"
    else:
        status = "DeletedByAuthor" if node.deleted_by_author else "HiddenByModerator"
    return {
        "commentId": node.id,
        "parentCommentId": node.parent_id,
        "replyToCommentId": node.reply_to_id,
        "authorDisplayName": node.display_name(translate) if shown else None,
        "isGuest": shown and node.is_guest,
        "isStaff": shown and node.is_staff,
        "body": node.body,
        "status": status,
        "statusLabel": None if shown else translate(_LABELS[status]),
        "depth": node.depth,
        "createdAt": to_datetime(node.created_at),
        "children": [_node(reply, translate) for reply in node.replies],
        "childrenCount": node.reply_count,
        "hasMoreChildren": node.has_more_replies,
    }
