"""The other things that staff look up."""

import base64
from functools import partial

from vetka.domain.actors import HOST, Actor, Permission
from vetka.domain.errors import N_, Code, Refusal
from vetka.domain.settings import SettingsBook
from vetka.domain.targets import Target, TargetKey
from vetka.reading.paging import Listing, keyset_page
from vetka.site import Site
from vetka.store import audit, authors, reports, targets, tokens


def list_reports(
    site: Site, actor: Actor, status: reports.ReportStatus | None, cursor: str | None, limit: int
) -> Listing[reports.Report]:
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        return keyset_page("reports", cursor, limit, partial(reports.page, tx, status))


def list_audit(site: Site, actor: Actor, cursor: str | None, limit: int) -> Listing[audit.Entry]:
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        return keyset_page("audit", cursor, limit, partial(audit.page, tx))


def list_targets(site: Site, actor: Actor, prefix: str, cursor: str | None, limit: int) -> Listing[Target]:
    """The targets whose `TYPE:ID` starts with `prefix`, by name."""
    actor.require(Permission.VIEW)
    try:
        after = base64.b64decode(cursor or "", altchars=b"-_", validate=True).decode()
        if "\0" in after:
            raise ValueError("no name holds a NUL")
    except ValueError:
        raise Refusal(Code.CURSOR_INVALID) from None
    with site.db.read() as tx:
        rows = targets.page(tx, prefix, after, limit + 1)
    if len(rows) <= limit:
        return Listing(rows, None)
    return Listing(rows[:limit], base64.urlsafe_b64encode(str(rows[limit - 1].key).encode()).decode())


def get_target(site: Site, actor: Actor, key: TargetKey) -> Target:
    actor.require(Permission.VIEW)
    with site.db.peek() as tx:
        if target := targets.find(tx, key):
            return target
    raise Refusal(Code.TARGET_NOT_FOUND)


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
