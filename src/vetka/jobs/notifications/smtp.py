"""Composing one plain-text mail, and handing it to the mail server."""

import smtplib
import ssl
from collections.abc import Mapping
from contextlib import closing, suppress
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from urllib.parse import unquote, urlsplit

import idna

from vetka.domain.errors import SetupError
from vetka.domain.text import is_plain_address
from vetka.jobs.channel import DeliveryError
from vetka.site import Site

TIMEOUT_SECONDS = 15

_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
# Refolding would turn a long List-Unsubscribe address into encoded words, which no mail client follows.
_POLICY = policy.SMTP.clone(refold_source="none", cte_type="7bit")


class Mailer:
    def __init__(self, site: Site) -> None:
        try:
            self._url = urlsplit(site.config.smtp_url or "")
            self._port = self._url.port or _PORTS[self._url.scheme]
            self._host = self._url.hostname or ""
            if self._url.scheme not in _PORTS or not self._host:
                raise ValueError("no server")
        except KeyError, ValueError:
            raise SetupError(
                "VETKA_SMTP_URL must look like smtp+starttls://user:password@host:587 (or smtp://, smtps://),"
                " with the user and password percent-encoded"
            ) from None
        self._login = unquote(self._url.username or ""), unquote(self._url.password or "")
        if not all(map(str.isascii, self._login)):  # all that smtplib can send
            raise SetupError("VETKA_SMTP_URL must have a user and password in ASCII")
        name, address = parseaddr(site.config.mail_from or "")
        try:
            self.sender = _mailbox(address, name)
        except ValueError:
            raise SetupError(
                "VETKA_MAIL_FROM must be the sender's address, as in Comments <comments@example.org>"
            ) from None

    def send(self, to: str, subject: str, text: str, headers: Mapping[str, str]) -> None:
        message = self._compose(to, subject, text, headers)
        # A server's own words are left out of errors, since they often quote the address.
        try:
            with closing(self._connect()) as server:
                self._introduce(server)
                server.send_message(message)
                with suppress(OSError):  # the mail is accepted, and must not be sent again
                    server.quit()
        except smtplib.SMTPRecipientsRefused as error:
            ((code, _),) = error.recipients.values()
            refusal = f"The mail server refused the recipient ({code})"
            raise DeliveryError(refusal, permanent=code >= 500) from error
        except smtplib.SMTPAuthenticationError as error:
            raise DeliveryError(
                f"The mail server refused the user or password ({error.smtp_code})"
            ) from error
        except smtplib.SMTPResponseException as error:
            raise DeliveryError(f"The mail server refused the message ({error.smtp_code})") from error
        except smtplib.SMTPNotSupportedError as error:
            raise DeliveryError(f"The mail server lacks a feature: {error}") from None
        except OSError as error:
            raise DeliveryError(f"The mail server did not answer ({type(error).__name__})") from error

    def _compose(self, to: str, subject: str, text: str, headers: Mapping[str, str]) -> EmailMessage:
        message = EmailMessage(_POLICY)
        try:
            message["To"] = _mailbox(to)
        except ValueError:
            raise DeliveryError("The recipient is not a plain address", permanent=True) from None
        message["From"] = self.sender
        # The library would decode `=?...?=`, and with it a line break that was hidden there.
        message["Subject"] = " ".join(subject.split()).replace("=?", "= ?")
        message["Date"] = formatdate(usegmt=True)
        message["Auto-Submitted"] = "auto-generated"
        for name, value in {"Message-ID": make_msgid(domain=self.sender.domain), **headers}.items():
            message.set_raw(name, value)
        message.set_content(text)
        return message

    def _connect(self) -> smtplib.SMTP:
        where = self._host, self._port, self.sender.domain
        if self._url.scheme == "smtps":
            return smtplib.SMTP_SSL(*where, timeout=TIMEOUT_SECONDS, context=ssl.create_default_context())
        return smtplib.SMTP(*where, timeout=TIMEOUT_SECONDS)

    def _introduce(self, server: smtplib.SMTP) -> None:
        if self._url.scheme == "smtp+starttls":
            server.starttls(context=ssl.create_default_context())
        if self._url.username:
            server.login(*self._login)


def _mailbox(address: str, name: str = "") -> Address:
    local, _, domain = address.rpartition("@")
    # A sender such as vetka@localhost has no dot in its domain.
    if not is_plain_address(f"{local}@example.org"):
        raise ValueError("not a plain address")
    return Address(name, local, idna.encode(domain, uts46=True).decode())
