"""What differs between SQLite and PostgreSQL in connecting, locking and failing."""

import os
import select
import sqlite3
import time
from pathlib import Path
from types import NoneType
from typing import Any, Protocol

from vetka.domain.errors import SetupError
from vetka.store.sql import Kind
from vetka.store.waiting import is_anyone_waiting_in, waiting_in

LOCK_WAIT_SECONDS = 5

# Most of a comment's columns are null or flags. These bind them as the driver would, without its long search.
sqlite3.register_adapter(bool, int)
sqlite3.register_adapter(NoneType, lambda _: None)


class Driver(Protocol):
    kind: Kind
    errors: type[Exception]

    @property
    def location(self) -> str:
        """Where the database is, for a person to read. It holds no password."""

    def connect(self, *, writer: bool = False) -> Any:
        """A connection in autocommit mode."""

    def is_dropped(self, connection: Any) -> bool:
        """Whether the server has closed this idle connection."""

    def begin_read(self, connection: Any, *, by_index: bool = False) -> None: ...

    def begin_write(self, connection: Any) -> None:
        """Begin, and wait to be the database's only writer."""

    def is_awaited(self, connection: Any) -> bool:
        """Whether another writer is waiting for this one to finish."""

    def is_outage(self, error: Exception) -> bool:
        """Whether the database is away, full or busy, rather than our SQL being wrong."""


class Sqlite:
    kind: Kind = "sqlite"
    errors: type[Exception] = sqlite3.Error

    _OUTAGES = (
        sqlite3.SQLITE_BUSY,
        sqlite3.SQLITE_LOCKED,
        sqlite3.SQLITE_FULL,
        sqlite3.SQLITE_IOERR,
        sqlite3.SQLITE_CANTOPEN,
        sqlite3.SQLITE_READONLY,
        sqlite3.SQLITE_PROTOCOL,
    )

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()

    @property
    def location(self) -> str:
        return str(self.path)

    def create_file(self) -> None:
        """SQLite gives its side files the permissions of the main one, so all are owner-only."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.path.exists():  # closing any descriptor of an open database would drop its locks
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))

    def connect(self, *, writer: bool = False) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=rw",
            uri=True,
            timeout=0.002,  # longer waits are `_when_free`'s
            isolation_level=None,
            check_same_thread=False,
            cached_statements=256,
        )
        for pragma in (
            "journal_mode=WAL",
            "synchronous=FULL",
            "foreign_keys=ON",
            "secure_delete=ON",
            # Any commit empties the readers' caches, so a large one would be wasted on them.
            f"cache_size={-2048 if writer else -512}",
            # Each action's savepoint would otherwise spill to a temporary file.
            f"temp_store={'MEMORY' if writer else 'DEFAULT'}",
            # In pages. A larger checkpoint saves a little copying, but requests queue up behind it.
            "wal_autocheckpoint=500",
            f"journal_size_limit={16 << 20}",
        ):
            self._when_free(connection, f"PRAGMA {pragma}")
        return connection

    def is_dropped(self, connection: sqlite3.Connection) -> bool:
        return False

    def begin_read(self, connection: sqlite3.Connection, *, by_index: bool = False) -> None:
        connection.execute("BEGIN")

    def begin_write(self, connection: sqlite3.Connection) -> None:
        self._when_free(connection, "BEGIN IMMEDIATE")

    def is_awaited(self, connection: sqlite3.Connection) -> bool:
        return is_anyone_waiting_in(self.path.parent)

    def is_outage(self, error: Exception) -> bool:
        return getattr(error, "sqlite_errorcode", 0) & 0xFF in self._OUTAGES

    def _when_free(self, connection: sqlite3.Connection, sql: str) -> None:
        """SQLite's own wait backs off to 100 ms, and would miss the gaps between an import's batches."""
        if self._attempt(connection, sql, is_last=False):
            return
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        with waiting_in(self.path.parent):
            while not self._attempt(connection, sql, is_last=time.monotonic() > deadline):
                time.sleep(0.0002)

    def _attempt(self, connection: sqlite3.Connection, sql: str, *, is_last: bool) -> bool:
        try:
            connection.execute(sql).fetchall()
        except sqlite3.OperationalError as error:
            if is_last or error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            return False
        return True


class Postgres:
    kind: Kind = "postgresql"

    _WRITER_LOCK = int.from_bytes(b"vetka")
    _SESSION = (
        f"SET lock_timeout = '{LOCK_WAIT_SECONDS}s';"
        # Our queries are all short index scans: compiling or parallelising them only costs time.
        "SET jit = off; SET max_parallel_workers_per_gather = 0; SET random_page_cost = 1.1"
    )

    # Planning a page's queries takes longer than running them. One plan can serve threads of every size
    # only if it walks an index in order, whatever the statistics say of the average thread.
    _BY_INDEX = (
        "SET LOCAL plan_cache_mode = force_generic_plan;"
        "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off"
    )

    def __init__(self, url: str) -> None:
        import psycopg

        self._psycopg = psycopg
        self.errors: type[Exception] = psycopg.Error
        try:
            given = psycopg.conninfo.conninfo_to_dict(url)
        except psycopg.Error:
            raise SetupError("VETKA_DATABASE_URL is not a valid PostgreSQL URL") from None
        self._options: dict[str, Any] = {"connect_timeout": 3, "tcp_user_timeout": 10_000} | given

    @property
    def location(self) -> str:
        return (
            f"PostgreSQL database {self._options.get('dbname')} on {self._options.get('host', 'this host')}"
        )

    def connect(self, *, writer: bool = False) -> Any:
        connection = self._psycopg.connect(autocommit=True, prepare_threshold=1, **self._options)
        connection.execute(self._SESSION, prepare=False)
        return connection

    async def connect_async(self) -> Any:
        """For one query that is run over and over, on the event loop."""
        connection = await self._psycopg.AsyncConnection.connect(autocommit=True, **self._options)
        await connection.execute(f"{self._SESSION}; SET plan_cache_mode = force_generic_plan")
        return connection

    def is_dropped(self, connection: Any) -> bool:
        # All that the server sends on an idle connection is its goodbye.
        poll = select.poll()
        poll.register(connection.fileno(), select.POLLIN)
        return bool(poll.poll(0))

    def begin_read(self, connection: Any, *, by_index: bool = False) -> None:
        begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        connection.execute(f"{begin}; {self._BY_INDEX}" if by_index else begin, prepare=False)

    def begin_write(self, connection: Any) -> None:
        # The timeout frees the lock if this node freezes while holding it.
        connection.execute(
            "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s';"
            f"SELECT pg_advisory_xact_lock({self._WRITER_LOCK})",
            prepare=False,
        )

    def is_awaited(self, connection: Any) -> bool:
        waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted LIMIT 1"
        return connection.execute(waiting).fetchone() is not None

    def is_outage(self, error: Exception) -> bool:
        errors = self._psycopg.errors
        return isinstance(
            error,
            errors.OperationalError
            | errors.InterfaceError
            | errors.ReadOnlySqlTransaction
            | errors.IdleInTransactionSessionTimeout,
        )


def driver_for(url: str | None, data_dir: Path) -> Sqlite | Postgres:
    if url is None:
        return Sqlite(data_dir / "vetka.db")
    if url.startswith("sqlite:///"):
        return Sqlite(Path(url.removeprefix("sqlite:///")))
    if url.startswith(("postgresql://", "postgres://")):
        return Postgres(url)
    raise SetupError("VETKA_DATABASE_URL must start with postgresql://, postgres:// or sqlite:///")
