"""Readers' subscriptions: the API that the block uses, and the pages that links in mail lead to."""

from fastapi import APIRouter

from vetka.web.subscriptions import api, unsubscribe

router = APIRouter()
router.include_router(api.router)
router.include_router(unsubscribe.router)
