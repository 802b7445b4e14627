"""Everything that runs in the background, in one place."""

from collections import Counter
from functools import partial

from vetka.actions import closing, review, settings
from vetka.actions.privacy import purge
from vetka.domain.clock import DAY, HOUR, MINUTE
from vetka.domain.errors import SetupError
from vetka.jobs import antispam, subscribers, upkeep, webhooks
from vetka.jobs.channel import Channel
from vetka.jobs.notifications import notices, reader_mail
from vetka.jobs.schedule import Task
from vetka.site import Site
from vetka.store import migrations, wal

_SOURCES = (
    webhooks.channels,
    subscribers.channels,
    notices.channels,
    reader_mail.channels,
    antispam.channels,
)


def channels_of(site: Site) -> list[Channel]:
    """The channels that are configured, or a `SetupError` that says which is set up wrongly."""
    channels = [channel for source in _SOURCES for channel in source(site)]
    channels.append(Channel(settings.CHANNEL, partial(settings.announce_rest, site)))
    for name, count in Counter(channel.name for channel in channels).items():
        if count > 1:
            raise SetupError(f"Two notification channels have the name {name}")
    return channels


def _bury_orphans(site: Site) -> None:
    upkeep.bury_orphans(site, [channel.name for channel in site.part(channels_of)])


TASKS = (
    *antispam.TASKS,
    Task("purge-spam", DAY, purge.purge),
    Task("announce-closed", MINUTE, closing.announce_closed_threads, needed=closing.closes_by_age),
    Task("prune-undo", HOUR, review.prune_undo),
    Task("prune", HOUR, upkeep.prune),
    Task("bury-orphans", 6 * HOUR, _bury_orphans),
    Task("drop-copies", HOUR, lambda site: migrations.drop_copies(site.db)),
    Task("checkpoint", MINUTE, lambda site: wal.truncate(site.db), needed=lambda site: wal.is_large(site.db)),
)
