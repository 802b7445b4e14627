"""Approved comments, newest first: one thread's, or the whole site's."""

from sqlalchemy import select, tuple_

from vetka.domain.cursors import Position
from vetka.domain.nodes import Node
from vetka.store.sql import Statement, Tx, param, word
from vetka.store.tables.comments import comments
from vetka.store.tree import as_nodes, select_nodes

_c = comments.c

_IN_THREAD = Statement(
    select_nodes()
    .where(_c.target_id == param("target_id"), _c.status == word("approved"))
    .order_by(_c.created_at.desc())  # the index has no id, and an import may give thousands one time
    .limit(param("limit"))
)
_ON_SITE = Statement(
    select(_c.created_at, _c.id, _c.target_id)
    .where(
        _c.status == word("approved"), tuple_(_c.created_at, _c.id) < tuple_(param("created_at"), param("id"))
    )
    .order_by(_c.created_at.desc(), _c.id.desc())
    .limit(param("limit"))
)


def in_thread(tx: Tx, target_id: int, limit: int) -> list[Node]:
    nodes = as_nodes(tx.rows(_IN_THREAD, target_id=target_id, limit=limit))
    return sorted(nodes, key=lambda node: node.position, reverse=True)


def on_site(tx: Tx, before: Position, limit: int) -> list[tuple[Position, int]]:
    """Each comment's position and its target's id. The caller decides which targets are public."""
    rows = tx.rows(_ON_SITE, limit=limit, **before._asdict())
    return [(Position(created_at, comment_id), target_id) for created_at, comment_id, target_id in rows]
