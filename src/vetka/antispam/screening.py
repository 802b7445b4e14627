"""Deciding what becomes of a submission before it is stored."""

from vetka.antispam.bans import bans_on
from vetka.antispam.built_in import BuiltInFilter
from vetka.antispam.host_filter import FAILED, HostFilter
from vetka.domain.actors import User
from vetka.domain.errors import Unavailable
from vetka.domain.search import fold
from vetka.domain.settings import Settings
from vetka.domain.spam import Candidate, Verdict
from vetka.site import Site
from vetka.store import spam
from vetka.store.sql import Tx
from vetka.telemetry import log


def screen(site: Site, settings: Settings, candidate: Candidate) -> Verdict:
    """Bans and trust are moderators' decisions, so they hold with the filter off too."""
    with site.db.peek() as tx:
        if found := bans_on(site, tx, candidate.actor, candidate.email):
            return Verdict("spam", tuple(f"banned_{ban.kind}" for ban in found))
        verdict = Verdict(trusted=_is_trusted(tx, candidate.actor.user, settings.trust_after_approved))
    if settings.spam_filter_enabled:
        verdict |= _built_in(site, settings, candidate)
        if verdict.outcome != "spam":
            verdict |= site.part(HostFilter).check(candidate)
    return verdict


def text_hash(site: Site, body: str) -> str:
    """The same for texts that differ only in case, spacing or invisible characters."""
    return site.digest("text", " ".join(fold(body).split()))


def _built_in(site: Site, settings: Settings, candidate: Candidate) -> Verdict:
    try:
        with site.db.peek() as tx:
            return site.part(BuiltInFilter).check(tx, settings, candidate)
    except Unavailable:
        raise
    except Exception as error:
        log.error("spam_filter_failed", exc_info=error)
        return FAILED


def _is_trusted(tx: Tx, user: User | None, needed: int) -> bool:
    if user is None or not needed:
        return False
    approved, marked_as_spam = spam.user_record(tx, user.issuer, user.subject)
    return approved >= needed and not marked_as_spam
