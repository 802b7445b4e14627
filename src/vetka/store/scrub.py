"""Getting erased bytes out of SQLite's files, where they outlive their rows."""

import sqlite3
import time
from contextlib import closing

from vetka.store.database import Database
from vetka.store.drivers import LOCK_WAIT_SECONDS, Sqlite
from vetka.store.sql import Tx
from vetka.store.tables.search import SEARCH_TABLE

# Rewriting a file holds up writers. These are the sizes up to which they wait a moment, and a few seconds.
SMALL_FILE = 32 << 20
MEDIUM_FILE = 512 << 20

_MERGE_PAGES = 100
_PATIENCE_SECONDS = 10


def scrub(db: Database, *, rewrite_limit: float = SMALL_FILE) -> bool:
    """Say whether the files are now certain to hold nothing that was erased.

    `secure_delete` zeroes a deleted row, but not its words in the search index, its old pages in the
    write-ahead log, or the stale copy that SQLite may leave in a page's free space when it moves rows.
    PostgreSQL's autovacuum deals with its own files.
    """
    if not isinstance(db.driver, Sqlite):
        return True
    _merge_search_index(db)
    with closing(db.driver.connect()) as connection:
        size = connection.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        rewritten = size.fetchall()[0][0] <= rewrite_limit and _rewrite(db.driver, connection)
        return _empty_log(connection) and rewritten


def _merge_search_index(db: Database) -> None:
    """FTS5's `optimize` in short steps: a negative size starts a merge of all segments."""
    pages = -_MERGE_PAGES

    def step(tx: Tx) -> bool:
        before = tx.connection.total_changes
        tx.connection.execute(
            f"INSERT INTO {SEARCH_TABLE}({SEARCH_TABLE}, rank) VALUES ('merge', ?)", [pages]
        )
        return bool(tx.connection.total_changes - before >= 2)

    while db.write(step):
        pages = _MERGE_PAGES
        time.sleep(0.001)  # lets in a writer from another process


def _rewrite(driver: Sqlite, connection: sqlite3.Connection) -> bool:
    connection.execute(f"PRAGMA busy_timeout={LOCK_WAIT_SECONDS * 1000}")
    try:
        connection.execute("VACUUM")
    except sqlite3.Error as error:
        if driver.is_outage(error):  # busy, or no room for the copy
            return False
        raise
    return True


def _empty_log(connection: sqlite3.Connection) -> bool:
    """A checkpoint holds up writers while it waits for readers, so it waits briefly and tries again."""
    connection.execute("PRAGMA busy_timeout=100")
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
