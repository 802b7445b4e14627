"""The spam filter's background work."""

from collections.abc import Iterator, Sequence

from vetka.actions.bans import expire_bans_and_networks
from vetka.actions.spam_akismet import check_with_akismet
from vetka.actions.spam_training import is_training_due, keep_trained
from vetka.antispam.akismet import AkismetError
from vetka.antispam.akismet_job import CHANNEL
from vetka.domain.clock import HOUR, SECOND
from vetka.jobs.channel import Channel, DeliveryError
from vetka.jobs.schedule import Task
from vetka.site import Site
from vetka.store.outbox import Job

TASKS = (
    Task("train-spam-filter", SECOND, keep_trained, needed=is_training_due),
    Task("expire-bans", HOUR, expire_bans_and_networks),
)


def channels(site: Site) -> Iterator[Channel]:
    def deliver(jobs: Sequence[Job]) -> None:
        try:
            for job in jobs:
                check_with_akismet(site, job.payload)
        except AkismetError as error:
            raise DeliveryError(str(error)) from None

    if site.config.akismet_key:
        yield Channel(CHANNEL, deliver)
