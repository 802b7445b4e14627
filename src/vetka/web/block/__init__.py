"""The comments block: one set of templates, for fragments, whole pages and the custom element."""

from fastapi import APIRouter

from vetka.web.block import assets, fragments, pages, showcase
from vetka.web.block.fragments import render_block

__all__ = ["render_block", "router"]

router = APIRouter(include_in_schema=False)
for module in (fragments, pages, assets, showcase):
    router.include_router(module.router)
