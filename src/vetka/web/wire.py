"""Quicker writes than uvicorn's own. On a cache hit, writing the answer is most of the work."""

import asyncio
from functools import lru_cache
from time import perf_counter
from types import SimpleNamespace
from typing import Any

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol
from uvicorn.protocols.utils import HEADER_RE, HEADER_VALUE_RE

from vetka.web.answers import Headers
from vetka.web.gateway import WIRE_KEY


class QuickConnection(HttpToolsProtocol):
    """It is the gateway's `Wire`."""

    arrived = 0.0
    _held = b""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # uvicorn has no hook for an answer's writes, nor for the close that follows it.
        self._outlet: Any = SimpleNamespace(
            write=self._write, is_closing=transport.is_closing, close=self.close_after_answer
        )

    def connection_lost(self, exc: Exception | None) -> None:
        # These refer to us, and a reference cycle would wait for the garbage collector.
        self._outlet = None
        if self.cycle:
            self.cycle.transport = self.transport
            self.cycle.scope.pop(WIRE_KEY, None)  # type: ignore[misc]
        super().connection_lost(exc)

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self.arrived = perf_counter()
        self.scope[WIRE_KEY] = self  # type: ignore[literal-required]
        self.cycle.transport = self._outlet

    def send_at_once(self, status: int, headers: Headers, body: bytes) -> bool:
        cycle = self.cycle
        if cycle.disconnected or self.flow.write_paused or not cycle.keep_alive:
            return False
        self.transport.writelines((_head(status, *cycle.default_headers, *headers), body))
        cycle.response_started = cycle.response_complete = True
        self.on_response_complete()
        return True

    def close_after_answer(self) -> None:
        self.transport.close()

    def _write(self, data: bytes) -> None:
        """Send a head together with its body, which saves a system call."""
        if self._held:
            self.transport.writelines((self._held, data))
            self._held = b""
        elif self.cycle.expected_content_length and self.cycle.scope["method"] != "HEAD":
            self._held = data
        else:
            self.transport.write(data)


@lru_cache(maxsize=64)
def _head(status: int, *headers: tuple[bytes, bytes]) -> bytes:
    """uvicorn would check and join the same headers anew for each reader."""
    if any(HEADER_RE.search(name) or HEADER_VALUE_RE.search(value) for name, value in headers):
        raise ValueError("not a valid header")
    return STATUS_LINE[status] + b"".join(b"%s: %s\r\n" % header for header in headers) + b"\r\n"
