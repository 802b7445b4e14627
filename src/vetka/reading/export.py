"""A whole site as a file: the portable export, and the copy of a SQLite database."""

import base64
import gzip
import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson

from vetka import __version__
from vetka.domain import clock
from vetka.domain.actors import Actor, Permission
from vetka.domain.errors import SetupError
from vetka.domain.ids import new_id
from vetka.site import Site
from vetka.store import portable
from vetka.store.drivers import Sqlite
from vetka.store.migrations import copy_sqlite

FORMAT = "vetka-export"
VERSION = 1
END = "end"


def key_check(site: Site) -> str:
    """Tells whether two sites have one secret key, and so read each other's hashes."""
    return site.digest("export")


def export_site(
    site: Site, actor: Actor, path: Path, on_progress: Callable[[int, int], None] = lambda done, total: None
) -> dict[str, int]:
    """Write one snapshot as JSON Lines, gzipped if the name ends in `.gz`. Returns each table's rows."""
    actor.require(Permission.MANAGE)
    now = clock.now()
    header = {"format": FORMAT, "version": VERSION, "id": new_id(now), "created_at": now}
    header |= {"written_by": __version__, "key_check": key_check(site)}
    counts = dict.fromkeys(portable.CARRIED, 0)
    with (
        _replacing(site, path) as draft,
        gzip.open(draft, "wb", compresslevel=3) if path.suffix == ".gz" else draft.open("wb") as file,
        site.db.read() as tx,
    ):
        total = portable.count_comments(tx)
        file.write(_line(header))
        for name, carried in portable.CARRIED.items():
            columns = carried.names
            for counts[name], row in enumerate(portable.rows(tx, carried), 1):
                pairs = zip(columns, row, strict=True)
                file.write(_line({name: {k: v for k, v in pairs if v is not None and v is not False}}))
                if not counts[name] % 1000:
                    on_progress(counts["comments"], total)
        file.write(_line({END: counts}))
    return counts


def back_up(site: Site, actor: Actor, path: Path) -> None:
    """Copy one snapshot of a SQLite database, while others go on writing."""
    actor.require(Permission.MANAGE)
    if not isinstance(site.db.driver, Sqlite):
        raise SetupError("`backup` copies a SQLite file. For PostgreSQL, use pg_dump or `vetka export`.")
    with _replacing(site, path) as draft:
        try:
            copy_sqlite(site.db.driver, draft)
        except sqlite3.Error as error:
            raise SetupError(f"Cannot back up to {path}: {error}") from None


def _line(value: object) -> bytes:
    return orjson.dumps(value, default=_base64, option=orjson.OPT_APPEND_NEWLINE)


def _base64(value: bytes) -> str:
    return base64.b64encode(value).decode()


@contextmanager
def _replacing(site: Site, path: Path) -> Iterator[Path]:
    """An owner-only file that takes the place of `path` once it is whole and on disk."""
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise SetupError(f"{path} is not a regular file. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise SetupError(f"There is no folder {path.parent}.")
    if isinstance(site.db.driver, Sqlite):
        live = site.db.driver.path.resolve()
        if str(path) in (f"{live}{suffix}" for suffix in ("", "-wal", "-shm", "-journal")):
            raise SetupError(f"{path} is part of the live database. Give another name.")
    descriptor, name = tempfile.mkstemp(prefix=f"{path.name}.", suffix=".partial", dir=path.parent)
    draft = Path(name)
    try:
        yield draft
        os.fsync(descriptor)
        draft.replace(path)
    finally:
        os.close(descriptor)
        draft.unlink(missing_ok=True)
