"""Looks beneath the product: at every row, and at every byte that a database keeps."""

import subprocess

from sqlalchemy import select, text

from tests.support import postgres
from vetka.store.tables import whole_schema


def stored_bytes(site):
    """All of SQLite's files, or a PostgreSQL dump, in lower case.

    Another process reads the files: closing one here would drop this process's locks on it.
    """
    if site.db.driver.kind == "sqlite":
        command = ["cat", *(path for path in site.config.data_dir.iterdir() if path.is_file())]
    else:
        command = [postgres.binaries() / "pg_dump", site.config.database_url]
    return subprocess.run(command, capture_output=True, check=True).stdout.lower()


def all_rows(site):
    with site.db.read() as tx:
        tables = whole_schema().tables.items()
        return {name: sorted(map(tuple, tx.rows(select(table))), key=repr) for name, table in tables}


def tamper(site, *statements):
    """Run SQL that the product never would, with foreign keys off."""
    connection = site.db.driver.connect()
    sqlite = site.db.driver.kind == "sqlite"
    connection.execute("PRAGMA foreign_keys=OFF" if sqlite else "SET session_replication_role = replica")
    if sqlite:
        connection.execute("PRAGMA busy_timeout=30000")
    for statement in statements:
        connection.execute(statement)
    connection.close()


def query(site, sql):
    with site.db.read() as tx:
        return [tuple(row) for row in tx.rows(text(sql))]
