"""SQLite's write-ahead log, which grows without limit while readers overlap."""

from contextlib import closing
from pathlib import Path

from vetka.store.database import Database
from vetka.store.drivers import Sqlite

LARGE_BYTES = 32 << 20


def is_large(db: Database) -> bool:
    if not isinstance(db.driver, Sqlite):
        return False
    wal = Path(f"{db.driver.path}-wal")
    return wal.exists() and wal.stat().st_size > LARGE_BYTES


def truncate(db: Database) -> None:
    """Empty the log, unless a long read is under way."""
    with closing(db.driver.connect()) as connection:
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)")  # most of the copying, with writers unhindered
        connection.execute("PRAGMA busy_timeout=100")
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
