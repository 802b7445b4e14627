"""The console on a large site with a long queue: pages, searches and bulk actions.

Sizes: `comments` (a tenth of them pending), `wave` and `samples`.
"""

import re
import statistics
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlencode

from bench import large_site
from bench.client import Answer, Request, get
from bench.processes import BenchError
from bench.results import Row, at_most
from bench.run import Run
from bench.servers.vetka import Vetka
from bench.threads import WORDS
from vetka.store import tallies
from vetka.store.drivers import driver_for
from vetka.store.sql import Tx

THREAD_SIZE = 100
PAGES = [
    "overview",
    "targets",
    "settings",
    "bans",
    "words",
    "staff",
    "tokens",
    "deliveries",
    "audit",
    "privacy",
]
WORD_RANKS = (0, 1100, 1500, 3000, 10_000, 19_000)


def measure(run: Run) -> Iterator[Row]:
    comments = run.size("comments", 1_000_000, quick=100_000)
    samples = run.size("samples", 15, quick=3)
    vetka = run.kept_vetka(f"console-{comments}", lambda new: _fill(new, comments))
    run.cleanup.enter_context(vetka.running())

    def timed(work: str, path: str = "/admin", **query: str) -> Row:
        times = [vetka.send(get(path, vetka.admin, **query)).ms for _ in range(samples + 1)]
        return Row(work, "ms", statistics.median(times[1:]), target=at_most(50))

    def count(**query: str) -> int:
        return int(_one(r'data-matches="(\d+)"', vetka.send(get("/admin/matches", vetka.admin, **query))))

    yield timed(f"Queue of {count():,} pending, of {count(queue='all'):,} comments")
    for queue in "reported", "approved", "rejected", "spam", "deleted", "all":
        yield timed(f"Queue: {queue}", queue=queue)
    yield timed("Filter by page", target=f"post:{large_site.thread(7).id}")
    yield timed("Filter by author", author="reader7@example.org")
    yield timed("Filter by date", queue="approved", since="2024-01-01", until="2024-01-01")
    for word in (WORDS[rank] for rank in WORD_RANKS):
        matches = count(queue="all", q=word)
        for queue in "pending", "all":
            yield timed(f"Search in {queue} for a word of {matches:,} comments", queue=queue, q=word)
    yield timed("Search for a common word with a rare one", q=f"{WORDS[0]} {WORDS[19_000]}")
    yield timed("Search for a word that is nowhere", q="nowhere")
    for what, word in ("pending comments", ""), ("matches of the commonest word", WORDS[0]):
        row = timed(f"Exact count of {what}, before a bulk action", "/admin/matches", q=word)
        yield replace(row, target=None) if word else row
    for page in PAGES:
        yield timed(f"Page: {page}", f"/admin/{page}")
    yield from _bulk(vetka, run.size("wave", 20_000, quick=1000), count)
    yield Row("Peak memory of one worker", "MiB", vetka.memory_mib(), target=at_most(120))


def _bulk(vetka: Vetka, wave: int, count: Callable[[], int]) -> Iterator[Row]:
    """Each action is undone, which leaves the kept data set as it was."""

    def post(path: str, form: Mapping[str, object]) -> float:
        headers = {**vetka.admin, "Origin": vetka.url, "Content-Type": "application/x-www-form-urlencoded"}
        return vetka.send(Request("POST", f"/admin/{path}", headers, urlencode(form, doseq=True).encode())).ms

    def done_and_undone(path: str, form: Mapping[str, object]) -> tuple[int, float, float]:
        before = count()
        done, left = post(path, form), count()
        undone = post("undo", {})
        if left == before or count() != before:
            raise BenchError(f"{path} or its undoing did not take effect; remove {vetka.folder}")
        return before - left, done, undone

    for decision in "approve", "spam":
        size, *times = done_and_undone("decide", {"decision": decision, "item": _selection(vetka, 500)})
        for work, ms in zip((f"Bulk {decision} of {size}", "Undoing it"), times, strict=True):
            yield Row(work, "ms", ms, target=at_most(500))
    size, *times = done_and_undone("matches", {"decision": "spam", "before_seq": wave * 10 + 1})
    for work, ms in zip((f"Marking a wave of {size:,} as spam", "Undoing it"), times, strict=True):
        yield Row(work, "s", ms / 1000)


def _selection(vetka: Vetka, size: int) -> list[str]:
    items: list[str] = []
    cursor = ""
    while len(items) < size:
        request = get("/api/v1/admin/comments", vetka.admin, status="pending", limit=50, cursor=cursor)
        page = vetka.send(request).json()
        items += [f"{row['id']}:{row['lock_version']}" for row in page["data"]]
        cursor = page["meta"]["next_cursor"]
    return items


def _one(pattern: str, answer: Answer) -> str:
    if found := re.search(pattern, answer.body.decode()):
        return found[1]
    raise BenchError(f"the page has no {pattern}")


def _fill(vetka: Vetka, comments: int) -> None:
    """The large site, with every comment in the search index and some of them out of the public tree."""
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
    for status, is_spam, percent in ("pending", False, 10), ("rejected", True, 3), ("rejected", False, 1):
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
