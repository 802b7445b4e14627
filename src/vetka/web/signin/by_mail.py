"""Signing in by a mailed code."""

from fastapi import APIRouter
from itsdangerous import BadData
from starlette.responses import Response

from vetka.actions.sign_in import CODE_LIFETIME, Challenge, NameNeeded, new_challenge, redeem
from vetka.domain import clock
from vetka.domain.errors import N_, Code, Refusal
from vetka.jobs.channel import DeliveryError
from vetka.jobs.notifications.mail import send_mail
from vetka.telemetry import log
from vetka.web.identity import identify
from vetka.web.signin.rendering import render
from vetka.web.signin.window import Window, step

router = APIRouter(include_in_schema=False)

_PURPOSE = "mailed code"
_NOT_SENT = N_("The code could not be sent. Check the address, or try again later.")


@step(router, "POST", "/mail", "choose.html")
async def send_code(window: Window) -> Response:
    window.require_method("mail")
    call, site = window.call, window.call.site
    challenge = await call.write(
        new_challenge, site, await identify(window.request), window.typed.get("email", "")
    )
    # The mail holds nothing that the visitor typed, so it cannot carry a message to a stranger.
    values = {"code": challenge.code(site), "minutes": CODE_LIFETIME // clock.MINUTE}
    origin = window.origin if window.is_configured(window.origin) else ""
    subject, text = render("code.txt", window.locale, origin=origin, **values).split("\n", 1)
    try:
        await window.wait_on("mail", send_mail, site, challenge.email, subject, text)
    except DeliveryError as error:
        log.warning("sign_in_failed", provider="mail", reason=str(error))
        raise Refusal(Code.INTERNAL_ERROR, _NOT_SENT, status=502) from None
    window.typed = {"email": challenge.email, "challenge": window.signer(_PURPOSE).dumps(challenge)}
    return window.show("code.html")


@step(router, "POST", "/code", "code.html")
async def check_code(window: Window) -> Response:
    window.require_method("mail")
    call, typed = window.call, window.typed
    try:
        challenge = Challenge(*window.signer(_PURPOSE).loads(typed.get("challenge", "")))
    except BadData:
        window.template = "choose.html"
        raise Refusal(Code.VALIDATION_ERROR) from None
    typed["email"] = challenge.email
    try:
        token = await call.write(redeem, call.site, challenge, typed.get("code", ""), typed.get("name", ""))
    except NameNeeded:
        return window.show("name.html")
    except Refusal as refusal:
        if "challenge" in refusal.fields:
            window.template = "choose.html"
        elif "name" in refusal.fields:
            window.template = "name.html"
        raise
    return window.hand_over(token)
