"""Subscriptions: which users want mail about which threads."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from sqlalchemy import delete, func, select, update

from vetka.store.sql import Statement, Tx, insertion, one_of, param
from vetka.store.tables.comments import targets
from vetka.store.tables.subscriptions import announced, subscriptions
from vetka.store.upserts import replacing

Mode = Literal["none", "replies", "thread"]


class Subscription(NamedTuple):
    target_id: int
    author_id: int
    mode: Mode
    locale: str


_s = subscriptions.c
_its_author = _s.author_id == param("author_id")
# Links in old mail name the thread by the id that it had before any move.
_thread = select(func.coalesce(targets.c.moved_to, targets.c.id)).where(targets.c.id == param("target_id"))
_this = _its_author & (_s.target_id == _thread.scalar_subquery())
_in_source = _s.target_id == param("source")
_kept = subscriptions.alias("kept")

_FIND = Statement(select(subscriptions).where(_this))
_OF_THREAD = Statement(
    select(subscriptions)
    .where(_s.target_id == param("target_id"), _s.author_id > param("after"))
    .order_by(_s.author_id)
    .limit(param("limit"))
)
_FOLLOWED = Statement(
    select(targets.c.id).where(
        one_of(targets.c.id, "ids"), select(_s.mode).where(_s.target_id == targets.c.id).exists()
    )
)
_PUT = replacing(subscriptions)
_REMOVE = Statement(delete(subscriptions).where(_this))
_REMOVE_ALL = Statement(delete(subscriptions).where(_its_author))
_DROP_DOUBLES = Statement(
    delete(subscriptions).where(
        _in_source,
        _s.author_id.in_(select(_kept.c.author_id).where(_kept.c.target_id == param("destination"))),
    )
)
_MOVE = Statement(update(subscriptions).where(_in_source).values(target_id=param("destination")))
_ANNOUNCED = Statement(select(announced).where(one_of(announced.c.comment_id, "ids")))
_ANNOUNCE = insertion(announced)


def find(tx: Tx, target_id: int, author_id: int) -> Subscription | None:
    row = tx.row(_FIND, target_id=target_id, author_id=author_id)
    return row and Subscription(*row)


def of_thread(tx: Tx, target_id: int, after: int, limit: int) -> list[Subscription]:
    """A page of them, beyond the author `after`."""
    return [Subscription(*row) for row in tx.rows(_OF_THREAD, target_id=target_id, after=after, limit=limit)]


def followed(tx: Tx, target_ids: Collection[int]) -> set[int]:
    """Those of the threads that have a subscriber."""
    return set(tx.column(_FOLLOWED, ids=target_ids))


def put(tx: Tx, subscription: Subscription) -> None:
    tx.run(_PUT, **subscription._asdict())


def remove(tx: Tx, target_id: int, author_id: int) -> None:
    tx.run(_REMOVE, target_id=target_id, author_id=author_id)


def remove_all(tx: Tx, author_id: int) -> int:
    return tx.run(_REMOVE_ALL, author_id=author_id)


def move(tx: Tx, source: int, destination: int) -> None:
    """Follow a merge of threads. Someone who follows both keeps their choice for the destination."""
    tx.run(_DROP_DOUBLES, source=source, destination=destination)
    tx.run(_MOVE, source=source, destination=destination)


def announce(tx: Tx, comment_ids: Collection[str]) -> set[str]:
    """Note these comments as announced, and return those that had not been."""
    fresh = set(comment_ids).difference(tx.column(_ANNOUNCED, ids=comment_ids))
    tx.run_many(_ANNOUNCE, ({"comment_id": comment_id} for comment_id in fresh))
    return fresh
