"""Signing in with a console account."""

from fastapi import APIRouter
from starlette.responses import Response

from vetka.auth import block_staff
from vetka.web.identity import identify
from vetka.web.signin.window import Window, step

router = APIRouter(include_in_schema=False)


@step(router, "GET", "/staff", "staff.html")
async def staff_form(window: Window) -> Response:
    return window.show()


@step(router, "POST", "/staff", "staff.html")
async def check_staff(window: Window) -> Response:
    call, typed = window.call, window.typed
    network = (await identify(window.request)).network
    credentials = typed.get("email", ""), typed.get("password", "")
    token = await call.lanes.outside.run(block_staff.sign_in, call.site, *credentials, network)
    return window.hand_over(token, "staff")
