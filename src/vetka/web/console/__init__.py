"""The moderation console: server-rendered pages on the same actions and reads as the admin API."""

from fastapi import APIRouter

from vetka.web.console import bans, decisions, privacy, queues, settings, sign_in, site_pages, staff
from vetka.web.console.page import STATIC

router = APIRouter(include_in_schema=False)
router.add_api_route("/admin/static/{name}", STATIC.serve)
for _module in (queues, decisions, sign_in, site_pages, settings, bans, staff, privacy):
    router.include_router(_module.routes.router)
