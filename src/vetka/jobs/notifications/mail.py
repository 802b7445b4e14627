"""Sending mail, for a site that has a mail server."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from vetka.site import Site

if TYPE_CHECKING:
    from vetka.jobs.notifications.smtp import Mailer


def can_mail(site: Site) -> bool:
    return bool(site.config.smtp_url)


def mailer_of(site: Site) -> Mailer:
    from vetka.jobs.notifications.smtp import Mailer  # only sites that send mail pay for smtplib and idna

    return site.part(Mailer)


def send_mail(site: Site, to: str, subject: str, text: str, headers: Mapping[str, str] | None = None) -> None:
    """Send now, or raise `DeliveryError`. It waits on the mail server, so never call it inside a write."""
    mailer_of(site).send(to, subject, text, headers or {})
