"""Finding the threads that have closed by age."""

from sqlalchemy import delete, select

from vetka.store.sql import Statement, Tx, insertion, param, word
from vetka.store.tables.comments import targets
from vetka.store.tables.console import closing

_t = targets.c

_MARK = Statement(select(closing.c.announced_until))
_CLEAR = Statement(delete(closing))
_SET = insertion(closing)
_OPENED = Statement(
    select(_t.id, _t.commentable_type).where(
        _t.opened_at > param("after"),
        _t.opened_at <= param("until"),
        _t.status == word("published"),
        _t.moved_to.is_(None),
        ~_t.closed,
    )
)


def announced_until(tx: Tx) -> int | None:
    until: int | None = tx.value(_MARK)
    return until


def mark_announced(tx: Tx, until: int) -> None:
    tx.run(_CLEAR)
    tx.run(_SET, id=1, announced_until=until)


def opened_between(tx: Tx, after: int, until: int) -> list[tuple[int, str]]:
    """The id and type of each public thread that nobody has closed by hand."""
    return tx.rows(_OPENED, after=after, until=until)
