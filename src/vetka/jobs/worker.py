"""One process's worker. A single thread watches the database, and starts others only while there is work."""

import threading
import time
from collections.abc import Callable, Sequence
from functools import partial

from vetka.domain import clock
from vetka.jobs import fan_out, roster
from vetka.jobs.channel import Channel
from vetka.jobs.courier import Courier
from vetka.jobs.leases import Leases
from vetka.jobs.notifications.notices import log_notices
from vetka.jobs.schedule import Task, run_if_due
from vetka.site import Site
from vetka.store import outbox, schedule
from vetka.telemetry import log

POLL_SECONDS = 0.25
"""Polling sees every writer, other nodes and the CLI included, and it batches a busy site's events."""
SCHEDULE_SECONDS = 5
_OUTAGE_SECONDS = 2
_GRACE_SECONDS = 1.5
_COURIERS = 4
"""The most for one channel. A further one starts only while all before it are waiting on the receiver."""


class Worker:
    def __init__(self, site: Site, channels: Sequence[Channel], tasks: Sequence[Task] = ()) -> None:
        self._site = site
        self._channels = {channel.name: channel for channel in channels}
        self._listeners = [channel for channel in channels if channel.pick]
        self._relays = {fan_out.relay_of(channel.name): channel for channel in self._listeners}
        self._tasks = tasks
        self._leases = Leases(site.db)
        self._stopping = threading.Event()
        self._threads: dict[threading.Thread, tuple[str, Courier | None]] = {}
        self._schedule_seen_at = float("-inf")
        self._watcher = threading.Thread(target=self._watch, name="vetka-jobs", daemon=True)

    def start(self) -> None:
        self._watcher.start()

    def stop(self) -> None:
        """Give work in hand a moment to end. What hangs is left behind, and its lease runs out."""
        self._stopping.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        self._watcher.join(_GRACE_SECONDS)
        for thread in list(self._threads):
            thread.join(max(0, deadline - time.monotonic()))

    def _watch(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            try:
                self._threads = {thread: work for thread, work in self._threads.items() if thread.is_alive()}
                self._leases.renew()
                if time.monotonic() - self._schedule_seen_at >= SCHEDULE_SECONDS:
                    roster.keep_up(self._site, [channel.name for channel in self._listeners])
                    self._schedule_seen_at = time.monotonic()
                    self._start_tasks()
                # Even a backlog leaves gaps, in which other processes get the write lock.
                pause = 0.005 if self._start_deliveries() else POLL_SECONDS
            except Exception as error:
                log.error("jobs_interrupted", exc_info=error)
                pause = _OUTAGE_SECONDS

    def _start_deliveries(self) -> bool:
        """Returns whether more events are waiting."""
        names = self._channels_with_work()
        batches = [
            self._site.db.write(partial(fan_out.take_relayed, channel=self._relays[name]))
            for name in self._relays.keys() & names
        ]
        if outbox.EVENTS in names:
            batches.append(self._site.db.write(partial(fan_out.fan_out, channels=self._listeners)))
            log_notices(self._site, batches[-1])
        if batches:
            names = self._channels_with_work()
        for name in self._channels.keys() & names:
            busy = [courier for channel, courier in self._threads.values() if courier and channel == name]
            if len(busy) < _COURIERS and all(courier.is_slow for courier in busy):
                courier = Courier(self._site.db, self._channels[name], self._leases, self._stopping)
                self._spawn(name, courier.run, courier)
        return any(len(batch) == fan_out.BATCH for batch in batches)

    def _channels_with_work(self) -> list[str]:
        with self._site.db.peek() as tx:
            return outbox.channels_with_work(tx, (outbox.EVENTS, *self._relays, *self._channels), clock.now())

    def _start_tasks(self) -> None:
        with self._site.db.peek() as tx:
            times = schedule.times(tx)
        running = {name for name, courier in self._threads.values() if courier is None}
        for task in self._tasks:
            if (
                task.name not in running
                and times.get(task.name, 0) <= clock.now()
                and task.needed(self._site)
            ):
                self._spawn(task.name, partial(run_if_due, self._site, task, self._leases))

    def _spawn(self, name: str, work: Callable[[], None], courier: Courier | None = None) -> None:
        def run() -> None:
            try:
                work()
            except Exception as error:
                log.error("jobs_interrupted", work=name, exc_info=error)
                self._stopping.wait(_OUTAGE_SECONDS)

        thread = threading.Thread(target=run, name=f"vetka-{name}", daemon=True)
        thread.start()
        self._threads[thread] = name, courier
