"""A page takes a fixed number of queries, and none of them reads more as the thread grows."""

import re
from contextlib import contextmanager

import psycopg
import pytest

from tests.support.api import POST
from tests.support.planting import chain, plant
from vetka.actions.submit import Submission, submit
from vetka.domain.actors import Actor, Role, User
from vetka.domain.cursors import Position
from vetka.domain.targets import TargetKey
from vetka.reading.threads import PageQuery, read_branch, read_counts, read_page
from vetka.store import comments

KEY = TargetKey(*POST)


@contextmanager
def queries_of(site):
    site.settings()  # they are read once, and then kept
    seen = []
    site.db.observer = lambda sql, values: seen.append((sql, values))
    yield seen
    site.db.observer = None


def work_of(site, sql, values):
    """Steps of SQLite's machine, or the rows that PostgreSQL's plan touched."""
    with site.db.read(by_index=True) as tx:
        if tx.kind == "postgresql":  # the one plan that serves all values, as in a server
            names = list(dict.fromkeys(re.findall(r"%\((\w+)\)s", sql)))
            numbered = sql % {name: f"${number}" for number, name in enumerate(names, 1)}
            cursor = psycopg.ClientCursor(tx.connection)
            cursor.execute(f"PREPARE probe AS {numbered}")
            arguments = f"({', '.join(['%s'] * len(names))})" if names else ""
            explain = f"EXPLAIN (ANALYZE, FORMAT JSON) EXECUTE probe{arguments}"
            [plan] = cursor.execute(explain, [values[name] for name in names]).fetchone()[0]
            cursor.execute("DEALLOCATE probe")
            return rows_touched(plan["Plan"])
        steps = []
        tx.connection.set_progress_handler(lambda: steps.append(1), 10)
        tx.connection.execute(sql, values).fetchall()
        tx.connection.set_progress_handler(None, 0)
        return len(steps)


def rows_touched(node):
    own = (node["Actual Rows"] + node.get("Rows Removed by Filter", 0)) * node["Actual Loops"]
    return own + sum(map(rows_touched, node.get("Plans", ())))


@pytest.mark.parametrize("shape", [[None, 0], [None] * 40 + list(range(40)) * 3, chain(20)], ids=len)
def test_query_counts_do_not_depend_on_the_tree(site, shape):
    root, *_ = plant(site, POST, shape)
    with queries_of(site) as page:
        read_page(site, KEY, PageQuery())
    with queries_of(site) as branch:
        read_branch(site, KEY, root, None)
    with queries_of(site) as counts:
        read_counts(site, "post", [KEY, *(TargetKey("post", str(number)) for number in range(99))])
    assert (len(page), len(branch), len(counts)) == (3, 5, 2)


def test_a_deep_reply_takes_no_more_queries_than_a_shallow_one(site):
    planted = plant(site, POST, chain(6))
    staff = Actor(User("1", "Sample Editor"), Role.EDITOR)
    submit(site, staff, Submission(KEY, "the first, which adds the author"))
    counts = []
    for parent in (planted[0], planted[-1]):
        with queries_of(site) as seen:
            submit(site, staff, Submission(KEY, "a reply", parent))
        counts.append(len(seen))
    assert counts[0] == counts[1] == 16


@pytest.mark.parametrize("statistics", ["ANALYZE", "SELECT 'none'"])
def test_no_plan_scans_a_large_thread(site, statistics):
    plant(site, POST, [None] * 4000, status="pending")
    planted = plant(site, POST, [None] * 4000 + [0] * 4000 + list(range(1, 4000)))
    for number in range(200):  # the average thread is small
        plant(site, ("article", number), [None, 0])
    with site.db.peek() as tx:
        if tx.kind == "postgresql":
            tx.connection.execute(statistics)
        root, reply = (
            Position(row.created_at, row.id) for row in (comments.get(tx, planted[i]) for i in (3000, 7000))
        )
    with queries_of(site) as seen:
        for sort in ("oldest", "newest", "top"):
            read_page(site, KEY, PageQuery(sort=sort, with_pinned=True))
            read_page(site, KEY, PageQuery(sort=sort, after=root))
        read_page(site, KEY, PageQuery(parent_id=planted[0], after=reply))
        read_branch(site, KEY, planted[0], planted[7980])
    for sql, values in seen:
        assert work_of(site, sql, values) < 1000, sql
    assert work_of(site, "SELECT max(body) FROM comments WHERE in_tree AND parent_id IS NULL", {}) > 1000
