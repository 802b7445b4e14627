"""Periodic tasks. Their times are in the database, so each runs on one node at a time, across restarts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from prometheus_client import Histogram

from vetka.domain import clock
from vetka.jobs import leases
from vetka.site import Site
from vetka.store import schedule
from vetka.telemetry import REGISTRY, log

_TIMEOUT = 6 * clock.HOUR
_RETRY = clock.MINUTE

TASK_SECONDS = Histogram(
    "vetka_task_duration_seconds",
    "Time that a scheduled task took.",
    ["task"],
    buckets=(0.01, 0.1, 1, 10, 60, 600),
    registry=REGISTRY,
)


@dataclass(frozen=True)
class Task:
    name: str
    interval: int
    run: Callable[[Site], object]
    """It may be cut off by a shutdown and begun again, so it commits in batches that stand alone."""
    needed: Callable[[Site], bool] = lambda site: True
    """A quick look that spares an idle site the writes of a run."""


def run_if_due(site: Site, task: Task, held: leases.Leases) -> None:
    lease, now = leases.new_lease(), clock.now()
    if not site.db.write(lambda tx: schedule.claim(tx, task.name, lease, now, now + leases.LEASE)):
        return
    wait = task.interval
    try:
        renew = partial(schedule.renew, task=task.name, held=lease)
        with held.kept(renew, _TIMEOUT), TASK_SECONDS.labels(task.name).time():
            task.run(site)
    except Exception as error:
        log.error("task_failed", task=task.name, exc_info=error)
        wait = min(wait, _RETRY)
    site.db.write(lambda tx: schedule.finish(tx, task.name, lease, clock.now() + wait))
