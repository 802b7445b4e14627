"""Requests as values, so that one can be sent here, replayed by wrk or put on a schedule."""

import http.client
import json
import socket
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from bench.processes import BenchError

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""

    def to_bytes(self, port: int) -> bytes:
        lines = [f"{self.method} {self.path} HTTP/1.1", f"Host: {HOST}:{port}"]
        lines += [f"{name}: {value}" for name, value in self.headers.items()]
        if self.method != "GET":
            lines.append(f"Content-Length: {len(self.body)}")
        return "\r\n".join([*lines, "", ""]).encode() + self.body


def get(path: str, headers: Mapping[str, str] | None = None, **query: Any) -> Request:
    return Request("GET", f"{path}?{urlencode(query, doseq=True)}" if query else path, headers or {})


def with_json(method: str, path: str, body: Any, headers: Mapping[str, str] | None = None) -> Request:
    headers = {"Content-Type": "application/json", **(headers or {})}
    return Request(method, path, headers, json.dumps(body).encode())


@dataclass(frozen=True)
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes
    ms: float

    def json(self) -> Any:
        return json.loads(self.body)


class Client:
    """One connection, kept alive. An answer's time runs to its last byte and leaves out connecting."""

    # Servers drop idle connections after a few seconds, so one that has rested is replaced.
    MAX_IDLE_SECONDS = 1

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection(HOST, port, timeout=300)
        self._last_used = 0.0

    def send(self, request: Request) -> Answer:
        """Raises on an error status: a quick refusal must never pass for a quick answer."""
        if time.perf_counter() - self._last_used > self.MAX_IDLE_SECONDS:
            self.close()
            self._connection.connect()
        started = time.perf_counter()
        self._connection.request(request.method, request.path, request.body or None, dict(request.headers))
        # Isso sends headers and body apart, and a delayed acknowledgement would add 40 ms to its time.
        self._connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        response = self._connection.getresponse()
        body = response.read()
        self._last_used = time.perf_counter()
        if response.status >= 400:
            raise BenchError(
                f"{request.method} {request.path[:200]} answered {response.status}: {body[:300]!r}"
            )
        return Answer(response.status, response.headers, body, (self._last_used - started) * 1000)

    def close(self) -> None:
        self._connection.close()
