"""Sign-in for readers and staff, in a window of our own, and what they can then do in the block."""

from fastapi import APIRouter

from vetka.web.signin import account, by_mail, by_provider, in_place, staff, static_files, window

router = APIRouter()
for _module in (account, in_place, static_files, window, by_mail, staff, by_provider):
    router.include_router(_module.router)
