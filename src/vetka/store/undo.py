"""What undoing a decision needs."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import delete, func, select, update

from vetka.domain.comments import Status
from vetka.store.sql import Statement, Tx, insertion, one_of, param
from vetka.store.tables.console import undo


class Earlier(NamedTuple):
    comment_id: str
    lock_version: int
    """After the decision. A comment that has changed again is left alone."""
    reports: str
    status: Status
    is_spam: bool
    was_public: bool
    decided_at: int | None
    rejected_at: int | None
    pinned_at: int | None


RESTORED = Earlier._fields[3:]

_u = undo.c
_in_step = _u.step == param("step")

_ADD = insertion(undo)
_LATEST = Statement(select(func.max(_u.step)).where(_u.actor == param("actor"), _u.step > param("after")))
_SOME = Statement(
    select(*(_u[name] for name in Earlier._fields))
    .where(_in_step, _u.actor.concat("") == param("actor"))
    .order_by(_u.comment_id)
    .limit(param("limit"))
)
_REMOVE = Statement(delete(undo).where(_in_step, one_of(_u.comment_id, "ids")))
_CARRY = Statement(
    update(undo)
    .where(one_of(_u.comment_id, "ids"), _u.step < param("undone"))
    .values(lock_version=_u.lock_version + 2)
)
_OLD = Statement(select(_u.step, _u.comment_id).where(_u.step < param("step")).limit(param("limit")))


def add(tx: Tx, step: str, actor: str, rows: Iterable[Earlier]) -> None:
    tx.run_many(_ADD, ({"step": step, "actor": actor, **row._asdict()} for row in rows))


def latest_step(tx: Tx, actor: str, after: str) -> str | None:
    step: str | None = tx.value(_LATEST, actor=actor, after=after)
    return step


def take(tx: Tx, step: str, actor: str, limit: int) -> list[Earlier]:
    """Remove and return some of a step's comments."""
    rows = list(map(Earlier._make, tx.rows(_SOME, step=step, actor=actor, limit=limit)))
    _remove(tx, step, [row.comment_id for row in rows])
    return rows


def carry_over(tx: Tx, undone: str, comment_ids: Collection[str]) -> None:
    """A decision and its undoing raise a version by two, which earlier steps must not take for a change."""
    if comment_ids:
        tx.run(_CARRY, undone=undone, ids=comment_ids)


def prune(tx: Tx, before: str, limit: int) -> int:
    old = tx.rows(_OLD, step=before, limit=limit)
    for step in {step for step, _ in old}:
        _remove(tx, step, [comment_id for its_step, comment_id in old if its_step == step])
    return len(old)


def _remove(tx: Tx, step: str, comment_ids: Collection[str]) -> None:
    tx.run(_REMOVE, step=step, ids=comment_ids)
