"""When each channel was last confirmed by a worker that has it. These times are kept in the schedule."""

from collections.abc import Iterable

from sqlalchemy import delete

from vetka.store import schedule
from vetka.store.sql import Statement, Tx, param
from vetka.store.tables.outbox import schedule as table
from vetka.store.upserts import replacing

_PREFIX = "channel "

_CONFIRM = replacing(table, "task", "due_at")
_REMOVE = Statement(delete(table).where(table.c.task == param("task")))


def last_seen(tx: Tx) -> dict[str, int]:
    times = schedule.times(tx)
    return {name.removeprefix(_PREFIX): at for name, at in times.items() if name.startswith(_PREFIX)}


def confirm(tx: Tx, channels: Iterable[str], now: int) -> None:
    tx.run_many(_CONFIRM, ({"task": _PREFIX + name, "due_at": now} for name in channels))


def remove(tx: Tx, channel: str) -> None:
    tx.run(_REMOVE, task=_PREFIX + channel)
