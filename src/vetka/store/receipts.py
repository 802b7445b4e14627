"""Receipts: enough of a submission to know it again."""

from typing import NamedTuple

from sqlalchemy import delete, select

from vetka.store.sql import Statement, Tx, insertion, param, word
from vetka.store.tables.comments import comments, receipts


class Receipt(NamedTuple):
    comment_id: str
    created_at: int
    published: bool
    content: str
    idempotency_key: str | None


_r = receipts.c
_ADD = insertion(receipts)
_BY_KEY = Statement(
    select(receipts).where(_r.idempotency_key == param("key"), _r.created_at > param("since"))
)
_SAME_CONTENT = Statement(
    select(_r.comment_id)
    .join(comments, comments.c.id == _r.comment_id)
    .where(_r.content == param("content"), _r.created_at > param("since"))
    .where(comments.c.status != word("deleted"))
    .limit(1)
)
_PRUNE = Statement(delete(receipts).where(_r.created_at < param("before")))


def add(tx: Tx, receipt: Receipt) -> None:
    tx.run(_ADD, **receipt._asdict())


def by_key(tx: Tx, key: str, since: int) -> Receipt | None:
    row = tx.row(_BY_KEY, key=key, since=since)
    return row and Receipt(*row)


def has_content(tx: Tx, content: str, since: int) -> bool:
    """A deleted comment does not count, so that its author can write it again."""
    return tx.value(_SAME_CONTENT, content=content, since=since) is not None


def prune(tx: Tx, before: int) -> int:
    return tx.run(_PRUNE, before=before)
