"""Moderators' chats, and whatever else Apprise can reach."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from vetka.domain.errors import SetupError
from vetka.domain.notices import Notice
from vetka.jobs.channel import DeliveryError
from vetka.jobs.notifications import wording
from vetka.site import Site

if TYPE_CHECKING:
    from apprise import NotifyBase

TIMEOUT_SECONDS = 20

_EXCERPT = 300
_SHOWN = 5


def services(site: Site) -> Iterator[Service]:
    if not site.config.notify_urls:
        return
    import logging

    import apprise  # only sites that use it pay for it
    from apprise.utils.parse import parse_urls

    # Its own log lines quote payloads and answers.
    logging.getLogger(apprise.LOGGER_NAME).propagate = False
    asset = apprise.AppriseAsset(app_id="Vetka", app_desc="Vetka")
    urls = parse_urls(site.config.notify_urls)  # type: ignore[no-untyped-call]
    for number, url in enumerate(urls or [""], 1):
        if (plugin := apprise.Apprise.instantiate(url, asset)) is None:
            raise SetupError(f"VETKA_NOTIFY_URLS: Apprise does not understand URL number {number}")
        yield Service(site, url, plugin)


class Service:
    """One Apprise URL, as a `NotificationChannel`."""

    def __init__(self, site: Site, url: str, plugin: NotifyBase) -> None:
        self._site = site
        self._plugin = plugin
        # The hash tells two URLs of one service apart, and gives away no token.
        self.name = f"apprise:{url.partition(':')[0]}:{site.digest('apprise', url)[:6]}"

    def send(self, notices: Sequence[Notice]) -> None:
        from apprise import Apprise, NotifyFormat

        title, body = wording.for_staff(self._site, notices, shown=_SHOWN, excerpt=_EXCERPT)
        # Declared as text, it is escaped for each service that reads markup.
        result = Apprise(self._plugin).notify(
            body, title, body_format=NotifyFormat.TEXT, timeout=TIMEOUT_SECONDS
        )
        if not result:
            said = "; ".join(entry.message for entry in result.logs())
            raise DeliveryError(f"{self._plugin.service_name} did not take the message") from Exception(said)
