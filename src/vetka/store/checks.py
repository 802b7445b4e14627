"""Queries that look for damage. They scan whole tables, so only `vetka doctor` runs them."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Index, exists, func, select, text, update

from vetka.domain.comments import Comment
from vetka.store.comments import COLUMNS
from vetka.store.migrations import engine_on
from vetka.store.sql import Statement, Tx, param, word
from vetka.store.tables import whole_schema
from vetka.store.tables.comments import comments, targets
from vetka.store.tables.outbox import outbox
from vetka.store.tables.search import SEARCH_TABLE, search


class Placed(NamedTuple):
    """What is stored of a comment's place, and what that should follow from."""

    id: str
    target_id: int
    created_at: int
    status: str
    was_public: bool
    is_spam: bool
    in_tree: bool
    reply_count: int
    parent_id: str | None
    root_id: str
    depth: int
    path: bytes
    counted_replies: int
    parent_target_id: int | None
    parent_path: bytes | None


_c, _t = comments.c, targets.c
_parent, _reply, _other = comments.alias("parent"), comments.alias("reply"), targets.alias("other")
_replies = (
    select(_reply.c.parent_id, func.count().label("total"))
    .where(_reply.c.in_tree, _reply.c.parent_id.is_not(None))
    .group_by(_reply.c.parent_id)
    .subquery()
)
_approved = (
    select(_c.target_id, func.count().label("total"))
    .where(_c.status.concat("") == word("approved"))  # a scan is quicker than the status's index
    .group_by(_c.target_id)
    .subquery()
)
_has_text = _c.body != word("")

_NAMES = Statement(
    lambda kind: text(
        "SELECT name FROM sqlite_master"
        if kind == "sqlite"
        else "SELECT relname::text FROM pg_class WHERE pg_table_is_visible(oid)"
    )
)
_QUICK_CHECK = Statement(text("PRAGMA quick_check(10)"))
_ANY_TERMS = Statement(select(search.c.rowid).limit(1))
_PLACES = Statement(
    select(
        *(_c[name] for name in Placed._fields[:-3]),
        func.coalesce(_replies.c.total, 0),
        _parent.c.target_id,
        _parent.c.path,
    )
    .outerjoin_from(comments, _parent, _parent.c.id == _c.parent_id)
    .outerjoin(_replies, _replies.c.parent_id == _c.id)
)
_WRONG_TOTALS = Statement(
    select(_t.id, _t.name)
    .outerjoin_from(targets, _approved, _approved.c.target_id == _t.id)
    .where(_t.total != func.coalesce(_approved.c.total, 0))
)
_BAD_ALIASES = Statement(
    select(_t.id, _t.name)
    .join_from(targets, _other, _other.c.id == _t.moved_to)
    .where(_other.c.moved_to.is_not(None) | exists().where(_c.target_id == _t.id))
)
_MOVED_TO = Statement(select(_t.moved_to).where(_t.id == param("id")))
_END_ALIAS = Statement(update(targets).where(_t.id == param("id")).values(moved_to=None))
_UNWIPED = Statement(
    select(_c.id).where(
        _c.status == word("deleted"), _has_text | _c.guest_name.is_not(None) | _c.guest_email.is_not(None)
    )
)
_UNINDEXED = Statement(select(_c.id).where(_has_text, ~exists().where(search.c.rowid == _c.seq)))
_STALE_TERMS = Statement(select(search.c.rowid).where(~exists().where(_c.seq == search.c.rowid, _has_text)))
_OVERDUE = Statement(select(outbox.c.channel).where(outbox.c.due_at < param("before")))
_THREAD = Statement(select(*COLUMNS).where(_c.target_id == param("id")).order_by(_c.created_at, _c.id))


def file_faults(tx: Tx) -> list[str]:
    """SQLite's own check of its file."""
    if tx.kind != "sqlite":
        return []
    if SEARCH_TABLE in tx.column(_NAMES):
        # Until it is read, FTS5 keeps its view from before another connection's write, and calls that damage.
        tx.column(_ANY_TERMS)
    return [line for line in tx.column(_QUICK_CHECK) if line != "ok"]


def missing_tables(tx: Tx) -> list[str]:
    return sorted({SEARCH_TABLE, *map(str, whole_schema().tables)}.difference(tx.column(_NAMES)))


def missing_indexes(tx: Tx) -> list[Index]:
    present = set(tx.column(_NAMES))
    tables = whole_schema().tables.values()
    return [index for table in tables for index in table.indexes if index.name not in present]


def create_missing_indexes(tx: Tx) -> None:
    with engine_on(tx).connect() as connection:
        for index in missing_indexes(tx):
            index.create(connection)


def dangling(tx: Tx) -> Iterator[str]:
    """Each reference to a row that is not there, but for a comment's to its parent."""
    for table in whole_schema().tables.values():
        for reference in table.foreign_keys:
            column = reference.parent
            if column is not _c.parent_id:
                found = exists().where(reference.column.table.alias().c[reference.column.name] == column)
                for value in tx.column(select(column).where(column.is_not(None), ~found).distinct()):
                    yield f"{column} = {value}"


def places(tx: Tx) -> Iterator[Placed]:
    return map(Placed._make, tx.stream(_PLACES))


def wrong_totals(tx: Tx) -> dict[int, str]:
    """Targets' names by id."""
    return dict(tx.rows(_WRONG_TOTALS))


def bad_aliases(tx: Tx) -> dict[int, str]:
    """Those that hold comments of their own, or stand for another alias."""
    return dict(tx.rows(_BAD_ALIASES))


def settle_alias(tx: Tx, target_id: int) -> int:
    """The target at the end of a chain of aliases. If the chain is a loop, that opens it."""
    seen = set()
    while (onward := tx.value(_MOVED_TO, id=target_id)) is not None:
        seen.add(target_id)
        if onward in seen:
            tx.run(_END_ALIAS, id=target_id)
        else:
            target_id = onward
    return target_id


def unwiped(tx: Tx) -> list[str]:
    """Deleted comments that still hold a text or a guest's details."""
    return tx.column(_UNWIPED)


def unindexed(tx: Tx) -> list[str]:
    return tx.column(_UNINDEXED)


def stale_terms(tx: Tx) -> list[int]:
    """Row numbers in the search index for which there is no text."""
    return tx.column(_STALE_TERMS)


def overdue_jobs(tx: Tx, before: int) -> list[str]:
    """The channel of each job that has been due since `before`."""
    return tx.column(_OVERDUE, before=before)


def thread(tx: Tx, target_id: int) -> list[Comment]:
    """Every comment of a target, oldest first."""
    return list(map(Comment._make, tx.stream(_THREAD, id=target_id)))
