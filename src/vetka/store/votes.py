"""Who has voted for what."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import delete, func, select

from vetka.store.sql import Statement, Tx, insertion, one_of, param
from vetka.store.tables.comments import comments
from vetka.store.tables.votes import votes


class Vote(NamedTuple):
    comment_id: str
    voter: str
    created_at: int


_v = votes.c
_THE_VOTE = (_v.comment_id == param("comment_id")) & (_v.voter == param("voter"))

_ADD = insertion(votes)
_EXISTS = Statement(select(_v.created_at).where(_THE_VOTE))
_REMOVE = Statement(delete(votes).where(_THE_VOTE))
_CAST = Statement(select(_v.comment_id).where(one_of(_v.comment_id, "ids"), one_of(_v.voter, "voters")))
_OF_AUTHOR = Statement(
    select(_v.comment_id, _v.voter, _v.created_at)
    .where(_v.author_id == param("author_id"))
    .order_by(_v.created_at)
)
_counts = select(_v.comment_id, func.count().label("total")).group_by(_v.comment_id).subquery()
_true_rank = -func.coalesce(_counts.c.total, 0)
_MISCOUNTED = Statement(
    select(comments.c.id, _true_rank)
    .outerjoin_from(comments, _counts, _counts.c.comment_id == comments.c.id)
    .where(comments.c.rank != _true_rank)
)


def exists(tx: Tx, comment_id: str, voter: str) -> bool:
    return tx.row(_EXISTS, comment_id=comment_id, voter=voter) is not None


def add(tx: Tx, comment_id: str, voter: str, author_id: int | None, now: int) -> None:
    tx.run(_ADD, comment_id=comment_id, voter=voter, author_id=author_id, created_at=now)


def remove(tx: Tx, comment_id: str, voter: str) -> None:
    tx.run(_REMOVE, comment_id=comment_id, voter=voter)


def cast(tx: Tx, voters: Mapping[str, str]) -> list[str]:
    """Of these comments, each given with a voter, those that have that voter's vote."""
    return tx.column(_CAST, ids=voters, voters=voters.values())


def of_author(tx: Tx, author_id: int) -> list[Vote]:
    """A user's votes, oldest first."""
    return [Vote(*row) for row in tx.rows(_OF_AUTHOR, author_id=author_id)]


def miscounted(tx: Tx) -> dict[str, int]:
    """The comments whose `rank` disagrees with their votes, each with the rank that it should have."""
    return dict(tx.rows(_MISCOUNTED))
