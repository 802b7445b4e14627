"""Rejected comments that still hold a text or an author, and the record of the last purge."""

from typing import NamedTuple

from sqlalchemy import delete, select, tuple_

from vetka.domain.cursors import Position
from vetka.store.sql import Statement, Tx, insertion, param, word
from vetka.store.tables.comments import comments
from vetka.store.tables.purges import last_purge


class LastPurge(NamedTuple):
    started_at: int
    finished_at: int
    anonymised: int


_c = comments.c
_UNPURGED = Statement(
    select(_c.created_at, _c.id)
    .where(_c.status == word("rejected"), _c.anonymised_at.is_(None) | (_c.body != word("")))
    .where(tuple_(_c.created_at, _c.id) > tuple_(param("created_at"), param("id")))
    .where(_c.created_at <= param("until"))
    .order_by(_c.created_at, _c.id)
    .limit(param("limit"))
)
_LAST = Statement(select(last_purge))
_DROP = Statement(delete(last_purge))
_ADD = insertion(last_purge)


def unpurged(tx: Tx, after: Position, until: int, limit: int) -> list[Position]:
    """Oldest first, of those that were written by `until`."""
    rows = tx.rows(_UNPURGED, created_at=after.created_at, id=after.id, until=until, limit=limit)
    return [Position(*row) for row in rows]


def last(tx: Tx) -> LastPurge | None:
    row = tx.row(_LAST)
    return row and LastPurge(*row)


def record(tx: Tx, purge: LastPurge) -> None:
    tx.run(_DROP)
    tx.run(_ADD, **purge._asdict())
