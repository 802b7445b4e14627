"""Signing a reader in, on a provider's word or by a mailed code."""

import hashlib
import hmac
import re
import secrets
import unicodedata
from contextlib import suppress
from typing import NamedTuple

from vetka.actions.authors import remember
from vetka.actions.unit import Unit, perform
from vetka.auth import readers
from vetka.auth.api_tokens import digest
from vetka.domain import clock
from vetka.domain.actors import MAX_NAME_LENGTH, Actor, User
from vetka.domain.comments import email_key
from vetka.domain.errors import N_, NAME_TOO_LONG, NOT_AN_ADDRESS, invalid
from vetka.domain.text import clean_name, is_plain_address
from vetka.site import Site
from vetka.store import authors, rates
from vetka.store import readers as sessions

MAIL_ISSUER = "mail"
CODE_LIFETIME = 10 * clock.MINUTE
CODE_DIGITS = 8
GUESSES = 5

_SPENT = N_("This code can no longer be used. Ask for a new one.")


class Challenge(NamedTuple):
    """A code that was sent. Nothing is stored: the browser holds this, and the code is a keyed hash of it."""

    email: str
    nonce: str
    expires_at: int

    def code(self, site: Site) -> str:
        return f"{int(site.digest('sign-in code', *self), 16) % 10**CODE_DIGITS:0{CODE_DIGITS}}"


class NameNeeded(Exception):
    """The code is right and stays good, but a new reader must also give a name."""


def admit(site: Site, user: User) -> str:
    """A token for someone whom a provider has vouched for."""
    return perform(site, lambda unit: _open_session(unit, user))


def count_provider_trip(site: Site, actor: Actor) -> None:
    """Each trip makes us call the provider, so there is a limit on them."""
    perform(site, lambda unit: unit.throttle("provider trip", f"{actor.network}", 30))


def new_challenge(site: Site, actor: Actor, typed: str) -> Challenge:
    """The answer is the same whether or not the address has an account."""
    local, domain = _address_parts(typed)
    # Tags and dots usually lead to the same inbox, so they count against the same limit.
    inbox = f"{unicodedata.normalize('NFKC', local).partition('+')[0].replace('.', '')}@{domain}"

    def issue(unit: Unit) -> Challenge:
        unit.throttle("codes from", f"{actor.network}", 10, clock.HOUR)
        unit.throttle("codes to", inbox, 3, CODE_LIFETIME)
        unit.throttle("codes to, daily", inbox, 20, clock.DAY)
        # One network cannot use up the inbox's day, and so cannot lock its owner out until tomorrow.
        unit.throttle("codes from and to", f"{actor.network} {inbox}", 10, clock.DAY)
        return Challenge(f"{local}@{domain}", secrets.token_urlsafe(16), unit.now + CODE_LIFETIME)

    return perform(site, issue)


def _address_parts(typed: str) -> tuple[str, str]:
    """The domain in one spelling. Mail reaches it by many, and each would have its own limits."""
    import idna  # a site that sends mail has it already, and others need none

    if is_plain_address(email := email_key(typed)):
        local, _, domain = email.rpartition("@")
        with suppress(UnicodeError):
            return local, idna.decode(idna.encode(domain, uts46=True))
    raise invalid("email", NOT_AN_ADDRESS)


def redeem(site: Site, challenge: Challenge, typed_code: str, typed_name: str) -> str:
    """A token for the right code, once. A blank name keeps the one that the reader has."""
    code = re.sub(r"[^0-9]", "", typed_code)
    name = clean_name(typed_name[: 10 * MAX_NAME_LENGTH])
    if len(name) > MAX_NAME_LENGTH:
        raise invalid("name", NAME_TOO_LONG)
    # Audit entries and bans name a user by subject, and must not hold the address.
    subject = hashlib.sha256(challenge.email.encode()).hexdigest()[:32]

    def use_up(unit: Unit, purpose: str, limit: int) -> None:
        if rates.take(unit.tx, site.digest(purpose, challenge.nonce), limit, CODE_LIFETIME, unit.now):
            raise invalid("challenge", _SPENT)

    def check(unit: Unit) -> str | None:
        if unit.now >= challenge.expires_at:
            raise invalid("challenge", _SPENT)
        use_up(unit, "code guesses", GUESSES)
        if not hmac.compare_digest(code, challenge.code(site)):
            return None  # raising would undo the count
        use_up(unit, "code uses", 1)
        known = authors.find(unit.tx, MAIL_ISSUER, subject)
        shown = name or (known and known.name)
        if not shown:
            raise NameNeeded
        return _open_session(unit, User(subject, shown, challenge.email, True, MAIL_ISSUER, unit.now))

    if token := perform(site, check):
        return token
    raise invalid("code", N_("This is not the code that we sent. Check it and try again."))


def _open_session(unit: Unit, user: User) -> str:
    token = readers.PREFIX + secrets.token_urlsafe(32)
    sessions.add_session(unit.tx, digest(token), remember(unit, user).id, unit.now, readers.LIFETIME)
    return token
