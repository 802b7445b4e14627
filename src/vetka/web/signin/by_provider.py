"""Signing in at GitHub or an OpenID Connect provider."""

import hmac

from fastapi import APIRouter
from itsdangerous import BadData
from starlette.responses import RedirectResponse, Response

from vetka.actions.sign_in import admit, count_provider_trip
from vetka.auth.providers import Attempt, load_provider
from vetka.domain.actors import User
from vetka.domain.errors import N_, Code, Refusal
from vetka.web.call import Call
from vetka.web.identity import identify
from vetka.web.signin.window import Window, step

router = APIRouter(include_in_schema=False)

_COOKIE = "vetka_sign_in"
_TRIP_SECONDS = 15 * 60
_STALE = N_("This sign-in has expired or was started in another window. Start again.")
_DECLINED = N_("The sign-in was cancelled.")


@step(router, "GET", "/with/{method}", "choose.html")
async def leave(window: Window) -> Response:
    call, method = window.call, await _method(window)
    attempt = Attempt.new()
    response = RedirectResponse(await window.wait_on(method, _start, call, method, attempt), 303)
    # The window is a top-level page of ours, so this is a first-party cookie.
    response.set_cookie(
        _COOKIE,
        window.signer(method).dumps([window.origin, window.locale, *attempt]),
        max_age=_TRIP_SECONDS,
        path=_cookie_path(call, method),
        secure=call.base_url.startswith("https:"),
        httponly=True,
        samesite="lax",
    )
    return response


@step(router, "GET", "/with/{method}/callback", "choose.html", opens=False)
async def come_back(window: Window) -> Response:
    call, method = window.call, await _method(window)
    try:
        cookie = window.request.cookies.get(_COOKIE, "")
        origin, window.locale, *secrets = window.signer(method).loads(cookie, _TRIP_SECONDS)
    except BadData:
        raise Refusal(Code.FORBIDDEN, _STALE) from None
    window.open_for(origin)
    attempt = Attempt(*secrets)
    if not hmac.compare_digest(call.query.get("state", "").encode(), attempt.state.encode()):
        raise Refusal(Code.FORBIDDEN, _STALE)
    if "code" not in call.query:
        raise Refusal(Code.FORBIDDEN, _DECLINED)
    user = await window.wait_on(method, _finish, call, method, attempt)
    response = window.hand_over(await call.write(admit, call.site, user))
    response.delete_cookie(_COOKIE, _cookie_path(call, method))
    return response


async def _method(window: Window) -> str:
    method: str = window.request.path_params["method"]
    if method == "mail":
        raise Refusal(Code.NOT_FOUND)
    window.require_method(method)
    await window.call.write(count_provider_trip, window.call.site, await identify(window.request))
    return method


def _cookie_path(call: Call, method: str) -> str:
    return f"{call.root}/sign-in/with/{method}"


def _callback(call: Call, method: str) -> str:
    return f"{call.base_url}/sign-in/with/{method}/callback"


def _start(call: Call, method: str, attempt: Attempt) -> str:
    return load_provider(call.site.config, method, _callback(call, method)).start(attempt)


def _finish(call: Call, method: str, attempt: Attempt) -> User:
    return load_provider(call.site.config, method, _callback(call, method)).finish(
        attempt, call.query["code"]
    )
