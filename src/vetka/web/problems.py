"""Refusals and failures as RFC 9457 answers."""

from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import Any

import orjson
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.routing import Match
from starlette.types import Scope

from vetka.domain.errors import Code, Refusal, Unavailable
from vetka.domain.fields import refusal_for
from vetka.i18n import translations
from vetka.telemetry import REFUSALS, log
from vetka.web.call import Call, call_of

PROBLEM_JSON = "application/problem+json"

_BY_STATUS = {404: Code.NOT_FOUND, 405: Code.METHOD_NOT_ALLOWED}


class Problem(BaseModel):
    status: int
    title: str
    detail: str = Field(description="A sentence for a person, in their language.")
    code: str
    errors: dict[str, list[str]] | None = Field(None, description="For a form: the sentences for each field.")


def as_refusal(error: Exception) -> Refusal:
    """Anything that a handler may raise. What we did not expect is logged, and says nothing of itself."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, RequestValidationError):
        return refusal_for(list(error.errors()), skip=1)
    if isinstance(error, HTTPException):
        return Refusal(_BY_STATUS.get(error.status_code, Code.VALIDATION_ERROR))
    log.error("request_failed", exc_info=error)
    return Refusal(Code.INTERNAL_ERROR)


async def refusal_locale(call: Call, refusal: Refusal) -> str:
    """Count the refusal, and give the language to explain it in, even while the database is away."""
    REFUSALS.labels(refusal.code.name).inc()
    try:
        if refusal.status < 500:
            return await call.locale()
    except Unavailable:
        pass
    return call.language or call.site.last_known_settings.of(call.commentable_type).default_locale


def refusal_headers(refusal: Refusal) -> dict[str, str]:
    if refusal.retry_after:
        return {"Retry-After": str(refusal.retry_after)}
    return {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else {}


async def problem_response(call: Call, error: Exception) -> Response:
    refusal = as_refusal(error)
    translate = translations(await refusal_locale(call, refusal)).gettext
    problem: dict[str, object] = {
        "status": refusal.status,
        "title": HTTPStatus(refusal.status).phrase,
        "detail": refusal.detail(translate),
        "code": refusal.code.name,
    }
    if refusal.fields:
        problem["errors"] = refusal.field_errors(translate)
    headers = refusal_headers(refusal)
    if refusal.code is Code.METHOD_NOT_ALLOWED:
        headers["Allow"] = ", ".join(_allowed_methods(call.scope))
    return Response(orjson.dumps(problem), refusal.status, headers, PROBLEM_JSON)


def _allowed_methods(scope: Scope) -> Iterator[str]:
    """The router would name only those of the first route with this path."""
    for method in "GET", "POST", "PUT", "DELETE":
        asked = {"type": "http", "method": method, "path": scope["path"], "root_path": scope["root_path"]}
        if any(route.matches(asked)[0] is Match.FULL for route in scope["app"].routes):
            yield "GET, HEAD" if method == "GET" else method


def handle_errors(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> Response:
        return await problem_response(call_of(request), error)

    for kind in (Refusal, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, handle)


def errors(*codes: Code, status: Mapping[Code, int] | None = None) -> dict[int | str, dict[str, Any]]:
    """A route's error answers for OpenAPI, with an example of each code."""
    described: dict[int | str, dict[str, Any]] = {}
    for code in codes:
        number = (status or {}).get(code, code.status)
        detail = code.message % {"limit": 2000, "length": 2140, "seconds": 30}
        example = {"status": number, "title": HTTPStatus(number).phrase, "detail": detail, "code": code.name}
        media = {"schema": {"$ref": "#/components/schemas/Problem"}, "examples": {}}
        answer = described.setdefault(
            number, {"description": example["title"], "content": {PROBLEM_JSON: media}}
        )
        answer["content"][PROBLEM_JSON]["examples"][code.name] = {"value": example}
    return described
