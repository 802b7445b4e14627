"""The log behind live updates. It is bounded by count, so a quiet thread resumes after any time."""

from collections.abc import Mapping

import orjson
from sqlalchemy import delete, select

from vetka.domain.live import MAX_IDS, Listed, accounted_for, combined
from vetka.store.sql import Statement, Tx, insertion, param
from vetka.store.tables.live import live_changes

KEPT = MAX_IDS + 1
"""Rows for each thread. Whoever has missed this many is told to read again, so older ones serve nobody."""

TRIM_EVERY = 61
"""One write in so many trims its threads. It is prime, so that threads written in turn all get theirs."""

_l = live_changes.c
_IN_THREAD = _l.target_id == param("target_id")

_ADD = insertion(live_changes)
_SINCE = Statement(
    select(_l.listed).where(_IN_THREAD, _l.version > param("version")).order_by(_l.version).limit(KEPT)
)
_oldest_kept = select(_l.version).where(_IN_THREAD).order_by(_l.version.desc()).offset(KEPT - 1).limit(1)
_TRIM = Statement(
    delete(live_changes).where(_IN_THREAD, _l.version < _oldest_kept.correlate(None).scalar_subquery())
)


def record(tx: Tx, version: int, gains: Mapping[int, int], listed: Mapping[int, Listed]) -> None:
    """One row for each thread whose approved comments this write changed. A vote or a rename adds none."""
    rows = [
        {
            "target_id": target_id,
            "version": version,
            "listed": orjson.dumps(accounted_for(listed.get(target_id, {}), gain)).decode(),
        }
        for target_id, gain in gains.items()
        if gain or target_id in listed
    ]
    tx.run_many(_ADD, rows)
    if version % TRIM_EVERY == 0:
        tx.run_many(_TRIM, rows)


def since(tx: Tx, target_id: int, version: int) -> Listed | None:
    rows = tx.column(_SINCE, target_id=target_id, version=version)
    return combined(map(orjson.loads, rows)) if len(rows) < KEPT else None
