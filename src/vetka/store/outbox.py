"""The outbox. A job is added in the transaction that causes it, leased to a worker, and then removed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import orjson
from sqlalchemy import delete, exists, null, select, update

from vetka.domain.events import CommentReported, Event
from vetka.domain.ids import new_id
from vetka.store.sql import Statement, Tx, insertion, one_of, param, params
from vetka.store.tables.outbox import digests, outbox
from vetka.store.upserts import replacing

EVENTS = "events"
"""Where each event is stored once, until a worker hands it on to the channels that it has."""


class Job(NamedTuple):
    id: str
    created_at: int
    channel: str
    kind: str
    payload: Mapping[str, Any]
    recipient: str | None = None
    attempts: int = 0


_o = outbox.c
_COLUMNS = [_o[name] for name in Job._fields]
_is_due = _o.due_at <= param("now")
_leased = one_of(_o.id, "ids") & (_o.lease == param("held"))

_ADD = insertion(outbox, "id", "created_at", "channel", "kind", "payload", "recipient", "due_at")
_DUE = Statement(
    select(*_COLUMNS)
    .where(_o.channel == param("channel"), _is_due)
    .order_by(_o.due_at, _o.id)
    .limit(param("limit"))
)
_DUE_FOR = Statement(
    select(*_COLUMNS).where(_o.recipient == param("recipient"), _is_due).limit(param("limit"))
)
_LEASE = Statement(
    update(outbox).where(one_of(_o.id, "ids")).values(**params("lease", "due_at"), attempts=_o.attempts + 1)
)
_RENEW = Statement(update(outbox).where(_leased).values(params("due_at")))
_RELEASE = Statement(
    update(outbox).where(_leased).values(lease=null(), due_at=_o.created_at, attempts=_o.attempts - 1)
)
_FAIL = Statement(update(outbox).where(_leased).values(**params("due_at", "error"), lease=null()))
_REMOVE = Statement(delete(outbox).where(one_of(_o.id, "ids")))
_REPORTS = Statement(select(_o.id, _o.payload).where(_o.kind == CommentReported.__name__))
_SET_PAYLOAD = Statement(update(outbox).where(_o.id == param("id")).values(params("payload")))

_DIGEST_TIMES = Statement(select(digests).where(one_of(digests.c.recipient, "recipients")))
_SET_DIGEST_TIME = replacing(digests)
_PRUNE_DIGEST_TIMES = Statement(delete(digests).where(digests.c.due_at < param("before")))


def add(tx: Tx, jobs: Iterable[tuple[Job, int]]) -> None:
    """Each job comes with the time at which it falls due."""
    rows = (job._asdict() | {"payload": _json(job.payload), "due_at": due_at} for job, due_at in jobs)
    tx.run_many(_ADD, rows)


def enqueue(tx: Tx, channel: str, kind: str, payload: Mapping[str, Any], now: int) -> None:
    """One job for one channel, due at once. Put ids in the payload, and read the rest at delivery."""
    add(tx, [(Job(new_id(now), now, channel, kind, payload), now)])


def add_events(tx: Tx, events: Iterable[Event], now: int) -> None:
    # Ids a microsecond apart keep one transaction's events in order.
    jobs = (Job(new_id(at), now, EVENTS, type(e).__name__, vars(e)) for at, e in enumerate(events, now))
    add(tx, ((job, now) for job in jobs))


def channels_with_work(tx: Tx, channels: tuple[str, ...], now: int) -> list[str]:
    """One index probe for each channel, however long its backlog."""
    row = tx.row(_probing(channels), now=now)
    return [channel for channel, has_work in zip(channels, row, strict=True) if has_work]


@cache
def _probing(channels: tuple[str, ...]) -> Statement:
    return Statement(select(*(exists().where(_o.channel == channel, _is_due) for channel in channels)))


def due(tx: Tx, channel: str, now: int, limit: int) -> list[Job]:
    return _jobs(tx.rows(_DUE, channel=channel, now=now, limit=limit))


def due_for(tx: Tx, recipient: str, now: int, limit: int) -> list[Job]:
    return _jobs(sorted(tx.rows(_DUE_FOR, recipient=recipient, now=now, limit=limit)))


def lease(tx: Tx, jobs: Sequence[Job], name: str, until: int) -> list[Job]:
    """The attempt is counted now, so that a job which kills its worker is not tried for ever."""
    tx.run(_LEASE, ids=_ids(jobs), lease=name, due_at=until)
    return [job._replace(attempts=job.attempts + 1) for job in jobs]


def renew(tx: Tx, until: int, *, jobs: Sequence[Job], held: str) -> None:
    tx.run(_RENEW, ids=_ids(jobs), held=held, due_at=until)


def release(tx: Tx, jobs: Sequence[Job], held: str) -> None:
    """Give back jobs that were not tried."""
    tx.run(_RELEASE, ids=_ids(jobs), held=held)


def fail(tx: Tx, jobs: Sequence[Job], held: str, error: str, retry_at: int | None) -> None:
    """With no time to retry at, the jobs become dead letters."""
    tx.run(_FAIL, ids=_ids(jobs), held=held, error=error, due_at=retry_at)


def remove(tx: Tx, jobs: Sequence[Job]) -> int:
    return tx.run(_REMOVE, ids=_ids(jobs))


def erase_reasons(tx: Tx, comment_ids: Collection[str]) -> None:
    """A report's reason is the only text of a person's that an undelivered event holds."""
    for job_id, stored in tx.rows(_REPORTS):
        payload = orjson.loads(stored)
        if payload.get("reason") and payload["comment_id"] in comment_ids:
            tx.run(_SET_PAYLOAD, id=job_id, payload=_json(payload | {"reason": ""}))


def digest_times(tx: Tx, recipients: Collection[str]) -> dict[str, int]:
    return dict(tx.rows(_DIGEST_TIMES, recipients=recipients))


def set_digest_times(tx: Tx, times: Mapping[str, int]) -> None:
    tx.run_many(_SET_DIGEST_TIME, ({"recipient": name, "due_at": at} for name, at in times.items()))


def prune_digest_times(tx: Tx, before: int) -> None:
    tx.run(_PRUNE_DIGEST_TIMES, before=before)


def _json(payload: Mapping[str, Any]) -> str:
    return orjson.dumps(payload).decode()


def _jobs(rows: Iterable[Any]) -> list[Job]:
    return [Job(*row[:4], orjson.loads(row[4]), *row[5:]) for row in rows]  # type: ignore[call-arg]


def _ids(jobs: Sequence[Job]) -> list[str]:
    return [job.id for job in jobs]
