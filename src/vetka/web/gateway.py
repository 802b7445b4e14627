"""The ASGI layer in front of the router: cache hits, CORS, body limits, default headers and timing."""

import asyncio
from collections.abc import Hashable
from functools import cached_property
from time import perf_counter
from typing import Protocol
from urllib.parse import urlsplit

from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vetka.domain.errors import N_, Code, Refusal
from vetka.site import Site
from vetka.telemetry import is_tracing
from vetka.web import observing
from vetka.web.answers import Headers
from vetka.web.cache import SHORTCUT_KEY, ResponseCache
from vetka.web.call import SCOPE_KEY, Call
from vetka.web.problems import problem_response

MAX_BODY_BYTES = 256 * 1024
BODY_SECONDS = 20
WIRE_KEY = "vetka.wire"

_SEQUEL_KEY = "vetka.sequel"
_MAX_SHORTCUT_LENGTH = 1024
_DEFAULT_HEADERS = {b"cache-control": b"no-store", b"vary": b"Origin", b"x-content-type-options": b"nosniff"}
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, PUT, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Idempotency-Key, If-None-Match, "
    "X-Author-Token, traceparent, tracestate",
    "Access-Control-Max-Age": "7200",
}


class Wire(Protocol):
    """What our own server adds to the scope. A host's server has none."""

    arrived: float
    """The `perf_counter` at which the request was read."""

    def send_at_once(self, status: int, headers: Headers, body: bytes) -> bool:
        """A whole answer to a GET. False if it has to go through ASGI's `send` instead."""


class Gateway:
    def __init__(self, site: Site, router: ASGIApp) -> None:
        self.site = site
        self.router = router
        self.cache = ResponseCache(site)
        self._prefix = urlsplit(site.config.public_url or "").path
        self._cors: dict[bytes | None, Headers] = {
            origin.encode(): [
                (b"access-control-allow-origin", origin.encode()),
                (b"access-control-expose-headers", b"ETag, Retry-After"),
            ]
            for origin in site.config.allowed_origins
        }

    @cached_property
    def _is_tracing(self) -> bool:
        """Asked at the first request, by when a host has set its own tracing up."""
        return is_tracing()

    def close(self) -> None:
        self.cache.freshness.close()
        self.site.db.close()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.router(scope, receive, send)
            return
        started = perf_counter()
        headers = dict(scope["headers"])
        if self._is_tracing:
            with observing.span_for(scope, headers) as span:
                route, status = await self._serve(scope, headers, receive, send)
                observing.describe(span, scope["method"], route, status)
        else:
            route, status = await self._serve(scope, headers, receive, send)
        observing.observe(scope, route, status, perf_counter() - started)
        if sequel := scope.get(_SEQUEL_KEY):
            await sequel(receive, send)

    async def _serve(
        self, scope: Scope, headers: dict[bytes, bytes], receive: Receive, send: Send
    ) -> tuple[str, int]:
        """Answer the request, and give its route and status."""
        get = headers.get
        request = None
        if scope["method"] == "GET":
            request = (scope["path"], scope["query_string"], get(b"accept-language"), get(b"accept-encoding"))
            if shortcut := self.cache.shortcuts.get(request):
                wire: Wire | None = scope.get(WIRE_KEY)
                arrived = wire.arrived if wire else perf_counter()
                try:
                    answer = await self.cache.answer(shortcut.recipe, arrived)
                except Exception:
                    self.cache.shortcuts.pop(request, None)  # the route knows how to word its own errors
                else:
                    status, lines, body = answer.given(get(b"if-none-match"))
                    if cors := self._cors.get(get(b"origin")):
                        lines = lines + cors
                    if not (wire and wire.send_at_once(status, lines, body)):
                        await send({"type": "http.response.start", "status": status, "headers": lines})
                        await send({"type": "http.response.body", "body": body})
                    return shortcut.route, status
            if sum(len(part or "") for part in request) > _MAX_SHORTCUT_LENGTH:
                request = None
        return await self._route(scope, headers, request, receive, send)

    async def _route(
        self, scope: Scope, headers: dict[bytes, bytes], request: Hashable, receive: Receive, send: Send
    ) -> tuple[str, int]:
        outer = scope
        # The router takes a path with or without the prefix, so a proxy may strip it or not.
        scope = {
            **scope,
            "root_path": scope.get("root_path") or self._prefix,
            "route": None,
            SHORTCUT_KEY: request,
        }
        call = scope[SCOPE_KEY] = Call(self.site, self.cache, scope, headers)
        # No other site may read the console, whatever it is allowed to embed.
        is_console = call.path.startswith("/admin")
        cors = [] if is_console else self._cors.get(headers.get(b"origin"), [])
        status = 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                given = {name for name, _ in message["headers"]}
                added = [
                    (name, value) for name, value in (*_DEFAULT_HEADERS.items(), *cors) if name not in given
                ]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        app = self.router
        try:
            if scope["method"] == "OPTIONS" and b"access-control-request-method" in headers:
                app = Response(status_code=204, headers=_PREFLIGHT if cors else None)
            elif not call.only_reads:
                receive = await _read_body(headers, receive)
        except Refusal as refusal:
            app = await problem_response(call, refusal)
            app.headers["Connection"] = "close"  # the rest of the body is not worth reading
        try:
            await app(scope, receive, send_with_headers)
        except Exception:
            if not status:  # otherwise the router has answered and logged it, and only tells the server too
                raise
        finally:
            # The two refer to each other, and collecting such pairs stalls every request.
            del scope[SCOPE_KEY]
        if call.sequel:
            outer[_SEQUEL_KEY] = call.sequel
        return getattr(scope["route"], "path", "unmatched"), status


async def _read_body(headers: dict[bytes, bytes], receive: Receive) -> Receive:
    """Take in a body that is small enough and arrives in time, and give a `receive` that replays it."""
    declared = headers.get(b"content-length", b"")
    if declared.isdigit() and (len(declared) > 9 or int(declared) > MAX_BODY_BYTES):
        raise Refusal(Code.PAYLOAD_TOO_LARGE)
    expects_body = declared.strip(b"0") or b"transfer-encoding" in headers
    chunks: list[bytes] = []
    size = 0
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while True:
                message = await receive()
                if message["type"] != "http.request":
                    raise TimeoutError  # the client has gone
                chunks.append(message.get("body", b""))
                size += len(chunks[-1])
                if size > MAX_BODY_BYTES:
                    raise Refusal(Code.PAYLOAD_TOO_LARGE)
                if not message.get("more_body"):
                    break
    except TimeoutError:
        raise Refusal(Code.REQUEST_TIMEOUT) from None
    # uvicorn drops the body of such a request, and a target sent as a draft would be published.
    if b"upgrade" in headers and expects_body and not size:
        advice = N_("Send a request with a body as plain HTTP/1.1, with no Upgrade header.")
        raise Refusal(Code.VALIDATION_ERROR, advice)
    unread: list[Message] = [{"type": "http.request", "body": b"".join(chunks)}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
