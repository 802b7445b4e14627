"""The outbox's metrics that are read from the database at each scrape."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric

from vetka.domain import clock
from vetka.domain.actors import Actor
from vetka.jobs.registry import channels_of
from vetka.reading.deliveries import read_backlogs
from vetka.site import Site
from vetka.store.dead_letters import Backlog
from vetka.store.outbox import EVENTS


def outbox_gauges(site: Site, actor: Actor) -> Iterator[Metric]:
    names = (EVENTS, *(channel.name for channel in site.part(channels_of)))
    backlogs = {name: Backlog(name, 0, 0, None) for name in names}
    backlogs |= {backlog.channel: backlog for backlog in read_backlogs(site, actor)}
    now = clock.now()
    lag = GaugeMetricFamily("vetka_outbox_lag_seconds", "The oldest waiting job's age.", labels=["channel"])
    waiting = GaugeMetricFamily("vetka_outbox_waiting", "Jobs awaiting delivery.", labels=["channel"])
    dead = GaugeMetricFamily("vetka_outbox_dead_letters", "Jobs that were given up.", labels=["channel"])
    for name, backlog in backlogs.items():
        lag.add_metric([name], (now - (backlog.oldest_waiting_at or now)) / clock.SECOND)
        waiting.add_metric([name], backlog.waiting)
        dead.add_metric([name], backlog.dead)
    yield from (lag, waiting, dead)
