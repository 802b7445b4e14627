"""Tasks that clear away what has served its time."""

from collections.abc import Collection
from functools import partial

from vetka.actions.deliveries import in_batches
from vetka.actions.submit import IDEMPOTENCY_WINDOW
from vetka.domain import clock
from vetka.jobs.fan_out import SPACING, relay_of
from vetka.site import Site
from vetka.store import dead_letters, outbox, rates, receipts, roster

DEAD_LETTER_LIFE = 14 * clock.DAY


def prune(site: Site) -> None:
    now = clock.now()
    site.db.write(lambda tx: receipts.prune(tx, now - IDEMPOTENCY_WINDOW))
    site.db.write(lambda tx: rates.prune(tx, now))
    site.db.write(lambda tx: outbox.prune_digest_times(tx, now - SPACING))
    in_batches(site, lambda tx: dead_letters.discard_some(tx, now - DEAD_LETTER_LIFE))


def bury_orphans(site: Site, channels: Collection[str]) -> None:
    """Jobs for a channel that is no longer configured would otherwise count as lag for ever."""
    with site.db.peek() as tx:
        known = {*channels, *roster.last_seen(tx)}
        queues = {backlog.channel for backlog in dead_letters.backlogs(tx)}
    strange = queues - {outbox.EVENTS, *known, *map(relay_of, known)}
    before, error = clock.now() - clock.DAY, "No worker has this channel"
    for channel in strange:
        in_batches(site, partial(dead_letters.bury_some, channel=channel, before=before, error=error))
