"""Comments as moderators list them."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import func, select

from vetka.domain.comments import Comment, Status
from vetka.domain.cursors import Position
from vetka.store import search
from vetka.store.comments import COLUMNS
from vetka.store.keyset import by_time
from vetka.store.sql import Statement, Tx, param, word
from vetka.store.tables.comments import comments, targets

_c = comments.c


@dataclass(frozen=True)
class Filter:
    status: Status | None = None
    is_spam: bool | None = None
    text: str | None = None
    commentable_type: str | None = None
    target_id: int | None = None


class Health(NamedTuple):
    pending: int
    oldest_pending_at: int | None
    recent: int
    recent_rejected: int
    recent_spam: int


_PENDING = Statement(select(func.count(), func.min(_c.created_at)).where(_c.status == word("pending")))
_RECENT = Statement(
    select(
        func.count(), func.count().filter(_c.status == word("rejected")), func.count().filter(_c.is_spam)
    ).where(
        _c.status.in_([word(status) for status in ("pending", "approved", "rejected", "deleted")]),
        _c.created_at > param("since"),
    )
)


def page(tx: Tx, wanted: Filter, after: Position | None, limit: int) -> list[Comment]:
    query = select(*COLUMNS)
    if wanted.status:
        query = query.where(_c.status == wanted.status)
    if wanted.is_spam is not None:
        query = query.where(_c.is_spam == wanted.is_spam)
    if wanted.text:
        query = query.where(search.matching(tx.kind, wanted.text))
    if wanted.target_id is not None:
        query = query.where(_c.target_id == wanted.target_id)
    elif wanted.commentable_type:
        of_type = select(targets.c.id).where(targets.c.commentable_type == wanted.commentable_type)
        query = query.where(_c.target_id.in_(of_type))
    return list(map(Comment._make, tx.rows(by_time(query, comments, after, limit))))


def health(tx: Tx, since: int) -> Health:
    """The pending queue, and how the comments sent since `since` have fared."""
    return Health(*tx.row(_PENDING), *tx.row(_RECENT, since=since))
