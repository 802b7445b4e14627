"""What moderators see around a comment, and of the queue as a whole."""

from typing import NamedTuple, get_args

from sqlalchemy import func, select

from vetka.domain.comments import Status
from vetka.store import tallies
from vetka.store.sql import Statement, Tx, param, word
from vetka.store.tables.comments import comments

HISTORY_LENGTH = 30

_c = comments.c


class Health(NamedTuple):
    pending: int
    oldest_pending_at: int | None
    recent: int
    recent_rejected: int
    recent_spam: int


_OLDEST_PENDING = Statement(select(func.min(_c.created_at)).where(_c.status == word("pending")))
_RECENT = Statement(
    select(
        func.count(), func.count().filter(_c.status == word("rejected")), func.count().filter(_c.is_spam)
    ).where(
        _c.status.in_([word(status) for status in get_args(Status)]),
        _c.created_at > param("since"),
    )
)
_HISTORY = {
    kind: Statement(
        select(_c.id, _c.status, _c.is_spam)
        .where(column == param("who"))
        .order_by(_c.created_at.desc())
        .limit(HISTORY_LENGTH + 1)
    )
    for kind, column in ((int, _c.author_id), (str, _c.guest_email_key))
}


def health(tx: Tx, since: int) -> Health:
    """The pending queue, and how the comments sent since `since` have fared."""
    return Health(tallies.total(tx).pending, oldest_pending_at(tx), *tx.row(_RECENT, since=since))


def oldest_pending_at(tx: Tx) -> int | None:
    oldest: int | None = tx.value(_OLDEST_PENDING)
    return oldest


def history(tx: Tx, who: int | str) -> dict[str, str]:
    """The queue of each of the latest comments of an author (by number) or of a guest's address."""
    latest = tx.rows(_HISTORY[type(who)], who=who)
    return {comment_id: "spam" if is_spam else status for comment_id, status, is_spam in latest}
