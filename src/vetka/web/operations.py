"""Routes for operators, load balancers and Prometheus."""

import os
from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter
from prometheus_client import CollectorRegistry, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily, Metric
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from vetka.domain import clock
from vetka.domain.actors import Actor, Permission
from vetka.domain.errors import Code
from vetka.jobs.gauges import outbox_gauges
from vetka.reading.admin import last_purge
from vetka.reading.queue import read_health
from vetka.site import Site
from vetka.telemetry import REGISTRY
from vetka.web.call import CurrentCall
from vetka.web.identity import needs
from vetka.web.json_api import json_response
from vetka.web.problems import errors

router = APIRouter(tags=["Operations"])


@router.get("/", include_in_schema=False)
async def front_door(call: CurrentCall) -> Response:
    """The address that `vetka serve` prints should lead somewhere."""
    return RedirectResponse(f"{call.root}/{'demo' if call.site.config.demo else 'admin'}", 302)


@router.get("/healthz", summary="Whether the process is alive")
async def healthz() -> Response:
    return json_response({"status": "ok"})


@router.get("/readyz", summary="Whether the database answers too")
async def readyz(call: CurrentCall) -> Response:
    await call.read(call.site.settings)
    return json_response({"status": "ok"})


@router.get(
    "/metrics",
    summary="Prometheus metrics",
    response_class=PlainTextResponse,
    responses=errors(Code.UNAUTHENTICATED, Code.FORBIDDEN),
)
async def metrics(call: CurrentCall, actor: Annotated[Actor, needs(Permission.METRICS)]) -> Response:
    text = await call.read(_exposition, call.site, actor)
    return Response(text, media_type="text/plain; version=0.0.4; charset=utf-8")


def _exposition(site: Site, actor: Actor) -> bytes:
    counted = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        counted = CollectorRegistry()
        multiprocess.MultiProcessCollector(counted)  # type: ignore[no-untyped-call]
    return generate_latest(counted) + generate_latest(_DatabaseGauges(site, actor))


class _DatabaseGauges:
    """Read at each scrape, so that every worker and node gives the same figures."""

    def __init__(self, site: Site, actor: Actor) -> None:
        self._site = site
        self._actor = actor

    def collect(self) -> Iterator[Metric]:
        yield from outbox_gauges(self._site, self._actor)
        health = read_health(self._site, self._actor)
        now = clock.now()
        age = (now - (health.oldest_pending_at or now)) / clock.SECOND
        recent = health.recent or 1
        yield GaugeMetricFamily("vetka_pending_comments", "Comments awaiting moderation.", health.pending)
        yield GaugeMetricFamily("vetka_pending_oldest_age_seconds", "The oldest pending comment's age.", age)
        yield GaugeMetricFamily(
            "vetka_rejected_ratio",
            "The last day's share of rejected comments.",
            health.recent_rejected / recent,
        )
        yield GaugeMetricFamily(
            "vetka_spam_ratio", "The last day's share of spam.", health.recent_spam / recent
        )
        purge = last_purge(self._site, self._actor)
        seconds = (purge.finished_at - purge.started_at) / clock.SECOND
        yield GaugeMetricFamily("vetka_purge_duration_seconds", "How long the last purge-spam took.", seconds)
        yield GaugeMetricFamily(
            "vetka_purge_last_run_timestamp_seconds", "When it ended.", purge.finished_at / clock.SECOND
        )
