"""Each request's metrics, debug log line and span."""

import logging
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache

from opentelemetry import trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from starlette.types import Scope

from vetka.telemetry import LIST_REQUESTS, LIST_SECONDS, REQUEST_SECONDS, log

POST_COMMENTS_ROUTE = "/api/v1/posts/{id}/comments"

_POST_COMMENTS = re.compile(r"/api/v1/posts/[^/]+/comments$")
_BRANCH = re.compile(rb"(?:^|&)rootCommentId=[^&]")
_METHODS = frozenset(("GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"))
_logger = logging.getLogger("vetka")

for _branch in ("root", "thread"):
    LIST_REQUESTS.labels(_branch)


def observe(scope: Scope, route: str, status: int, seconds: float) -> None:
    method = scope["method"] if scope["method"] in _METHODS else "other"
    _timer(route, method, status)(seconds)
    if route == POST_COMMENTS_ROUTE and method == "GET":
        count, time = _list_metrics(_branch_of(scope))
        count()
        time(seconds)
    if _logger.isEnabledFor(logging.DEBUG):
        log.debug("request", route=route, method=method, status=status, ms=round(seconds * 1000, 2))


def span_for(scope: Scope, headers: dict[bytes, bytes]) -> AbstractContextManager[trace.Span]:
    """A span that continues the caller's trace. It records no path, query or error text."""
    carrier = {
        name: headers.get(name.encode(), b"").decode("latin-1") for name in ("traceparent", "tracestate")
    }
    is_list = scope["method"] == "GET" and _POST_COMMENTS.search(scope["path"])
    return trace.get_tracer("vetka").start_as_current_span(
        "news.list-comments" if is_list else "vetka.request",
        context=TraceContextTextMapPropagator().extract(carrier) if carrier["traceparent"] else None,
        kind=trace.SpanKind.SERVER,
        attributes={"branch": _branch_of(scope)} if is_list else None,
        record_exception=False,
        set_status_on_exception=False,
    )


def describe(span: trace.Span, method: str, route: str, status: int) -> None:
    span.set_attributes(
        {"http.request.method": method, "http.route": route, "http.response.status_code": status}
    )
    if status >= 500:
        span.set_status(trace.StatusCode.ERROR)


def _branch_of(scope: Scope) -> str:
    return "thread" if _BRANCH.search(scope["query_string"]) else "root"


# Finding a metric by its labels costs more than updating it, and cache hits feel that.
@cache
def _timer(route: str, method: str, status: int) -> Callable[[float], None]:
    return REQUEST_SECONDS.labels(route, method, status).observe


@cache
def _list_metrics(branch: str) -> tuple[Callable[[], None], Callable[[float], None]]:
    return LIST_REQUESTS.labels(branch).inc, LIST_SECONDS.labels(branch).observe
