"""Reads of the public tree. Each is a bounded index scan, so its cost follows the nodes that it returns."""

from collections.abc import Collection
from itertools import starmap
from typing import Any

from sqlalchemy import ColumnElement, FromClause, LargeBinary, Select, case, cast, select, true, tuple_

from vetka.domain.comments import Comment
from vetka.domain.cursors import Position, Sort
from vetka.domain.nodes import Node
from vetka.domain.paths import END
from vetka.store.sql import Kind, Statement, Tx, one_of, param, word
from vetka.store.tables.comments import PUBLIC_REPLY, PUBLIC_ROOT, authors, comments

_c = comments.c


def select_nodes(source: FromClause = comments) -> Select[*tuple[Any, ...]]:
    """The fields of `Node`, in order. A placeholder's text and name never leave the database."""
    c = source.c
    shown = c.status == word("approved")
    author_name = select(authors.c.name).where(authors.c.id == c.author_id).scalar_subquery()
    return select(
        *(c.seq, c.id, c.parent_id, c.reply_to_id, c.depth, c.status, c.created_at, c.reply_count),
        -c.rank,
        c.pinned_at,
        case((shown, c.body)),
        case((shown & c.author_id.is_not(None), author_name), (shown, c.guest_name)),
        c.author_id.is_(None),
        c.is_staff,
        c.deleted_by_author,
    )


def as_nodes(rows: list[Any]) -> list[Node]:
    return list(starmap(Node, rows))


def _roots(after: ColumnElement[bool], *order: ColumnElement[Any]) -> Statement:
    in_thread = select_nodes().where(_c.target_id == param("target_id"), PUBLIC_ROOT, after)
    return Statement(in_thread.order_by(*order).limit(param("limit")))


_ROOTS = {
    "oldest": _roots(_c.path > param("path"), _c.path),
    "newest": _roots(_c.path < param("path"), _c.path.desc()),
    "top": _roots(tuple_(_c.rank, _c.path) > tuple_(param("rank"), param("path")), _c.rank, _c.path),
}
_REPLIES = Statement(
    select_nodes()
    .where(_c.parent_id == param("parent_id"), PUBLIC_REPLY, _c.path > param("path"))
    .order_by(_c.path)
    .limit(param("limit"))
)
_BY_IDS = Statement(select_nodes().where(one_of(_c.id, "ids"), _c.in_tree).order_by(_c.path))
_PINNED = Statement(
    select_nodes()
    .where(_c.target_id == param("target_id"), _c.pinned_at.is_not(None))
    .order_by(_c.pinned_at.desc())
)


_TOP = comments.alias("top")


def _first_under_each(*conditions: ColumnElement[bool]) -> Statement:
    """For each comment in `seqs`, the first `limit` replies that meet the conditions, in path order."""

    def first(*columns: Any) -> Select[*tuple[Any, ...]]:
        matching = select(*columns).where(PUBLIC_REPLY, *conditions)
        return matching.order_by(_c.path).limit(param("limit")).correlate(_TOP)

    def build(kind: Kind) -> Select[*tuple[Any, ...]]:
        # SQLite has no LATERAL, but runs a correlated IN the same way: once for each outer row.
        found: FromClause
        if kind == "sqlite":
            found = comments.alias("found")
            source = _TOP.join(found, found.c.seq.in_(first(_c.seq)))
        else:
            found = first(comments).lateral("found")
            source = _TOP.join(found, true())
        return (
            select_nodes(found).select_from(source).where(one_of(_TOP.c.seq, "seqs")).order_by(found.c.path)
        )

    return Statement(build)


def _below_top(suffix: str) -> ColumnElement[bytes]:
    return cast(_TOP.c.path.op("||")(param(suffix)), LargeBinary)


_FIRST_REPLIES = _first_under_each(_c.parent_id == _TOP.c.id)
_DESCENDANTS = _first_under_each(
    _c.target_id == _TOP.c.target_id,
    _c.root_id == _TOP.c.root_id,
    _c.path > _below_top("start"),
    _c.path < _below_top("end"),
    _c.depth <= param("max_depth"),
)


def roots(tx: Tx, target_id: int, sort: Sort, after: Position | None, limit: int) -> list[Node]:
    path = after.key if after else END if sort == "newest" else b""
    rank = -after.votes if after else -(2**31)
    return as_nodes(tx.rows(_ROOTS[sort], target_id=target_id, path=path, rank=rank, limit=limit))


def replies(tx: Tx, parent: Comment, after: Position | None, limit: int) -> list[Node]:
    """Direct replies, oldest first."""
    path = parent.path + (after.key if after else b"")
    return as_nodes(tx.rows(_REPLIES, parent_id=parent.id, path=path, limit=limit))


def descendants(
    tx: Tx, parents: Collection[Node], limit: int, max_depth: int, after: Position | None = None
) -> list[Node]:
    """The first `limit` descendants of each parent, depth first, beyond its direct reply `after`."""
    seqs = [node.seq for node in parents if node.reply_count]
    if not (seqs and limit):
        return []
    start = after.key + END if after else b""
    return as_nodes(tx.rows(_DESCENDANTS, seqs=seqs, start=start, end=END, max_depth=max_depth, limit=limit))


def first_replies(tx: Tx, parents: Collection[Node], limit: int) -> list[Node]:
    """The first `limit` direct replies of each parent."""
    seqs = [node.seq for node in parents if node.reply_count]
    return as_nodes(tx.rows(_FIRST_REPLIES, seqs=seqs, limit=limit)) if seqs else []


def by_ids(tx: Tx, ids: Collection[str]) -> list[Node]:
    """Those of the comments that are in the tree, depth first. The caller checks their target."""
    return as_nodes(tx.rows(_BY_IDS, ids=ids))


def pinned(tx: Tx, target_id: int) -> list[Node]:
    return as_nodes(tx.rows(_PINNED, target_id=target_id))
