"""Looks at the versions from the event loop, since handing each to a thread would cost more than the look.

`version_of(keys, since)` reflects every commit made before `since`, a reading of `time.perf_counter`.
"""

import asyncio
from collections.abc import Collection
from time import perf_counter
from typing import Any

from vetka.domain.errors import Unavailable
from vetka.domain.targets import TargetKey
from vetka.store.database import Database
from vetka.store.drivers import Postgres
from vetka.store.site import VERSIONS, Versions, versions

Keys = tuple[TargetKey, ...] | None

_REMEMBERED = 1024


class SqliteWatch:
    """`PRAGMA data_version` says in microseconds whether anyone has committed since the last look."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._cursor: Any = None  # opened on first use, since a connection must not cross a fork
        self._data_version = None
        self._looked_at = float("-inf")
        self._known: dict[Keys, int] = {}

    async def version_of(self, keys: Keys, since: float) -> int:
        if self._looked_at <= since:  # requests that were read together share one look
            self._look()
        version = self._known.get(keys)
        if version is None:
            with self._db.peek() as tx:
                version = versions(tx, keys or ()).of(keys)
            if len(keys or ()) <= 1:  # a list of a hundred names is too large to keep
                self._known[keys] = version
        return version

    def close(self) -> None:
        if self._cursor:
            self._cursor.connection.close()
            self._cursor = None

    def _look(self) -> None:
        began = perf_counter()
        if self._cursor is None:
            self._cursor, self._data_version = self._db.driver.connect().cursor(), None
        data_version = self._cursor.execute("PRAGMA data_version").fetchone()
        if data_version != self._data_version or len(self._known) > _REMEMBERED:
            self._data_version = data_version
            self._known.clear()
        self._looked_at = began


class PostgresWatch:
    """Requests that arrive while one query is under way share the next."""

    def __init__(self, driver: Postgres) -> None:
        self._driver = driver
        self._cursor: Any = None
        self._waiting: list[tuple[Keys, asyncio.Future[int]]] = []
        self._asking: asyncio.Task[None] | None = None

    async def version_of(self, keys: Keys, since: float) -> int:
        answer: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._waiting.append((keys, answer))
        self._asking = self._asking or asyncio.create_task(self._ask())
        return await answer

    def close(self) -> None:
        if self._cursor:
            self._cursor.connection.pgconn.finish()
            self._cursor = None

    async def _ask(self) -> None:
        try:
            while self._waiting:
                await self._let_others_join()
                waiting, self._waiting = self._waiting, []
                wanted = {keys for keys, _ in waiting}
                found = await self._query({key for keys in wanted for key in keys or ()})
                by_keys = {keys: found.of(keys) for keys in wanted} if found else {}
                for keys, answer in waiting:
                    if answer.done():
                        continue
                    if found:
                        answer.set_result(by_keys[keys])
                    else:
                        answer.set_exception(Unavailable())
        finally:
            self._asking = None

    async def _let_others_join(self) -> None:
        """A request takes a turn of the loop to be read, and another to get here."""
        for _ in range(3):
            await asyncio.sleep(0)

    async def _query(self, keys: Collection[TargetKey]) -> Versions | None:
        """None if the database cannot be asked."""
        try:
            self._cursor = self._cursor or (await self._driver.connect_async()).cursor()
            names = {"names": list(map(str, keys))}
            await self._cursor.execute(VERSIONS.compiled("postgresql").sql, names, prepare=True)
            return Versions.from_rows(await self._cursor.fetchall())
        except self._driver.errors:
            self.close()
            return None


def watch_for(db: Database) -> SqliteWatch | PostgresWatch:
    return PostgresWatch(db.driver) if isinstance(db.driver, Postgres) else SqliteWatch(db)
