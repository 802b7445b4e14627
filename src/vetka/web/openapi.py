"""The finishing touches to the OpenAPI description."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from vetka.domain.errors import Code
from vetka.web.problems import Problem, errors

_LANG = {
    "name": "lang",
    "in": "query",
    "description": "`en` or `ru`. It wins over `Accept-Language`.",
    "schema": {"type": "string"},
}


def describe(app: FastAPI) -> dict[str, Any]:
    if app.openapi_schema is None:
        schema = get_openapi(title=app.title, version=app.version, summary=app.summary, routes=app.routes)
        models = schema["components"]["schemas"]
        models["Problem"] = Problem.model_json_schema()
        for unused in ("HTTPValidationError", "ValidationError"):
            models.pop(unused, None)
        for path, operations in schema["paths"].items():
            for operation in operations.values():
                _finish(path, operation)
        app.openapi_schema = schema
    return app.openapi_schema


def _finish(path: str, operation: dict[str, Any]) -> None:
    responses = operation["responses"]
    if "application/json" in responses.get("422", {}).get("content", {}):
        del responses["422"]  # FastAPI's own error format, which we never send
    common = errors(Code.INTERNAL_ERROR) | errors(Code.INTERNAL_ERROR, status={Code.INTERNAL_ERROR: 503})
    if "requestBody" in operation:
        common |= errors(Code.PAYLOAD_TOO_LARGE)
    for status, answer in common.items():
        responses.setdefault(str(status), answer)
    if path.startswith("/api/"):
        operation.setdefault("parameters", []).append(_LANG)
    if "security" in operation and "Comments" in operation.get("tags", ()):
        operation["security"].append({})  # guests need no token
