"""What a portable export carries, table by table, and how its rows go back in.

Every table is in either `CARRIED` or `LEFT_BEHIND`. A test holds that, so a new one cannot be overlooked.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Column, Table, func, select, update

from vetka.store.authors import has_forgotten
from vetka.store.sql import Statement, Tx, one_of, param, params, upsert
from vetka.store.tables import whole_schema
from vetka.store.tables.comments import comments, targets
from vetka.store.tables.site import audit, site
from vetka.store.tables.votes import votes

Record = dict[str, Any]


class Carried(NamedTuple):
    table: Table
    columns: tuple[Column[Any], ...]
    is_configuration: bool
    """It goes only into a new database. Elsewhere it could bring back what has since been removed."""

    @property
    def name(self) -> str:
        return str(self.table.name)

    @property
    def names(self) -> list[str]:
        return [str(column.name) for column in self.columns]


def _carried(name: str, *, without: str = "", configuration: bool = False) -> Carried:
    table = whole_schema().tables[name]
    return Carried(table, tuple(c for c in table.c if c.name not in without.split()), configuration)


CARRIED = {
    carried.name: carried
    for carried in (
        # A row comes after those that it refers to. What is left out of it is derived again.
        _carried("site", without="id version settings_version", configuration=True),
        _carried("settings", configuration=True),
        _carried("api_tokens", configuration=True),
        _carried("accounts", configuration=True),
        _carried("listed_words", configuration=True),
        _carried("bans", configuration=True),
        _carried("targets", without="name total version"),
        _carried("authors"),
        _carried("comments", without="seq root_id depth path in_tree reply_count rank"),
        _carried("reports"),
        _carried("votes"),
        _carried("subscriptions", configuration=True),
        _carried("announced"),
        _carried("spam_examples"),
        _carried("import_threads"),
        _carried("import_links"),
        _carried("audit", without="seq", configuration=True),
        # Last, so that only those who were forgotten at the destination are kept out of it.
        _carried("forgotten"),
    )
}

LEFT_BEHIND = {
    "tallies": "derived from comments",
    "spam_model": "trained again from its examples",
    "spam_marks": "tells running workers of changes",
    "live_changes": "feeds open streams",
    "outbox": "the old server's to deliver",
    "digests": "paces the old server's mail",
    "schedule": "the old server's clock",
    "closing": "marks what the old server has announced",
    "last_purge": "a metric of the old server",
    "sessions": "staff sign in again",
    "reader_sessions": "readers sign in again",
    "undo": "expires within a day",
    "receipts": "expire within a day",
    "rate_hits": "expire within their window",
}

_ORDER = {
    "targets": (targets.c.moved_to.is_not(None), targets.c.id),
    "comments": (comments.c.target_id, comments.c.path),
}

_COMMENTS = Statement(select(func.count()).select_from(comments))
_SET_SECRET = Statement(update(site).values(secret_key=param("secret_key")))
_SEQS = Statement(select(comments.c.id, comments.c.seq).where(one_of(comments.c.id, "ids")))
_VOTES = Statement(
    select(votes.c.comment_id, func.count())
    .where(one_of(votes.c.comment_id, "ids"))
    .group_by(votes.c.comment_id)
)
_AUDITED = Statement(select(audit.c.id).where(one_of(audit.c.created_at, "times")))
_LAST_ENTRY = Statement(
    select(audit.c.action, audit.c.detail)
    .where(audit.c.subject == param("subject"))
    .order_by(audit.c.seq.desc())
    .limit(1)
)


def rows(tx: Tx, carried: Carried) -> Iterator[Sequence[Any]]:
    """Threads come whole and depth first, and aliases after the targets that they stand for."""
    order = _ORDER.get(carried.name, tuple(carried.table.primary_key))
    return tx.stream(select(*carried.columns).order_by(*order))


def count_comments(tx: Tx) -> int:
    return int(tx.value(_COMMENTS))


def is_unused(tx: Tx) -> bool:
    """Whether nothing stored depends on this database's own secret key."""
    return not count_comments(tx) and not has_forgotten(tx)


def set_secret(tx: Tx, secret_key: str) -> None:
    tx.run(_SET_SECRET, secret_key=secret_key)


def seqs(tx: Tx, comment_ids: Collection[str]) -> dict[str, int]:
    return dict(tx.rows(_SEQS, ids=comment_ids))


def vote_counts(tx: Tx, comment_ids: Collection[str]) -> dict[str, int]:
    return dict(tx.rows(_VOTES, ids=comment_ids))


def last_entry(tx: Tx, subject: str) -> tuple[str, Record] | None:
    """The action and the detail of the audit log's last entry on a subject."""
    row = tx.row(_LAST_ENTRY, subject=subject)
    return row and (row[0], orjson.loads(row[1]))


def add_missing(tx: Tx, carried: Carried, records: list[Record]) -> None:
    """A row that is already there stays as it is."""
    if carried.table is audit:  # it has no unique key to conflict on
        known = set(tx.column(_AUDITED, times=[record["created_at"] for record in records]))
        records = [record for record in records if record["id"] not in known]
    tx.run_many(_adding(carried.name), records)


@cache
def _adding(name: str) -> Statement:
    carried = CARRIED[name]
    return Statement(
        lambda kind: (
            upsert(kind, carried.table).inline().values(params(*carried.names)).on_conflict_do_nothing()
        )
    )
