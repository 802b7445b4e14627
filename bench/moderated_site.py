"""The large site with queues: every comment is in the search index, and some are out of the public tree."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from bench import large_site
from bench.servers.vetka import Vetka
from vetka.store import tallies
from vetka.store.drivers import driver_for
from vetka.store.sql import Tx

THREAD_SIZE = 100
PENDING_PERCENT, SPAM_PERCENT, REJECTED_PERCENT = 10, 3, 1


def recipe(comments: int) -> tuple[str, Callable[[Vetka], None]]:
    """The arguments for `Run.kept_vetka` and `Run.copied_vetka`."""
    return f"console-{comments}", partial(_fill, comments=comments)


def _fill(vetka: Vetka, comments: int) -> None:
    large_site.fill(vetka, comments, comments // THREAD_SIZE)
    vetka.configure(rejected_retention_days=36_500)  # or the daily purge would wipe the old spam
    driver = driver_for(vetka.database_url, vetka.data_dir)
    sqlite = driver.kind == "sqlite"
    with closing(driver.connect()) as connection:
        if sqlite:
            for pragma in "journal_mode=OFF", "synchronous=OFF", "secure_delete=OFF", "cache_size=-500000":
                connection.execute(f"PRAGMA {pragma}")
        connection.execute("BEGIN")
        for statement in _statements(comments, sqlite):
            connection.execute(statement)
        tallies.recount(Tx(connection, driver.kind))
        connection.execute("COMMIT")
        if not sqlite:
            connection.execute("VACUUM ANALYZE")


def _statements(comments: int, sqlite: bool) -> Iterator[str]:
    # A copy has its original's text, and so its terms.
    yield """CREATE TEMP TABLE known AS
        SELECT seq, body, terms FROM comment_search s JOIN comments ON seq = s.rowid"""
    yield "CREATE INDEX known_body ON known (body)"
    if sqlite:
        yield f"INSERT INTO comment_search (comment_search, rank) VALUES ('hashsize', {256 << 20})"
    else:
        yield "DROP INDEX ix_comment_search_terms"
    yield """INSERT INTO comment_search (rowid, terms)
        SELECT c.seq, terms FROM comments c JOIN known k ON k.body = c.body
        WHERE c.seq > (SELECT max(seq) FROM known) ORDER BY c.seq"""
    if sqlite:
        yield f"INSERT INTO comment_search (comment_search, rank) VALUES ('hashsize', {1 << 20})"
    else:
        yield "SET LOCAL maintenance_work_mem = '500MB'"
        yield "CREATE INDEX ix_comment_search_terms ON comment_search USING gin (terms)"
    # Roots with no replies can leave the tree without changing any other comment. These are scattered.
    yield """CREATE TEMP TABLE hidden AS
        SELECT seq, row_number() OVER (ORDER BY seq * 2654435761 % 1000003, seq) AS number
        FROM comments WHERE parent_id IS NULL AND reply_count = 0"""
    first = 0
    for status, is_spam, percent in (
        ("pending", False, PENDING_PERCENT),
        ("rejected", True, SPAM_PERCENT),
        ("rejected", False, REJECTED_PERCENT),
    ):
        last = first + comments * percent // 100
        yield f"""UPDATE comments
            SET status = '{status}', is_spam = {is_spam}, in_tree = false, was_public = false
            WHERE seq IN (SELECT seq FROM hidden WHERE number > {first} AND number <= {last})"""
        first = last
    yield """UPDATE targets SET total =
        (SELECT count(*) FROM comments WHERE target_id = targets.id AND status = 'approved')"""
    yield """INSERT INTO reports (id, comment_id, created_at, status, reason)
        SELECT id, id, created_at, 'open', 'Off topic' FROM comments
        WHERE status = 'approved' AND seq % 1000 = 0"""
