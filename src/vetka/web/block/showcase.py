"""Pages that show the block off: the demo thread, and the gallery of its states."""

from fastapi import APIRouter
from starlette.responses import HTMLResponse, Response

from vetka.actions.demo import DEMO
from vetka.domain.errors import N_, Code, Refusal
from vetka.web.block import gallery
from vetka.web.block.fragments import render_block
from vetka.web.block.pages import PageRoute, page_headers
from vetka.web.block.render import render
from vetka.web.call import CurrentCall

router = APIRouter(route_class=PageRoute)


@router.get("/demo")
async def demo_page(call: CurrentCall) -> Response:
    if not call.site.config.demo:
        raise Refusal(Code.NOT_FOUND, N_("Start the server with --demo to see this page."))
    locale = await call.locale()
    block = await call.read_public(render_block, call.site, DEMO, base_url=call.root, language=locale)
    html = render("demo.html", locale, base=call.root, public_url=call.base_url, key=DEMO, block=block)
    return HTMLResponse(html, headers=page_headers(call.site, scripts=True))


@router.get("/_gallery")
async def gallery_page(call: CurrentCall) -> Response:
    locale = await call.locale()
    html = await call.read(
        render, "gallery.html", locale, base=call.root, states=gallery.states(call.root, locale)
    )
    return HTMLResponse(html, headers=page_headers(call.site))
