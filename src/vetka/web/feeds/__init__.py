"""Atom feeds, and the site's latest comments as JSON and as a block."""

from datetime import datetime
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field
from starlette.responses import Response

from vetka.domain.errors import Code
from vetka.domain.links import page_link, thread_query
from vetka.domain.settings import ALL_TYPES
from vetka.domain.targets import TargetKey, check_type
from vetka.reading.latest import read_site_latest, read_thread_latest
from vetka.web.answers import HTML, Public, View
from vetka.web.assets import StaticFiles
from vetka.web.cache import publish
from vetka.web.call import CurrentCall
from vetka.web.comments_api import BodyFormat
from vetka.web.feeds.rendering import entry_json, feed_id, render
from vetka.web.json_api import Limit, One, to_json
from vetka.web.nodes_json import Format, NodeAuthor
from vetka.web.problems import errors
from vetka.web.thread_params import ThreadKey

ATOM = "application/atom+xml"
FEED_LENGTH = 50

router = APIRouter()

_ATOM_ANSWER: dict[int | str, dict[str, Any]] = {200: {"content": {ATOM: {"schema": {"type": "string"}}}}}
# For when a feed or the block is opened by itself.
_INERT = {"Content-Security-Policy": "default-src 'none'; style-src 'self'"}
_STATIC = StaticFiles(__name__, "latest.js", "latest.css")


class LatestComment(BaseModel):
    id: str
    parent_id: str | None
    reply_to_id: str | None
    depth: int
    status: str
    author: NodeAuthor
    body: str
    body_html: str | None = None
    created_at: datetime
    votes: int
    pinned: bool
    commentable_type: str
    commentable_id: str
    title: str | None = Field(description="The target's.")
    url: str = Field(description="The comment on its page.")


async def _only_type(
    call: CurrentCall, commentable_type: Annotated[str, Query(description="Only this type's.")] = ALL_TYPES
) -> str:
    call.commentable_type = commentable_type
    return commentable_type and check_type(commentable_type)


OnlyType = Annotated[str, Depends(_only_type)]


@router.get(
    "/feeds/thread.atom",
    tags=["Feeds"],
    summary="A thread's newest comments as Atom",
    response_class=Response,
    responses=_ATOM_ANSWER | errors(Code.TARGET_NOT_FOUND, Code.VALIDATION_ERROR),
)
async def thread_feed(call: CurrentCall, key: ThreadKey) -> Response:
    return await publish(call, _render_thread_feed, key)


def _render_thread_feed(view: View, key: TargetKey) -> Public:
    entries, thread = read_thread_latest(view.site, key, FEED_LENGTH)
    target = thread.target
    body = render(
        "feed.xml",
        view,
        thread.settings,
        entries,
        id=feed_id(view, str(key)),
        subject=target.title or target.link,
        path=f"thread.atom?{thread_query(key)}",
        page=page_link(view.base_url, target),
    )
    return Public(body, thread.stamp, f"{ATOM}; charset=utf-8", _INERT)


@router.get(
    "/feeds/site.atom",
    tags=["Feeds"],
    summary="The site's newest comments as Atom",
    description="404 unless `site_feed_enabled` is on.",
    response_class=Response,
    responses=_ATOM_ANSWER | errors(Code.NOT_FOUND, Code.VALIDATION_ERROR),
)
async def site_feed(call: CurrentCall, only_type: OnlyType) -> Response:
    return await publish(call, _render_site_feed, only_type)


def _render_site_feed(view: View, only_type: str) -> Public:
    entries, stamp = read_site_latest(view.site, only_type, FEED_LENGTH)
    path = f"site.atom?{urlencode({'commentable_type': only_type})}" if only_type else "site.atom"
    body = render(
        "feed.xml", view, stamp.settings, entries, id=feed_id(view, only_type), path=path, page=None
    )
    return Public(body, stamp, f"{ATOM}; charset=utf-8", _INERT)


@router.get(
    "/api/v1/comments/latest",
    tags=["Comments"],
    summary="List the site's newest comments",
    description="404 unless `site_feed_enabled` is on.",
    response_model=One[list[LatestComment]],
    responses=errors(Code.NOT_FOUND, Code.VALIDATION_ERROR),
)
async def list_latest(
    call: CurrentCall, only_type: OnlyType, limit: Limit = 10, body_format: BodyFormat = "text"
) -> Response:
    return await publish(call, _render_latest, only_type, limit, body_format)


def _render_latest(view: View, only_type: str, limit: int, body_format: Format) -> Public:
    entries, stamp = read_site_latest(view.site, only_type, limit)
    translate = view.translator(stamp.settings)
    data = [entry_json(view, entry, translate, body_format) for entry in entries]
    return Public(to_json({"data": data, "meta": {}}), stamp)


@router.get("/embed/latest", include_in_schema=False)
async def latest_block(call: CurrentCall, only_type: OnlyType, limit: Limit = 5) -> Response:
    return await publish(call, _render_latest_block, only_type, limit)


def _render_latest_block(view: View, only_type: str, limit: int) -> Public:
    entries, stamp = read_site_latest(view.site, only_type, limit)
    return Public(render("latest.html", view, stamp.settings, entries), stamp, HTML, _INERT)


@router.get("/embed/latest.js", include_in_schema=False)
async def latest_script(call: CurrentCall) -> Response:
    return _STATIC.get("latest.js").response(call)


@router.get("/embed/latest.css", include_in_schema=False)
async def latest_style(call: CurrentCall) -> Response:
    return _STATIC.get("latest.css").response(call)
