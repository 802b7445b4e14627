"""The size of each queue, by the day on which its comments were written.

Counting a million rows takes too long for a page, so `store.comments` keeps these in step as it writes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import BigInteger, cast, delete, func, insert, literal_column, select

from vetka.domain.clock import DAY
from vetka.domain.comments import Comment
from vetka.store.sql import Statement, Tx, param, params, upsert, word
from vetka.store.tables.comments import comments
from vetka.store.tables.console import tallies


class Tally(NamedTuple):
    pending: int = 0
    approved: int = 0
    rejected: int = 0
    """Without spam."""
    spam: int = 0
    deleted: int = 0


_t, _c = tallies.c, comments.c
_QUEUES = [_t[name] for name in Tally._fields]

_ADD = Statement(
    lambda kind: (
        upsert(kind, tallies)
        .values(params("day", *Tally._fields))
        .on_conflict_do_update(index_elements=["day"], set_={q.name: q + param(q.name) for q in _QUEUES})
    )
)
_TOTAL = Statement(select(*(cast(func.coalesce(func.sum(queue), 0), BigInteger) for queue in _QUEUES)))
_SINCE = Statement(select(tallies).where(_t.day >= param("day")))
_STORED = Statement(select(tallies))
_CLEAR = Statement(delete(tallies))

_day = _c.created_at.op("/")(literal_column(str(DAY)))
_rejected = _c.status == word("rejected")
_members = {name: _c.status == word(name) for name in Tally._fields}
_members |= {"rejected": _rejected & ~_c.is_spam, "spam": _rejected & _c.is_spam}
_counting = select(_day, *(func.count().filter(member) for member in _members.values())).group_by(_day)
_COUNT = Statement(_counting)
_REFILL = Statement(insert(tallies).from_select(["day", *Tally._fields], _counting))


def queue_of(comment: Comment) -> str:
    return "spam" if comment.is_spam and comment.status == "rejected" else comment.status


def shift(tx: Tx, *, gone: Iterable[Comment] = (), come: Iterable[Comment] = ()) -> None:
    """Count comments out as they were, and in as they are."""
    days: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for step, rows in ((-1, gone), (1, come)):
        for comment in rows:
            days[comment.created_at // DAY][queue_of(comment)] += step
    changed = {day: Tally(**gains) for day, gains in days.items() if any(gains.values())}
    tx.run_many(_ADD, ({"day": day, **gains._asdict()} for day, gains in changed.items()))


def total(tx: Tx) -> Tally:
    return Tally(*tx.row(_TOTAL))


def since(tx: Tx, first_day: int) -> dict[int, Tally]:
    return {day: Tally(*counts) for day, *counts in tx.rows(_SINCE, day=first_day)}


def wrong_days(tx: Tx) -> int:
    """On how many days the tallies differ from the comments themselves."""
    stored, counted = ({tuple(row) for row in tx.rows(query) if any(row[1:])} for query in (_STORED, _COUNT))
    return len({row[0] for row in stored ^ counted})


def recount(tx: Tx) -> None:
    tx.run(_CLEAR)
    tx.run(_REFILL)
