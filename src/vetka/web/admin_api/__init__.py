"""The admin API, one module for each kind of thing."""

from fastapi import APIRouter

from vetka.domain.errors import Code
from vetka.web.json_api import JsonRoute
from vetka.web.problems import errors


def admin_router(prefix: str = "") -> APIRouter:
    return APIRouter(
        prefix=f"/api/v1/admin{prefix}",
        tags=["Admin"],
        route_class=JsonRoute,
        responses=errors(Code.UNAUTHENTICATED, Code.FORBIDDEN, Code.VALIDATION_ERROR),
    )
