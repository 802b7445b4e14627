"""Whole comment rows. Repairs aside, only `actions.tree` saves them, which keeps what is derived in step."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache

from sqlalchemy import func, select, tuple_, update

from vetka.domain.comments import Change, Comment
from vetka.domain.cursors import Position
from vetka.store import tallies
from vetka.store.sql import BULK_ROWS, Statement, Tx, insertion, one_of, param, params, word
from vetka.store.tables.comments import comments

_c = comments.c
COLUMNS = [_c[name] for name in Comment._fields]

_GET = Statement(select(*COLUMNS).where(_c.id == param("id")))
_BY_IDS = Statement(select(*COLUMNS).where(one_of(_c.id, "ids")))
_LAST_SEQ = Statement(select(func.coalesce(func.max(_c.seq), 0)))
_INSERT = insertion(comments)
_OWN = {
    owner: Statement(
        select(*COLUMNS)
        .where(
            _c[owner] == param("owner"),
            _c.target_id == param("target_id"),
            _c.status != word("deleted"),
            # The sum keeps planners on the owner's index, and off the whole thread's.
            tuple_(_c.created_at + 0, _c.id) < tuple_(param("created_at"), param("id")),
        )
        .order_by((_c.created_at + 0).desc(), _c.id.desc())
        .limit(param("limit"))
    )
    for owner in ("author_id", "guest_id")
}


def get(tx: Tx, comment_id: str) -> Comment | None:
    row = tx.row(_GET, id=comment_id)
    return row and Comment._make(row)


def by_ids(tx: Tx, ids: Collection[str]) -> list[Comment]:
    return list(map(Comment._make, tx.rows(_BY_IDS, ids=ids)))


def own(tx: Tx, target_id: int, owner: int | str, before: Position, limit: int) -> list[Comment]:
    """One author's (by number) or guest's (by id) comments in a thread, newest first."""
    statement = _OWN["author_id" if isinstance(owner, int) else "guest_id"]
    rows = tx.rows(statement, target_id=target_id, owner=owner, limit=limit, **before._asdict())
    return list(map(Comment._make, rows))


def next_seq(tx: Tx) -> int:
    """Safe to count on from, since there is one writer at a time."""
    return int(tx.value(_LAST_SEQ)) + 1


def insert(tx: Tx, rows: Iterable[Comment]) -> None:
    """Parents come first. While one is missing, SQLite scans the table for each further row's replies."""
    rows = list(rows)
    if len(rows) >= BULK_ROWS:
        tx.insert_many(comments, Comment._fields, rows)
    else:
        tx.run_many(_INSERT, (comment._asdict() for comment in rows))
    tallies.shift(tx, come=rows)


def save(tx: Tx, changes: Sequence[Change]) -> None:
    """Insert the new rows, and write only the columns that changed, so that other indexes are spared."""
    insert(tx, [new for old, new in changes if old is None])
    changed = [(old, new) for old, new in changes if old is not None and old != new]
    by_columns: dict[tuple[str, ...], list[Comment]] = {}
    for old, new in changed:
        names = tuple(name for name, a, b in zip(Comment._fields, old, new, strict=True) if a != b)
        by_columns.setdefault(names, []).append(new)
    for names, rows in by_columns.items():
        tx.run_many(_updating(names), (comment._asdict() for comment in rows))
    tallies.shift(tx, gone=(old for old, _ in changed), come=(new for _, new in changed))


@cache
def _updating(names: tuple[str, ...]) -> Statement:
    return Statement(update(comments).where(_c.seq == param("seq")).values(params(*names)))
