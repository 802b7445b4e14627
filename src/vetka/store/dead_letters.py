"""The outbox as an operator sees it: how far behind it is, and the jobs that were given up."""

from collections.abc import Collection
from typing import NamedTuple

import orjson
from sqlalchemy import case, delete, func, null, select, update

from vetka.domain.cursors import Position
from vetka.store.keyset import by_time
from vetka.store.sql import Statement, Tx, one_of, param, params
from vetka.store.tables.outbox import outbox

BATCH = 1000


class DeadLetter(NamedTuple):
    id: str
    created_at: int
    channel: str
    kind: str
    attempts: int
    error: str
    comment_id: str | None


class Backlog(NamedTuple):
    channel: str
    waiting: int
    dead: int
    oldest_waiting_at: int | None


_o = outbox.c
_is_dead = _o.due_at.is_(None)
_DEAD = select(*(_o[name] for name in DeadLetter._fields[:-1]), _o.payload).where(_is_dead)
_some_dead = select(_o.id).where(_is_dead, _o.created_at < param("before")).limit(BATCH)
_reviving = update(outbox).values(attempts=0, due_at=param("now"))
_overdue = select(_o.id).where(_o.channel == param("channel"), _o.due_at < param("before")).limit(BATCH)

_BACKLOGS = Statement(
    select(
        _o.channel,
        func.count(_o.due_at),
        func.count() - func.count(_o.due_at),
        func.min(case((~_is_dead, _o.created_at))),
    )
    .group_by(_o.channel)
    .order_by(_o.channel)
)
_RETRY = Statement(_reviving.where(_is_dead, one_of(_o.id, "ids")))
_RETRY_SOME = Statement(_reviving.where(_o.id.in_(_some_dead)))
_DISCARD = Statement(delete(outbox).where(_is_dead, one_of(_o.id, "ids")))
_DISCARD_SOME = Statement(delete(outbox).where(_o.id.in_(_some_dead)))
_BURY = Statement(update(outbox).where(_o.id.in_(_overdue)).values(**params("error"), due_at=null()))


def backlogs(tx: Tx) -> list[Backlog]:
    return [Backlog(*row) for row in tx.rows(_BACKLOGS)]


def page(tx: Tx, after: Position | None, limit: int) -> list[DeadLetter]:
    rows = tx.rows(by_time(_DEAD, outbox, after, limit))
    return [DeadLetter._make((*row, orjson.loads(payload).get("comment_id"))) for *row, payload in rows]


def retry(tx: Tx, ids: Collection[str], now: int) -> int:
    return tx.run(_RETRY, ids=ids, now=now)


def retry_some(tx: Tx, now: int) -> int:
    """Up to `BATCH` of them, as with the other functions that take no ids."""
    return tx.run(_RETRY_SOME, before=now, now=now)


def discard(tx: Tx, ids: Collection[str]) -> int:
    return tx.run(_DISCARD, ids=ids)


def discard_some(tx: Tx, before: int) -> int:
    return tx.run(_DISCARD_SOME, before=before)


def bury_some(tx: Tx, channel: str, before: int, error: str) -> int:
    """Make dead letters of a channel's jobs that have been due since `before`."""
    return tx.run(_BURY, channel=channel, before=before, error=error)
