"""A site of millions of comments, made by importing a sample of threads and copying its rows.

Each copy lies a few hours after the last, with ids and paths to match. The threads of one copy are
interleaved in the table, as they are when people write to them at once. Only the sample is in the
search index.
"""

import itertools
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

from rich.console import Console
from rich.progress import track

from bench.servers.vetka import Vetka
from bench.threads import Thread, discussion
from vetka.domain.paths import path_key
from vetka.store import tallies
from vetka.store.drivers import driver_for
from vetka.store.sql import Tx

SAMPLE_THREADS = 500

# The first eight digits of a UUIDv7 count periods of 2^16 ms.
_PERIOD_MICROS = 2**16 * 1000
_PERIODS_APART = 100

_Record = dict[str, Any]


def thread(number: int) -> Thread:
    """A handle on one of the site's threads, without its comments."""
    return Thread(f"article-{number}", [])


def original(number: int, size: int) -> Thread:
    """The imported thread that this one is, or is a copy of."""
    number %= SAMPLE_THREADS
    return discussion(thread(number).name, size, shape=number)


def fill(vetka: Vetka, comments: int, targets: int) -> None:
    sampled = min(SAMPLE_THREADS, targets)
    sample = [original(number, comments // targets) for number in range(sampled)]
    vetka.load(sample)
    vetka.publish_at_once()
    driver = driver_for(vetka.database_url, vetka.data_dir)
    with closing(driver.connect()) as connection:
        tables = _Sqlite(connection) if driver.kind == "sqlite" else _Postgres(connection)
        originals = {row["commentable_id"]: row for row in tables.read("SELECT * FROM targets")}
        sample_targets = [originals[each.id] for each in sample]
        sample_comments = tables.read("SELECT * FROM comments ORDER BY created_at, target_id")
        first_target = max(row["id"] for row in sample_targets) + 1
        target_ids = itertools.count(first_target)
        seqs = itertools.count(max(row["seq"] for row in sample_comments) + 1)
        starts = range(sampled, targets, sampled)
        for start in track(starts, "Copying threads", console=Console(file=sys.stderr), transient=True):
            pairs = list(zip(range(start, targets), sample_targets, strict=False))
            new_ids = {row["id"]: next(target_ids) for _, row in pairs}
            tables.add("targets", [_copy_target(row, new_ids[row["id"]], number) for number, row in pairs])
            periods = start // sampled * _PERIODS_APART
            tables.add("comments", list(_copy_comments(sample_comments, new_ids, seqs, periods)))
        tallies.recount(Tx(connection, driver.kind))
        tables.finish()


def _copy_target(row: _Record, row_id: int, number: int) -> _Record:
    post = thread(number).id
    return row | {"id": row_id, "name": f"post:{post}", "commentable_id": post}


def _copy_comments(
    rows: Iterable[_Record], target_ids: dict[int, int], seqs: Iterator[int], periods: int
) -> Iterator[_Record]:
    ids: dict[str | None, str | None] = {None: None}
    paths: dict[str | None, bytes] = {None: b""}
    for row in rows:
        if row["target_id"] not in target_ids:
            continue
        old = row["id"]
        new = ids[old] = f"{int(old[:8], 16) + periods:08x}{old[8:]}"
        created_at = row["created_at"] + periods * _PERIOD_MICROS
        paths[old] = paths[row["parent_id"]] + path_key(created_at, new)
        yield row | {
            "seq": next(seqs),
            "id": new,
            "target_id": target_ids[row["target_id"]],
            "created_at": created_at,
            "parent_id": ids[row["parent_id"]],
            "reply_to_id": ids[row["reply_to_id"]],
            "root_id": ids[row["root_id"]],
            "path": paths[old],
        }


class _Tables:
    def __init__(self, connection: Any) -> None:
        self.connection = connection

    def read(self, query: str) -> list[_Record]:
        cursor = self.connection.execute(query)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]


class _Sqlite(_Tables):
    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        for pragma in "journal_mode=OFF", "synchronous=OFF", "foreign_keys=OFF", "cache_size=-500000":
            connection.execute(f"PRAGMA {pragma}")
        connection.execute("BEGIN")

    def add(self, table: str, rows: Sequence[_Record]) -> None:
        marks = ", ".join("?" * len(rows[0]))
        self.connection.executemany(
            f"INSERT INTO {table} VALUES ({marks})", (tuple(r.values()) for r in rows)
        )

    def finish(self) -> None:
        self.connection.execute("COMMIT")


class _Postgres(_Tables):
    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        connection.execute("SET session_replication_role = replica")  # skips the checks of foreign keys

    def add(self, table: str, rows: Sequence[_Record]) -> None:
        with self.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(tuple(row.values()))

    def finish(self) -> None:
        self.connection.execute(
            "SELECT setval(pg_get_serial_sequence('targets', 'id'), max(id)) FROM targets"
        )
        self.connection.execute("VACUUM ANALYZE")
        self.connection.execute("CHECKPOINT")
