"""Live updates: a thread's public changes as server-sent events, and the script that shows them."""

from functools import cache
from typing import Annotated

import rjsmin  # type: ignore[import-untyped]
from fastapi import APIRouter, Header, Query
from starlette.responses import Response

from vetka.domain.errors import Code
from vetka.domain.targets import target_key
from vetka.reading.live import Place, present_place, read_gone
from vetka.web.assets import Asset
from vetka.web.call import CurrentCall
from vetka.web.json_api import CommentableId, CommentableType, One, one
from vetka.web.live.stream import EventStream
from vetka.web.problems import errors
from vetka.web.votes import CommentIds

router = APIRouter()

_MAX_VERSION = 2**62


@router.get(
    "/api/v1/comments/stream",
    tags=["Comments"],
    summary="Follow a thread's public changes",
    description="Server-sent events: `change` with `{added, removed, total}`, `reset` with `{total}` when "
    "there was too much to list, and `end` when the thread can no longer be followed.",
    response_class=Response,
    responses={
        200: {"content": {"text/event-stream": {"schema": {"type": "string"}}}},
        204: {"description": "Live updates are off."},
        **errors(Code.TARGET_NOT_FOUND, Code.VALIDATION_ERROR),
    },
)
async def stream_changes(
    call: CurrentCall,
    commentable_type: CommentableType,
    commentable_id: CommentableId,
    since: Annotated[int | None, Query(ge=0, le=_MAX_VERSION, description="The last event's id.")] = None,
    last_event_id: Annotated[
        int | None, Header(ge=0, le=_MAX_VERSION, description="Wins over `since`.")
    ] = None,
) -> Response:
    call.commentable_type = commentable_type
    place = await call.read(present_place, call.site, target_key(commentable_type, commentable_id))
    if place is None:
        return Response(status_code=204)  # which tells an EventSource not to try again
    known = since if last_event_id is None else last_event_id
    return EventStream(call, place if known is None else Place(place.key, known))


@router.get(
    "/api/v1/comments/gone",
    tags=["Comments"],
    summary="Find which of up to 100 comments are no longer shown in a thread",
    description="For after a `reset`, by a client that does not want to read the whole thread again.",
    response_model=One[list[str]],
    responses=errors(Code.TARGET_NOT_FOUND, Code.VALIDATION_ERROR),
)
async def list_gone(
    call: CurrentCall, commentable_type: CommentableType, commentable_id: CommentableId, ids: CommentIds
) -> Response:
    call.commentable_type = commentable_type
    key = target_key(commentable_type, commentable_id)
    return one(await call.read(read_gone, call.site, key, list(map(str, ids))))


@router.get("/embed/live.js", include_in_schema=False)
async def live_script(call: CurrentCall) -> Response:
    return _script("live.js").response(call)


@router.get("/embed/news.js", include_in_schema=False)
async def news_script(call: CurrentCall) -> Response:
    return _script("news.js").response(call)


@cache
def _script(name: str) -> Asset:
    return Asset(rjsmin.jsmin(Asset.from_package(__name__, name).body), name)
