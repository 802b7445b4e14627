"""The console on a large site with a long queue: pages, searches and bulk actions.

Sizes: `comments` (a tenth of them pending), `wave` and `samples`.
"""

import statistics
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from urllib.parse import urlencode

from bench import large_site, moderated_site
from bench.client import Request, get
from bench.processes import BenchError
from bench.results import Row, at_most
from bench.run import Run
from bench.servers.vetka import Vetka
from bench.threads import WORDS
from bench.tours.console import PAGES
from bench.tours.tour import found

WORD_RANKS = (0, 1100, 1500, 3000, 10_000, 19_000)


def measure(run: Run) -> Iterator[Row]:
    comments = run.size("comments", 1_000_000, quick=100_000)
    samples = run.size("samples", 15, quick=3)
    vetka = run.kept_vetka(*moderated_site.recipe(comments))
    run.cleanup.enter_context(vetka.running())

    def timed(work: str, path: str = "/admin", **query: str) -> Row:
        times = [vetka.send(get(path, vetka.admin, **query)).ms for _ in range(samples + 1)]
        return Row(work, "ms", statistics.median(times[1:]), target=at_most(50))

    def count(**query: str) -> int:
        page = vetka.send(get("/admin/matches", vetka.admin, **query))
        return int(found(r'data-matches="(\d+)"', page.body.decode()))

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
