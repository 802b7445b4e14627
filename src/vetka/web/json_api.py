"""What the JSON routes share: strict bodies, common parameters and the `{data, meta}` envelope."""

from collections.abc import Callable
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Path, Query, Request
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.responses import Response

from vetka.domain.clock import with_readable_times
from vetka.domain.errors import Code, Refusal
from vetka.domain.fields import Form as Form
from vetka.domain.ids import parse_id
from vetka.reading.paging import Listing
from vetka.web.answers import JSON
from vetka.web.direct import Handler, directly

Limit = Annotated[int, Query(ge=1, le=50)]
Cursor = Annotated[str | None, Query(description="`next_cursor` from the page before.")]
CommentableType = Annotated[str, Query(examples=["url"])]
CommentableId = Annotated[str, Query(examples=["https://example.org/hello"])]
CommentId = Annotated[str, Path(alias="id", json_schema_extra={"format": "uuid"})]
IDEMPOTENT = {
    "parameters": [
        {
            "name": "Idempotency-Key",
            "in": "header",
            "description": "A repeat within 24 hours gets the first answer.",
            "schema": {"type": "string"},
        }
    ]
}
"""For `openapi_extra`. The handler reads the header itself: a declared one is slow on so busy a route."""


class One[T](BaseModel):
    data: T
    meta: dict[str, Any]


class Paging(BaseModel):
    next_cursor: str | None
    has_more: bool


class Many[T](BaseModel):
    data: list[T]
    meta: Paging


class _JsonRequest(Request):
    async def json(self) -> Any:
        """orjson refuses lone surrogates and deep nesting.

        A malformed body goes on as bytes, to fail validation after the credentials have been checked.
        """
        body = await self.body()
        try:
            return orjson.loads(body)
        except orjson.JSONDecodeError:
            return body


class JsonRoute(APIRoute):
    def get_route_handler(self) -> Handler:
        handle = self._json_handler()

        async def handle_json(request: Request) -> Response:
            return await handle(_JsonRequest(request.scope, request.receive))

        return handle_json

    def _json_handler(self) -> Handler:
        return super().get_route_handler()


class BusyRoute(JsonRoute):
    """Its handler returns a `Response`. Dependencies given to `include_router` would not be run."""

    def _json_handler(self) -> Handler:
        usual = super()._json_handler()
        return usual if self.dependencies else directly(self.endpoint, otherwise=usual)


def json_router(prefix: str, tag: str, route_class: type[JsonRoute] = JsonRoute) -> APIRouter:
    return APIRouter(prefix=prefix, tags=[tag], route_class=route_class)


def to_json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_UTC_Z)


def json_response(value: object, status: int = 200) -> Response:
    return Response(to_json(value), status, media_type=JSON)


def one(data: object, status: int = 200, **meta: object) -> Response:
    return json_response({"data": data, "meta": meta}, status)


def many[T](listing: Listing[T], as_json: Callable[[T], object]) -> Response:
    cursor = listing.next_cursor
    return one(list(map(as_json, listing.items)), next_cursor=cursor, has_more=cursor is not None)


def comment_id(text: str) -> str:
    """An id from a path. What is no UUID names no comment."""
    if parsed := parse_id(text):
        return parsed
    raise Refusal(Code.COMMENT_NOT_FOUND)


def dated(row: Any) -> dict[str, object]:
    """A named tuple's fields, with those that end in `_at` as dates."""
    return with_readable_times(row._asdict())
