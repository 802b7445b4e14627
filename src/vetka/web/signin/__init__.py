"""Sign-in for readers and staff, in a window of our own, and what they can then do in the block."""

from fastapi import APIRouter

from vetka.web.assets import StaticFiles
from vetka.web.signin import account, by_mail, by_provider, in_place, staff, window

# None of these is part of the block's first load.
_STATIC = StaticFiles(__name__, "open.js", "account.js", "staff.js", "account.css", "window.js", "window.css")

router = APIRouter()
router.add_api_route("/embed/sign-in/{name}", _STATIC.serve, include_in_schema=False)
for _module in (account, in_place, window, by_mail, staff, by_provider):
    router.include_router(_module.router)
