"""A look at SQLite's versions that is quick enough to take on the event loop."""

from collections.abc import Collection
from typing import Any

from vetka.domain.targets import TargetKey
from vetka.store.database import Database
from vetka.store.site import versions

_REMEMBERED = 4096


class SqliteWatch:
    """`PRAGMA data_version` says in microseconds whether anyone has committed since the last look."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._cursor: Any = None  # opened on first use, since a connection must not cross a fork
        self._data_version = None
        self._known: dict[Collection[TargetKey] | None, int] = {}

    def version_of(self, keys: tuple[TargetKey, ...] | None) -> int:
        if self._cursor is None:
            self._cursor, self._data_version = self._db.driver.connect().cursor(), None
        data_version = self._cursor.execute("PRAGMA data_version").fetchone()
        if data_version != self._data_version or len(self._known) > _REMEMBERED:
            self._data_version = data_version
            self._known.clear()
        version = self._known.get(keys)
        if version is None:
            with self._db.peek() as tx:
                version = self._known[keys] = versions(tx, keys or ()).of(keys)
        return version

    def close(self) -> None:
        if self._cursor:
            self._cursor.connection.close()
            self._cursor = None
