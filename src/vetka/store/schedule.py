"""When each periodic task next runs, and who is running it."""

from sqlalchemy import null, select, update

from vetka.store.sql import Statement, Tx, param, params, upsert
from vetka.store.tables.outbox import schedule

_s = schedule.c
_leased = update(schedule).where(_s.task == param("name"), _s.lease == param("held"))

_TIMES = Statement(select(_s.task, _s.due_at))
_CLAIM = Statement(
    lambda kind: (
        upsert(kind, schedule)
        .values(params("task", "due_at", "lease"))
        .on_conflict_do_update(
            index_elements=["task"], set_=params("due_at", "lease"), where=_s.due_at <= param("now")
        )
    )
)
_RENEW = Statement(_leased.values(params("due_at")))
_FINISH = Statement(_leased.values(**params("due_at"), lease=null()))


def times(tx: Tx) -> dict[str, int]:
    """When each task is next due. One that has never run is absent."""
    return dict(tx.rows(_TIMES))


def claim(tx: Tx, task: str, lease: str, now: int, until: int) -> bool:
    return tx.run(_CLAIM, task=task, lease=lease, now=now, due_at=until) == 1


def renew(tx: Tx, until: int, *, task: str, held: str) -> None:
    tx.run(_RENEW, name=task, held=held, due_at=until)


def finish(tx: Tx, task: str, held: str, next_at: int) -> None:
    tx.run(_FINISH, name=task, held=held, due_at=next_at)
