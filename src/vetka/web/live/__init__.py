"""Live updates: a thread's public changes as server-sent events, and the script that shows them."""

from typing import Annotated

import rjsmin  # type: ignore[import-untyped]
from fastapi import APIRouter, Header, Query
from starlette.responses import Response

from vetka.domain.errors import Code
from vetka.reading.live import Place, present_place, read_gone
from vetka.web.assets import StaticFiles
from vetka.web.call import CurrentCall
from vetka.web.json_api import One, one
from vetka.web.live.stream import EventStream
from vetka.web.problems import errors
from vetka.web.thread_params import CommentIds, ThreadKey

router = APIRouter()

_MAX_VERSION = 2**62
_STATIC = StaticFiles(__name__, "live.js", "news.js", minify=rjsmin.jsmin)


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
    key: ThreadKey,
    since: Annotated[int | None, Query(ge=0, le=_MAX_VERSION, description="The last event's id.")] = None,
    last_event_id: Annotated[
        int | None, Header(ge=0, le=_MAX_VERSION, description="Wins over `since`.")
    ] = None,
) -> Response:
    place = await call.read_public(present_place, call.site, key)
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
async def list_gone(call: CurrentCall, key: ThreadKey, ids: CommentIds) -> Response:
    return one(await call.read_public(read_gone, call.site, key, list(map(str, ids))))


@router.get("/embed/live.js", include_in_schema=False)
async def live_script(call: CurrentCall) -> Response:
    return _STATIC.get("live.js").response(call)


@router.get("/embed/news.js", include_in_schema=False)
async def news_script(call: CurrentCall) -> Response:
    return _STATIC.get("news.js").response(call)
