"""Bringing a database's schema up to date."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import Engine, StaticPool, create_engine, text

from vetka.domain.errors import SetupError, Unavailable
from vetka.store.database import Database
from vetka.store.drivers import Sqlite
from vetka.store.sql import Statement, Tx

REVISIONS = ("0001",)
"""Every revision, oldest first. With this list an up-to-date server never loads Alembic."""

_COPY_SECONDS = 7 * 24 * 3600

_HAS_VERSION = Statement(
    lambda kind: text(
        "SELECT name FROM sqlite_master WHERE name = 'alembic_version'"
        if kind == "sqlite"
        else "SELECT to_regclass('alembic_version')::text"
    )
)
_VERSION = Statement(text("SELECT version_num FROM alembic_version"))


def current_revision(db: Database) -> str | None:
    """None where there is no Vetka database yet. A schema from a later release is refused."""
    if isinstance(db.driver, Sqlite) and not db.driver.path.exists():
        return None
    try:
        with db.read() as tx:
            revision = _revision(tx)
    except (Unavailable, db.driver.errors) as error:
        reason = str(error.__cause__ or error).strip().splitlines()[0]
        raise SetupError(f"Cannot open {db.driver.location}: {reason}") from None
    if revision is not None and revision not in REVISIONS:
        raise SetupError(
            f"{db.driver.location} was written by a newer Vetka (schema {revision}). Upgrade to open it."
        )
    return revision


def migrate(db: Database) -> bool:
    """Upgrade in one transaction, and say whether the database is new. Several nodes may try at once."""
    revision = current_revision(db)
    if revision == REVISIONS[-1]:
        return False
    if isinstance(db.driver, Sqlite):
        db.driver.create_file()
        if revision is not None:
            copy_sqlite(db.driver, db.driver.path.with_name(f"{db.driver.path.name}.before-{REVISIONS[-1]}"))
    return db.write(_upgrade)


def copy_sqlite(driver: Sqlite, destination: Path) -> None:
    """An owner-only copy of one snapshot, taken while others go on writing."""
    Sqlite(destination).create_file()
    with closing(driver.connect()) as source, closing(sqlite3.connect(destination)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode=DELETE")


def drop_copies(db: Database, *, older_than: float = _COPY_SECONDS) -> None:
    """Remove the copies made before upgrades, which hold what may since have been erased."""
    if isinstance(db.driver, Sqlite):
        for copy in db.driver.path.parent.glob(f"{db.driver.path.name}.before-*"):
            if copy.stat().st_mtime <= time.time() - older_than:
                copy.unlink(missing_ok=True)


def engine_on(tx: Tx) -> Engine:
    """SQLAlchemy's view of an open transaction, for Alembic. It neither commits nor rolls back."""
    url = "sqlite://" if tx.kind == "sqlite" else "postgresql+psycopg://"
    engine = create_engine(
        url, creator=lambda: tx.connection, poolclass=StaticPool, pool_reset_on_return=None
    )
    engine.dialect.do_rollback = engine.dialect.do_commit = lambda dbapi_connection: None  # type: ignore[method-assign]
    return engine


def _revision(tx: Tx) -> str | None:
    return tx.value(_VERSION) if tx.value(_HAS_VERSION) else None


def _upgrade(tx: Tx) -> bool:
    from alembic import command
    from alembic.config import Config

    is_new = _revision(tx) is None
    config = Config()
    config.set_main_option("script_location", "vetka.store:migrations")
    with engine_on(tx).connect() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
    return is_new
