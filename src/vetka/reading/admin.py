"""Staff's plain look-ups: reports, bans, the audit log, authors, settings, tokens and retention."""

from functools import partial

from vetka.domain import clock
from vetka.domain.actors import HOST, Actor, Permission
from vetka.domain.errors import N_, Code, Refusal
from vetka.domain.settings import SettingsBook
from vetka.reading.paging import Listing, keyset_page
from vetka.site import Site
from vetka.store import audit, authors, bans, reports, retention, tokens


def list_reports(
    site: Site, actor: Actor, status: reports.ReportStatus | None, cursor: str | None, limit: int
) -> Listing[reports.Report]:
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        return keyset_page("reports", cursor, limit, partial(reports.page, tx, status))


def list_bans(site: Site, actor: Actor, cursor: str | None, limit: int) -> Listing[bans.Ban]:
    """Those in force, newest first."""
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        return keyset_page("bans", cursor, limit, partial(bans.page, tx, clock.now()))


def list_audit(site: Site, actor: Actor, cursor: str | None, limit: int) -> Listing[audit.Entry]:
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        return keyset_page("audit", cursor, limit, partial(audit.page, tx))


def get_author(site: Site, actor: Actor, user_id: str) -> authors.Author:
    actor.require(Permission.VIEW)
    with site.db.peek() as tx:
        if author := authors.find(tx, HOST, user_id):
            return author
    raise Refusal(Code.NOT_FOUND, N_("There is no such author."))


def read_settings(site: Site, actor: Actor) -> SettingsBook:
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        return site.settings_book(tx)


def list_tokens(site: Site, actor: Actor) -> list[tokens.Token]:
    actor.require(Permission.MANAGE)
    with site.db.peek() as tx:
        return tokens.every(tx)


def last_purge(site: Site, actor: Actor) -> retention.LastPurge:
    """What retention last did. All zeros before its first run."""
    actor.require(Permission.METRICS)
    with site.db.peek() as tx:
        return retention.last(tx) or retention.LastPurge(0, 0, 0)
