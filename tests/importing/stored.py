"""Looks at what an import left in the database."""

from collections import Counter

from sqlalchemy import select

from tests.importing.samples import PAGE
from vetka.domain.comments import Comment
from vetka.domain.paths import path_key
from vetka.domain.tree import belongs_in_tree
from vetka.store import comments
from vetka.store.tables import whole_schema
from vetka.store.tables.comments import targets

THREAD = ("url", PAGE)


def everything(site):
    with site.db.read() as tx:
        return {name: tx.rows(select(table)) for name, table in whole_schema().tables.items()}


def stored(site):
    with site.db.read() as tx:
        return [Comment._make(each) for each in tx.rows(select(*comments.COLUMNS).order_by("path"))]


def by_body(site):
    return {comment.body: comment for comment in stored(site)}


def counts(report):
    return report.created, report.updated, report.skipped


def problems(report):
    return [(problem.external_id, problem.code) for problem in report.problems]


def shape(nodes):
    return [(node["body"], shape(node["replies"])) if node["replies"] else node["body"] for node in nodes]


def check_tree(site):
    rows = {comment.id: comment for comment in stored(site)}
    replies = Counter(comment.parent_id for comment in rows.values() if comment.in_tree)
    for comment in rows.values():
        parent = rows[comment.parent_id] if comment.parent_id else None
        above = (parent.path, parent.depth + 1, parent.root_id) if parent else (b"", 0, comment.id)
        assert comment.path == above[0] + path_key(comment.created_at, comment.id)
        assert (comment.depth, comment.root_id) == above[1:]
        assert (comment.reply_count, comment.in_tree) == (replies[comment.id], belongs_in_tree(comment))
    with site.db.read() as tx:
        totals = Counter(dict(tx.rows(select(targets.c.id, targets.c.total))))
    assert +totals == Counter(comment.target_id for comment in rows.values() if comment.is_approved)
