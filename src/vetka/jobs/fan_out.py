"""Handing events on to channels. Actions store each event once, knowing nothing of the configuration."""

from collections.abc import Sequence

from vetka.domain import clock
from vetka.domain.ids import new_id
from vetka.jobs.channel import Channel
from vetka.store import outbox, roster
from vetka.store.outbox import EVENTS, Job
from vetka.store.sql import Tx

BATCH = 250

GATHER = 2 * clock.SECOND
"""How long a notice waits for others to join it."""
SPACING = 30 * clock.SECOND
"""The least time between two digests to one recipient."""


def fan_out(tx: Tx, channels: Sequence[Channel]) -> list[Job]:
    """Replace a batch of events with the channels' jobs, and return it. One transaction needs no lease."""
    events = _take(tx, EVENTS)
    for channel in channels:
        _offer(tx, channel, events)
    for name in roster.last_seen(tx).keys() - {channel.name for channel in channels}:
        queue(tx, relay_of(name), events)
    return events


def relay_of(channel: str) -> str:
    """The queue in which a worker that lacks a channel leaves events for one that has it."""
    return f"{EVENTS}:{channel}"


def take_relayed(tx: Tx, channel: Channel) -> list[Job]:
    events = _take(tx, relay_of(channel.name))
    _offer(tx, channel, events)
    return events


def _take(tx: Tx, source: str) -> list[Job]:
    events = outbox.due(tx, source, clock.now(), BATCH)
    outbox.remove(tx, events)
    return events


def _offer(tx: Tx, channel: Channel, events: Sequence[Job]) -> None:
    if channel.pick:
        queue(tx, channel.name, list(channel.pick(tx, events)))


def queue(tx: Tx, channel: str, drafts: Sequence[Job]) -> None:
    """Store copies of `drafts` for a channel. Those with a recipient wait for their next digest."""
    now = clock.now()
    jobs = [
        job._replace(id=new_id(at), channel=channel, recipient=job.recipient and f"{channel} {job.recipient}")
        for at, job in enumerate(drafts, now)
    ]
    recipients = {job.recipient for job in jobs if job.recipient}
    latest = outbox.digest_times(tx, recipients) if recipients else {}
    times = {recipient: _next_digest(latest.get(recipient, 0), now) for recipient in recipients}
    outbox.set_digest_times(tx, times)
    outbox.add(tx, ((job, times[job.recipient] if job.recipient else job.created_at) for job in jobs))


def _next_digest(latest: int, now: int) -> int:
    return latest if latest > now else max(now + GATHER, latest + SPACING)
