"""What has been kept long enough, and the record of the last purge."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import delete, null, select, tuple_, update

from vetka.domain.cursors import Position
from vetka.domain.ids import new_id
from vetka.store.sql import Statement, Tx, insertion, one_of, param, word
from vetka.store.tables.comments import comments, reports
from vetka.store.tables.purges import last_purge
from vetka.store.tables.votes import votes


class LastPurge(NamedTuple):
    started_at: int
    finished_at: int
    anonymised: int


_c, _r, _v = comments.c, reports.c, votes.c
_UNPURGED = Statement(
    select(_c.created_at, _c.id)
    .where(_c.status == word("rejected"), _c.anonymised_at.is_(None) | (_c.body != word("")))
    .where(tuple_(_c.created_at, _c.id) > tuple_(param("created_at"), param("id")))
    .where(_c.created_at <= param("until"))
    .order_by(_c.created_at, _c.id)
    .limit(param("limit"))
)
_GUEST_REPORTS = Statement(
    select(_r.id).where(
        _r.reporter_author_id.is_(None), _r.reporter.is_not(None), _r.created_at < param("before")
    )
)
_UNLINK_REPORTS = Statement(update(reports).where(one_of(_r.id, "ids")).values(reporter=null()))
# A vote needs a voter, so it gets a random id. Unlike a hash, that has dashes.
_GUEST_VOTES = Statement(
    select(_v.comment_id, _v.voter).where(
        _v.author_id.is_(None), _v.voter.not_like("%-%"), _v.created_at < param("before")
    )
)
_UNLINK_VOTE = Statement(
    update(votes)
    .where(_v.comment_id == param("comment"), _v.voter == param("old"))
    .values(voter=param("new"))
)
_LAST = Statement(select(last_purge))
_DROP = Statement(delete(last_purge))
_ADD = insertion(last_purge)


def unpurged(tx: Tx, after: Position, until: int, limit: int) -> list[Position]:
    """Oldest first, of those that were written by `until`."""
    rows = tx.rows(_UNPURGED, created_at=after.created_at, id=after.id, until=until, limit=limit)
    return [Position(*row) for row in rows]


def guest_reports(tx: Tx, before: int) -> Iterator[str]:
    """The ids of old reports that still hold a hash of a network address."""
    return (report_id for (report_id,) in tx.stream(_GUEST_REPORTS, before=before))


def unlink_reports(tx: Tx, ids: Collection[str]) -> None:
    tx.run(_UNLINK_REPORTS, ids=ids)


def guest_votes(tx: Tx, before: int) -> Iterator[tuple[str, str]]:
    """The comments and voters of old votes that still hold a hash of a network address."""
    return tx.stream(_GUEST_VOTES, before=before)


def unlink_votes(tx: Tx, cast: Iterable[tuple[str, str]]) -> None:
    tx.run_many(_UNLINK_VOTE, ({"comment": comment, "old": old, "new": new_id(0)} for comment, old in cast))


def last(tx: Tx) -> LastPurge | None:
    row = tx.row(_LAST)
    return row and LastPurge(*row)


def record(tx: Tx, purge: LastPurge) -> None:
    tx.run(_DROP)
    tx.run(_ADD, **purge._asdict())
