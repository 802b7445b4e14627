"""The outbox."""

from collections.abc import Iterable

import orjson

from vetka.domain.events import Event
from vetka.store.sql import Tx, insertion
from vetka.store.tables.outbox import outbox

EVENTS = "events"

_ADD = insertion(outbox, "channel", "kind", "payload", "created_at", "due_at")


def add_events(tx: Tx, events: Iterable[Event], now: int) -> None:
    common = {"channel": EVENTS, "created_at": now, "due_at": now}
    tx.run_many(
        _ADD, (common | {"kind": type(e).__name__, "payload": orjson.dumps(e).decode()} for e in events)
    )
