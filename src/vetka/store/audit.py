"""The audit log."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import orjson
from sqlalchemy import select

from vetka.domain.cursors import Position
from vetka.store.keyset import by_time
from vetka.store.sql import Tx, insertion
from vetka.store.tables.site import audit


class Entry(NamedTuple):
    id: str
    created_at: int
    actor: str
    action: str
    subject: str
    detail: dict[str, Any]


_ADD = insertion(audit, *Entry._fields)


def add(tx: Tx, entries: Iterable[Entry]) -> None:
    tx.run_many(_ADD, (e._asdict() | {"detail": orjson.dumps(e.detail).decode()} for e in entries))


def page(tx: Tx, after: Position | None, limit: int) -> list[Entry]:
    query = select(*(audit.c[name] for name in Entry._fields))
    rows = tx.rows(by_time(query, audit, after, limit))
    return [Entry._make((*row, orjson.loads(detail))) for *row, detail in rows]
