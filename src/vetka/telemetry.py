"""Logs, metrics and traces. None of them ever holds a comment's text, a name or an address."""

import logging
import os
import sys
import traceback

import orjson
import structlog
from opentelemetry import trace
from prometheus_client import CollectorRegistry, Counter, Histogram
from structlog.typing import EventDict, WrappedLogger

REGISTRY = CollectorRegistry()
"""Our own, so that a Python host's metrics and ours stay apart."""

LATENCY_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2.5, 10)

REQUEST_SECONDS = Histogram(
    "vetka_http_request_duration_seconds",
    "Time to answer a request.",
    ["route", "method", "status"],
    buckets=LATENCY_BUCKETS,
    registry=REGISTRY,
)
LIST_REQUESTS = Counter(
    "news_comments_list_requests_total", "Reads of a post's comments.", ["branch"], registry=REGISTRY
)
LIST_SECONDS = Histogram(
    "news_comments_list_duration_seconds",
    "Time to answer a read of a post's comments.",
    ["branch"],
    buckets=LATENCY_BUCKETS,
    registry=REGISTRY,
)
CACHE_BUILDS = Counter("vetka_cache_builds_total", "Public answers built afresh.", registry=REGISTRY)
REFUSALS = Counter("vetka_refusals_total", "Requests refused, by error code.", ["code"], registry=REGISTRY)
SUBMISSIONS = Counter(
    "vetka_submissions_total", "Comments stored, by first outcome.", ["outcome"], registry=REGISTRY
)
DECISIONS = Counter(
    "vetka_decisions_total", "Moderators' decisions, by outcome.", ["outcome"], registry=REGISTRY
)


def _describe_error(_logger: WrappedLogger, _level: str, event: EventDict) -> EventDict:
    """Log an error's type and stack but not its message, which may quote what someone typed."""
    error = event.pop("exc_info", None)
    if error is True:
        error = sys.exception()
    if isinstance(error, BaseException):
        event["error"] = type(error).__qualname__
        frames = traceback.extract_tb(error.__traceback__)
        event["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return event


def _as_json(_logger: WrappedLogger, _level: str, event: EventDict) -> str:
    return orjson.dumps(event, default=str).decode()


log: structlog.stdlib.BoundLogger = structlog.wrap_logger(
    logging.getLogger("vetka"),
    wrapper_class=structlog.stdlib.BoundLogger,
    processors=[
        structlog.stdlib.filter_by_level,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _describe_error,
        _as_json,
    ],
    cache_logger_on_first_use=True,
)
"""One JSON object a line, through the standard `vetka` logger. Pass an error as `exc_info=error`."""


def log_to_stderr(level: str) -> None:
    logger = logging.getLogger("vetka")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(level.upper())
    logger.propagate = False


def start_tracing() -> None:
    """Export spans if the standard OpenTelemetry variables ask for it."""
    endpoint = os.getenv("OTEL_EXPORTER_OTLP_ENDPOINT") or os.getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    exporter = os.getenv("OTEL_TRACES_EXPORTER", "otlp" if endpoint else "none")
    if exporter not in ("otlp", "console"):
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter

    resource = Resource.create({"service.name": os.getenv("OTEL_SERVICE_NAME", "vetka")})
    provider = TracerProvider(resource=resource)
    provider.add_span_processor(
        BatchSpanProcessor(OTLPSpanExporter() if exporter == "otlp" else ConsoleSpanExporter())
    )
    trace.set_tracer_provider(provider)


def is_tracing() -> bool:
    return not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)
