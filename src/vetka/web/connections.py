"""Limits on clients that are slow, silent or too many.

Left alone, uvicorn takes any number of connections and headers of any size, and waits for ever for a request
to end or for an answer to be read. When room runs out here, the connection that has kept us waiting longest
goes: refusing the newest would let a crowd of slow clients lock every reader out.
"""

import asyncio
from collections import OrderedDict
from time import monotonic

from prometheus_client import Counter

from vetka.telemetry import REGISTRY
from vetka.web.gateway import BODY_SECONDS
from vetka.web.process import descriptors_for
from vetka.web.wire import QuickConnection

MAX_CONNECTIONS = 8192
MAX_HEAD_BYTES = 96 * 1024  # the counts route takes a hundred URLs in its query
MAX_HEADERS = 100
HEAD_SECONDS = 10
ANSWER_SECONDS = 30
MAX_BUFFERED_BYTES = 16 << 20
"""For all unfinished requests together, and again for all stalled answers."""

_STALLED_SECONDS = 3
_MAX_IGNORED_BYTES = 2 << 20
_HEAD_TOO_LARGE = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\n"
    b"content-length: 0\r\ncache-control: no-store\r\nconnection: close\r\n\r\n"
)
_DROPPED = Counter(
    "vetka_connections_dropped_total", "Connections cut off, by reason.", ["reason"], registry=REGISTRY
)


class _StopParsing(Exception):
    """The only way to stop the parser from one of its callbacks."""


class _Crowd:
    """One worker's connections."""

    def __init__(self) -> None:
        self.open: set[BoundedConnection] = set()
        self.awaited: OrderedDict[BoundedConnection, float] = OrderedDict()
        """Since when each has owed us a request, oldest first."""
        self._unfinished: OrderedDict[BoundedConnection, int] = OrderedDict()
        self._unfinished_bytes = 0
        self._sweeping = False

    def admit(self, connection: BoundedConnection) -> None:
        self.open.add(connection)
        self.awaited[connection] = monotonic()
        if len(self.open) > descriptors_for(MAX_CONNECTIONS, 7 / 8):  # the database needs some too
            next(iter(self.awaited)).drop("crowded")
        if not self._sweeping:
            self._sweep_soon()

    def hold(self, connection: BoundedConnection, size: int) -> None:
        """Note how much of an unfinished request is in memory."""
        self._unfinished_bytes += size - self._unfinished.get(connection, 0)
        self._unfinished[connection] = size
        while self._unfinished_bytes > MAX_BUFFERED_BYTES:
            next(iter(self._unfinished)).drop("crowded")

    def release(self, connection: BoundedConnection) -> None:
        self._unfinished_bytes -= self._unfinished.pop(connection, 0)

    def leave(self, connection: BoundedConnection) -> None:
        self.release(connection)
        self.awaited.pop(connection, None)
        self.open.discard(connection)

    def _sweep_soon(self) -> None:
        # One timer for all: a timer for each request would slow the cache's hits.
        self._sweeping = bool(self.open)
        if self._sweeping:
            asyncio.get_running_loop().call_later(1, self._sweep)

    def _sweep(self) -> None:
        self._sweep_soon()
        self._drop_slow_readers()
        now = monotonic()
        for connection, since in list(self.awaited.items()):
            # The gateway gets the first chance to time a body out, since it can answer in words.
            patience = HEAD_SECONDS if connection.in_head else HEAD_SECONDS + BODY_SECONDS
            if now - since > patience and not connection.unread_seconds:
                connection.drop("slow_request")

    def _drop_slow_readers(self) -> None:
        room = MAX_BUFFERED_BYTES
        for connection in list(self.open):
            unread = connection.transport.get_write_buffer_size()
            connection.unread_seconds = connection.unread_seconds + 1 if unread else 0
            if connection.unread_seconds >= _STALLED_SECONDS:
                if connection.unread_seconds > ANSWER_SECONDS or room < 0:
                    connection.drop("slow_reader")
                room -= unread


_crowd = _Crowd()


class BoundedConnection(QuickConnection):
    in_head = True
    """Whether the next byte belongs to a request's line or headers."""
    unread_seconds = 0
    _received = 0
    _listening = True

    def drop(self, reason: str) -> None:
        _DROPPED.labels(reason).inc()
        _crowd.leave(self)
        self.transport.abort()
        # The loop may read from a thousand others before it reports this one as lost, so free it now.
        self._listening = False
        self.parser, self.url = None, b""  # type: ignore[assignment]
        if self.headers:
            self.headers.clear()
        if self.cycle:
            self.cycle.body.clear()
            self.cycle.disconnected = True

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        _crowd.admit(self)

    def connection_lost(self, exc: Exception | None) -> None:
        _crowd.leave(self)
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        room = MAX_HEAD_BYTES - self._received
        if self.in_head and len(data) > room:
            self._parse(data[:room])
            data = data[room:]
        self._parse(data)

    def on_message_begin(self) -> None:
        if self.cycle and not self.cycle.response_complete:
            # uvicorn would queue any number of pipelined requests, and tell only the last of a disconnection.
            # Closing after the first answer makes the client send the others again.
            self.cycle.keep_alive = self._listening = False
            raise _StopParsing
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        if len(self.headers) > MAX_HEADERS:
            self._refuse_head()
            raise _StopParsing
        self.in_head = False
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self.in_head, self._received = True, 0
        _crowd.release(self)
        if not self.cycle.response_complete:
            _crowd.awaited.pop(self, None)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        _crowd.awaited[self] = monotonic()
        _crowd.awaited.move_to_end(self)

    def resume_writing(self) -> None:
        super().resume_writing()
        self.unread_seconds = 0

    def send_400_response(self, msg: str) -> None:
        if self._listening:  # otherwise it was we who stopped the parser
            super().send_400_response(msg)

    def close_after_answer(self) -> None:
        """Closing while a body is arriving would reset the connection, and a proxy would lose our refusal."""
        if self.in_head or self.transport.is_closing():
            self.transport.close()
        else:
            self._listening = False
            self.transport.write_eof()  # the keep-alive timer closes it, if the client does not

    def _parse(self, data: bytes | memoryview) -> None:
        self._received += len(data)
        if not self._listening:
            if self._received > _MAX_IGNORED_BYTES:
                self.transport.close()
            return
        super().data_received(data)
        if not (self._received and self._listening):
            return
        if len(self.headers or ()) > MAX_HEADERS or (self.in_head and self._received >= MAX_HEAD_BYTES):
            self._refuse_head()
            return
        _crowd.hold(self, self._received)

    def _refuse_head(self) -> None:
        self.transport.write(_HEAD_TOO_LARGE)
        self.transport.close()  # sends what it can first
        self.drop("large_head")
