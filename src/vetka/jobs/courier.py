"""Delivering one channel's jobs: claim some, try them, and record what happened."""

import threading
import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from prometheus_client import Counter

from vetka.domain import clock
from vetka.domain.clock import HOUR, MINUTE, SECOND
from vetka.jobs import leases
from vetka.jobs.channel import Channel, DeliveryError, describe
from vetka.store import outbox
from vetka.store.database import Database
from vetka.store.outbox import Job
from vetka.store.sql import Tx
from vetka.telemetry import REGISTRY, log

BACKOFF = (
    *(5 * SECOND, 15 * SECOND, 30 * SECOND, 45 * SECOND, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE),
    *(HOUR, 2 * HOUR, 4 * HOUR, 8 * HOUR, 8 * HOUR),
)
"""The wait after each failed attempt: about a day in all."""
TIMEOUT = MINUTE

_BATCH = 50
_DIGEST = 1000
_BATCH_SECONDS = 1
"""What is still untried after this long goes back, for a colleague to take."""
_REST_SECONDS = 1

ATTEMPTS = Counter(
    "vetka_deliveries_total", "Attempts to deliver, by outcome.", ["channel", "outcome"], registry=REGISTRY
)


class _Failure(NamedTuple):
    jobs: Sequence[Job]
    error: str
    retry_at: int | None


class Courier:
    """Works on one channel, in one thread, until nothing there is due."""

    def __init__(
        self, db: Database, channel: Channel, held: leases.Leases, stopping: threading.Event
    ) -> None:
        self._db = db
        self._channel = channel
        self._leases = held
        self._stopping = stopping
        self._batch_began: float | None = None

    @property
    def is_slow(self) -> bool:
        began = self._batch_began
        return began is not None and time.monotonic() - began > _BATCH_SECONDS / 2

    def run(self) -> None:
        while not self._stopping.is_set():
            lease = leases.new_lease()
            jobs = self._db.write(partial(self._claim, lease=lease))
            if not jobs:
                return
            with self._leases.kept(partial(outbox.renew, jobs=jobs, held=lease), TIMEOUT):
                delivered = self._deliver(jobs, lease)
            if not delivered:  # a receiver that is down is not hammered with its backlog
                self._stopping.wait(_REST_SECONDS)

    def _claim(self, tx: Tx, lease: str) -> list[Job]:
        now = clock.now()
        jobs = outbox.due(tx, self._channel.name, now, _BATCH)
        if jobs and jobs[0].recipient:
            jobs = outbox.due_for(tx, jobs[0].recipient, now, _DIGEST)
        return jobs and outbox.lease(tx, jobs, lease, now + leases.LEASE)

    def _deliver(self, jobs: list[Job], lease: str) -> bool:
        began = self._batch_began = time.monotonic()
        done: list[Job] = []
        untried: list[Job] = []
        failures: list[_Failure] = []
        for message in [jobs] if jobs[0].recipient else [[job] for job in jobs]:
            if self._stopping.is_set() or time.monotonic() - began > _BATCH_SECONDS:
                untried += message
            elif failure := self._attempt(message):
                failures.append(failure)
            else:
                done += message
        self._batch_began = None

        def record(tx: Tx) -> None:
            outbox.remove(tx, done)
            outbox.release(tx, untried, lease)
            for failed, error, retry_at in failures:
                outbox.fail(tx, failed, lease, error, retry_at)

        self._db.write(record)
        return bool(done)

    def _attempt(self, message: Sequence[Job]) -> _Failure | None:
        name, attempt = self._channel.name, min(job.attempts for job in message)
        try:
            if attempt > len(BACKOFF) + 1:
                raise DeliveryError("It timed out, or its worker died")
            self._channel.deliver(message)
        except BaseException as error:  # a host's hook may even call sys.exit
            foreseen = isinstance(error, DeliveryError)
            dead = attempt > len(BACKOFF) or (isinstance(error, DeliveryError) and error.permanent)
            ATTEMPTS.labels(name, "dead" if dead else "failed").inc()
            log.warning(
                "delivery_given_up" if dead else "delivery_failed",
                channel=name,
                job=message[0].id,
                attempt=attempt,
                error=describe(error),
                exc_info=None if foreseen else error,
            )
            return _Failure(message, describe(error), None if dead else clock.now() + BACKOFF[attempt - 1])
        ATTEMPTS.labels(name, "delivered").inc()
        return None
