"""Logs, metrics and traces. None of them ever holds a comment's text, a name or an address."""

import logging
import os
import traceback
from datetime import UTC, datetime
from functools import partial

import orjson
from opentelemetry import trace
from prometheus_client import CollectorRegistry, Counter, Histogram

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


class _JsonLog:
    """One JSON object a line, through the standard `vetka` logger."""

    def __init__(self) -> None:
        self._logger = logging.getLogger("vetka")
        self.debug = partial(self._write, logging.DEBUG)
        self.info = partial(self._write, logging.INFO)
        self.warning = partial(self._write, logging.WARNING)
        self.error = partial(self._write, logging.ERROR)

    def _write(
        self, level: int, event: str, /, exc_info: BaseException | None = None, **fields: object
    ) -> None:
        if not self._logger.isEnabledFor(level):
            return
        fields |= {
            "event": event,
            "level": logging.getLevelName(level).lower(),
            "timestamp": datetime.now(UTC),
        }
        if exc_info:  # its type and stack, but not its message, which may quote what someone typed
            frames = traceback.extract_tb(exc_info.__traceback__)
            fields["error"] = type(exc_info).__qualname__
            fields["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        line = orjson.dumps(fields, default=str, option=orjson.OPT_UTC_Z).decode()
        # `Logger.log` would search the stack for its caller, only to find this method.
        self._logger.handle(self._logger.makeRecord("vetka", level, __file__, 0, line, (), None))


log = _JsonLog()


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


def flush_traces() -> None:
    """uvicorn ends by raising SIGTERM again, so the exporter's own exit hook never runs."""
    if flush := getattr(trace.get_tracer_provider(), "force_flush", None):
        flush()


def is_tracing() -> bool:
    return not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)
