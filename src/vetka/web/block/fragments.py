"""Pieces of HTML for a host's page: the block, and what its script adds later."""

from fastapi import APIRouter, Request
from markupsafe import Markup
from starlette.responses import HTMLResponse, Response

from vetka.domain.actors import Actor
from vetka.domain.cursors import Sort
from vetka.domain.errors import Code, Refusal
from vetka.domain.markup import render_markdown
from vetka.domain.targets import TargetKey
from vetka.domain.text import clean_text
from vetka.i18n import known_locale
from vetka.reading.block import Part, read_excerpt, read_own_excerpt
from vetka.site import Site
from vetka.web.answers import HTML, Public, View
from vetka.web.block.props import Props
from vetka.web.block.query import ThreadPart
from vetka.web.block.render import macro, render_props
from vetka.web.cache import publish
from vetka.web.call import Call, CurrentCall, call_of
from vetka.web.identity import CurrentActor
from vetka.web.json_api import Form, JsonRoute, json_response
from vetka.web.thread_params import ThreadKey

router = APIRouter(prefix="/embed", route_class=JsonRoute)

# It applies only when a fragment is opened as a page. No script may run there.
_FRAGMENT_HEADERS = {"Content-Security-Policy": "script-src 'none'; object-src 'none'; base-uri 'none'"}


class Draft(Form):
    body: str


def render_block(
    site: Site,
    key: TargetKey,
    *,
    base_url: str,
    language: str | None = None,
    sort: Sort = "oldest",
    viewer_name: str = "",
    sign_in_url: str = "",
) -> Markup:
    """What `/embed/block` gives, without HTTP. A target that the public may not see raises a `Refusal`.

    `viewer_name` leaves the guest's fields out of the form, so that result is for one reader alone.
    """
    part = Part(sort)
    excerpt, _ = read_excerpt(site, key, part)
    locale = known_locale(language) or excerpt.settings.default_locale
    props = Props(
        excerpt, base_url, locale, site.config, part, viewer_name=viewer_name, sign_in_url=sign_in_url
    )
    return Markup(render_props("block.html", props))


@router.get("/block")
async def block(call: CurrentCall, key: ThreadKey, part: ThreadPart) -> Response:
    return await publish(call, _render, "block.html", key, part)


@router.get("/items")
async def block_items(call: CurrentCall, key: ThreadKey, part: ThreadPart) -> Response:
    return await publish(call, _render, "items.html", key, part)


def _render(view: View, template: str, key: TargetKey, part: Part) -> Public:
    excerpt, stamp = read_excerpt(view.site, key, part)
    props = Props(excerpt, view.base_url, view.locale(excerpt.settings), view.site.config, part)
    return Public(render_props(template, props).encode(), stamp, HTML, _FRAGMENT_HEADERS)


@router.get("/mine")
async def block_viewer(call: CurrentCall, actor: CurrentActor, key: ThreadKey) -> Response:
    """Who is reading, and their own comments: all that the shared block leaves out."""
    return json_response(await call.read_public(_viewer_json, call, actor, key))


def _viewer_json(call: Call, actor: Actor, key: TargetKey) -> dict[str, object]:
    excerpt = read_own_excerpt(call.site, actor, key)
    props = Props(excerpt, call.base_url, call.language or excerpt.settings.default_locale)
    items = macro("tree.html", "items", props.locale)
    return {
        "viewer": actor.user and {"name": actor.user.name, "is_staff": actor.is_staff},
        "heading": str(macro("tree.html", "heading", props.locale)(excerpt.total)) if excerpt.nodes else None,
        "comments": [
            {
                "id": node.id,
                "parent_id": node.parent_id,
                "answers": node.answered_id,
                "pending": node.status == "pending",
                "body": node.body,
                "html": str(items(props, [node])),
            }
            for node in excerpt.nodes
        ],
    }


@router.post("/preview")
async def block_preview(request: Request, key: ThreadKey, draft: Draft) -> Response:
    call = call_of(request)
    return HTMLResponse(await call.read(_preview, call.site, key, draft.body), headers=_FRAGMENT_HEADERS)


def _preview(site: Site, key: TargetKey, typed: str) -> str:
    limit = site.settings_for(key).max_body_length
    # Nothing limits how often this is asked, so the length is checked before any work is done.
    if (length := len(typed.strip())) > limit:
        raise Refusal(Code.BODY_TOO_LONG, field="body", limit=limit, length=length)
    return render_markdown(clean_text(typed))
