"""Which channels the workers have between them, so that a worker loses no event of one that it lacks.

Workers differ during a rolling change of configuration, and when `vetka serve` shares a database with a
Python host that has hooks. Each worker confirms its channels in the database. Events for a channel that
only others have wait in a relay queue, from which those others pick.
"""

from collections.abc import Collection
from functools import partial

from vetka.actions.deliveries import in_batches
from vetka.domain import clock
from vetka.jobs.fan_out import relay_of
from vetka.site import Site
from vetka.store import dead_letters, outbox, roster
from vetka.store.sql import Tx
from vetka.telemetry import log

CONFIRMATION = 5 * clock.MINUTE
PATIENCE = 30 * clock.MINUTE
"""How long a channel may go unconfirmed before it counts as removed."""

_GONE = (
    "No process that runs jobs has had this channel for half an hour, so it gets no more events. "
    "That is right if you removed or renamed it."
)


def keep_up(site: Site, ours: Collection[str]) -> None:
    """Confirm our channels, and strike off those that nobody has. It mostly only reads."""
    now = clock.now()
    with site.db.peek() as tx:
        seen = roster.last_seen(tx)
    if any(seen.get(name, 0) + CONFIRMATION < now for name in ours):
        site.db.write(lambda tx: roster.confirm(tx, ours, now))
    for name, seen_at in seen.items():
        if name not in ours and seen_at + PATIENCE < now:
            dropped = in_batches(site, partial(_strike_off, channel=name, seen_at=seen_at))
            log.warning("channel_gone", channel=name, events_dropped=dropped, hint=_GONE)


def _strike_off(tx: Tx, channel: str, seen_at: int) -> int:
    if roster.last_seen(tx).get(channel) != seen_at:
        return 0
    count = outbox.remove(tx, outbox.due(tx, relay_of(channel), clock.now(), dead_letters.BATCH))
    if count < dead_letters.BATCH:
        roster.remove(tx, channel)
    return count
