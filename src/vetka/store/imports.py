"""The links between other systems' comments and ours, and the look-ups that an import needs."""

import sqlite3
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import func, null, select, update

from vetka.domain.actors import HOST
from vetka.domain.comments import email_key
from vetka.store.database import Database
from vetka.store.drivers import Sqlite
from vetka.store.sql import Statement, Tx, insertion, one_of, param, params
from vetka.store.tables.comments import authors, comments, targets
from vetka.store.tables.imports import import_links, import_threads


class Link(NamedTuple):
    origin: int
    record: int
    comment_id: str
    source_status: str
    awaits: int | None


_l, _t, _c = import_links.c, import_threads.c, comments.c
_parents = import_links.alias("parents")

_TARGETS = Statement(
    select(_t.origin, func.coalesce(targets.c.moved_to, targets.c.id))
    .join_from(import_threads, targets)
    .where(one_of(_t.origin, "origins"))
)
_ORIGINS = Statement(select(import_threads).where(one_of(_t.target_id, "target_ids")))
_ADD_THREAD = insertion(import_threads)
_ALIASES = Statement(select(targets.c.id, targets.c.moved_to).where(targets.c.moved_to.is_not(None)))
_LINKS = Statement(select(import_links).where(_l.origin == param("origin"), one_of(_l.record, "records")))
_SAVE_LINK = Statement(
    update(import_links)
    .where(_l.origin == param("origin"), _l.record == param("record"))
    .values(params("source_status", "awaits"))
)
_REUNITED = Statement(
    select(import_links, _parents.c.comment_id.label("parent_id"))
    .join(_parents, (_parents.c.origin == _l.origin) & (_parents.c.record == _l.awaits))
    .where(one_of(_l.origin, "origins"), _l.awaits.is_not(None))
)
_STOP_WAITING = Statement(
    update(import_links)
    .where(_l.origin == param("origin"), _l.record == param("record"))
    .values(awaits=null())
)
_ROOTS = Statement(select(_c.target_id, _c.root_id).where(one_of(_c.id, "ids")).distinct())
_FAMILIES = Statement(
    select(_c.id, _c.parent_id).where(
        one_of(_c.target_id, "target_ids"), one_of(_c.root_id, "root_ids"), _c.parent_id.is_not(None)
    )
)
_REPLIES_SINCE = Statement(
    select(_c.id, _c.parent_id).where(_c.seq >= param("seq"), _c.parent_id.is_not(None))
)
_VERIFIED = Statement(
    select(authors.c.email, authors.c.id)
    .where(authors.c.email_verified, authors.c.email.is_not(None))
    .order_by(authors.c.issuer == HOST, authors.c.id.desc())
)


class _BulkSqlite(Sqlite):
    def connect(self, *, writer: bool = False) -> sqlite3.Connection:
        connection = super().connect(writer=writer)
        # Batches change the same index pages again and again, so those are kept in memory, and are
        # copied from the log to the file less often.
        for pragma in (
            "synchronous=NORMAL",
            "cache_size=-49152",
            "wal_autocheckpoint=16384",
            f"journal_size_limit={80 << 20}",
        ):
            connection.execute(f"PRAGMA {pragma}")
        return connection


def bulk_database(database: Database) -> Database:
    """The same database, through connections whose commits may not wait for the disk.

    A power cut can then lose the last batches, whole. An ordinary write afterwards makes them all durable.
    """
    driver = database.driver
    return Database(_BulkSqlite(driver.path) if isinstance(driver, Sqlite) else driver)


def targets_of(tx: Tx, origins: Collection[int]) -> dict[int, int]:
    """The id of the target that each known origin went to, or has been moved to."""
    return dict(tx.rows(_TARGETS, origins=origins))


def origins_of(tx: Tx, target_ids: Collection[int]) -> list[tuple[int, int]]:
    """Each origin that first went to one of these, with that target's id."""
    return tx.rows(_ORIGINS, target_ids=target_ids)


def add_threads(tx: Tx, target_ids: Mapping[int, int]) -> None:
    tx.run_many(_ADD_THREAD, ({"origin": origin, "target_id": each} for origin, each in target_ids.items()))


def aliases(tx: Tx) -> list[tuple[int, int]]:
    """Each alias's id, and its target's."""
    return tx.rows(_ALIASES)


def links(tx: Tx, origin: int, records: Collection[int]) -> list[Link]:
    return list(map(Link._make, tx.rows(_LINKS, origin=origin, records=records)))


def add_links(tx: Tx, rows: Collection[Link]) -> None:
    tx.insert_many(import_links, Link._fields, rows)


def save_links(tx: Tx, rows: Iterable[Link]) -> None:
    tx.run_many(_SAVE_LINK, (link._asdict() for link in rows))


def reunited(tx: Tx, origins: Collection[int]) -> list[tuple[Link, str]]:
    """The orphans whose parents have arrived, each with its parent's id."""
    return [(Link(*link), parent_id) for *link, parent_id in tx.rows(_REUNITED, origins=origins)]


def stop_waiting(tx: Tx, link: Link) -> None:
    tx.run(_STOP_WAITING, origin=link.origin, record=link.record)


def families(tx: Tx, ids: Collection[str]) -> list[tuple[str, str]]:
    """Every reply that shares a root with one of these, public or not, with its parent's id."""
    roots = tx.rows(_ROOTS, ids=ids)
    return tx.rows(_FAMILIES, target_ids={row[0] for row in roots}, root_ids=[row[1] for row in roots])


def replies_since(tx: Tx, seq: int) -> list[tuple[str, str]]:
    return tx.rows(_REPLIES_SINCE, seq=seq)


def verified_addresses(tx: Tx) -> dict[str, int]:
    """The author of each verified address. Where several share one, the host's own user wins."""
    return {email_key(address): author_id for address, author_id in tx.stream(_VERIFIED)}
