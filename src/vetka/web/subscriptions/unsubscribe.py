"""The page behind a mail's unsubscribe link. Mail scanners follow links, so only a POST changes anything."""

from fastapi import APIRouter
from starlette.responses import HTMLResponse, Response

from vetka.actions.subscriptions import subscription_of, unsubscribe
from vetka.domain.errors import Refusal
from vetka.i18n import translations
from vetka.i18n.templates import render_template
from vetka.web.assets import StaticFiles
from vetka.web.call import Call, CurrentCall
from vetka.web.problems import refusal_headers, refusal_locale

router = APIRouter(prefix="/unsubscribe", include_in_schema=False)

_STYLE = StaticFiles(__package__, "page.css").get("page.css")
_POLICY = "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'"
_HEADERS = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}


@router.get("/page.css")
async def unsubscribe_style(call: CurrentCall) -> Response:
    return _STYLE.response(call)


@router.get("/{token}")
async def ask_to_unsubscribe(call: CurrentCall, token: str) -> Response:
    try:
        subscription = await call.read(subscription_of, call.site, token)
        if subscription is None:
            return _page(call, await call.locale(), "done")
        return _page(call, subscription.locale, "ask")
    except Refusal as refusal:
        return await _refused(call, refusal)


@router.post("/{token}")
async def unsubscribe_now(call: CurrentCall, token: str) -> Response:
    """Also RFC 8058's one click. A mail provider sends no `Origin` and no cookie: the token is the proof."""
    everywhere = "everywhere" in call.query
    try:
        await call.write(unsubscribe, call.site, token, everywhere=everywhere)
        return _page(call, await call.locale(), "done everywhere" if everywhere else "done")
    except Refusal as refusal:
        return await _refused(call, refusal)


async def _refused(call: Call, refusal: Refusal) -> Response:
    locale = await refusal_locale(call, refusal)
    response = _page(call, locale, "refused", refusal.detail(translations(locale).gettext), refusal.status)
    response.headers.update(refusal_headers(refusal))
    return response


def _page(call: Call, locale: str, state: str, problem: str = "", status: int = 200) -> Response:
    style = f"{call.root}/unsubscribe/page.css?v={_STYLE.version}"
    html = render_template(__package__, "unsubscribe.html", locale, state=state, problem=problem, style=style)
    return HTMLResponse(html, status, _HEADERS)
