"""The comments block beside the comments API, both compressed, as browsers ask for them.

Sizes: `thread`, `long_thread`, `seconds`, `rounds` and `samples`.
"""

import dataclasses
import statistics
from collections.abc import Iterator

from bench.client import Request, get
from bench.load import saturate
from bench.processes import BenchError
from bench.results import Row, at_least, at_most
from bench.run import Run
from bench.servers.vetka import Vetka
from bench.threads import Thread, discussion, from_parents
from bench.workloads import new_posts

API = "comments API"
GZIP = {"Accept-Encoding": "gzip"}
ASSETS = ("/embed.js", "/embed.css", "/embed/live.js")


def measure(run: Run) -> Iterator[Row]:
    usual = discussion("usual", run.size("thread", 2000, quick=200))
    size = run.size("long_thread", 50_000, quick=2000)
    # The block's largest first page: every root has more replies than come with it.
    busy = from_parents("busy", [None] * 40 + [1 + number % 40 for number in range(size - 40)])
    seconds = run.size("seconds", 2, quick=1)
    rounds = run.size("rounds", 3, quick=1)
    samples = run.size("samples", 60, quick=10)

    vetka = run.vetka()
    vetka.load([usual, busy])
    vetka.publish_at_once()
    run.cleanup.enter_context(vetka.running())

    html = vetka.send(get("/embed/block", None, **busy.target)).body
    if html.count(b"<article") < 40:
        raise BenchError("the block shows too few comments")
    yield Row(f"First HTML, thread of {size:,}", "KB", len(html) / 1000, target=at_most(150))
    assets = sum(len(vetka.send(get(path, GZIP)).body) for path in ASSETS)
    yield Row("Script and CSS, gzipped", "bytes", assets, target=at_most(10_000))

    turns = [[saturate(vetka, seconds, reads=[page]) for page in _pages(vetka, usual)] for _ in range(rounds)]
    block, api = (statistics.median(each.per_second for each in its) for its in zip(*turns, strict=True))
    failed = sum(each.failed for turn in turns for each in turn)
    # Two runs of the same work differ by about a tenth.
    yield Row("Cached block", "requests/s", block, {API: api}, at_least(0.9, of=API), failed)

    for thread in usual, busy:
        times = [
            [_after_write_ms(vetka, thread, page) for page in _pages(vetka, thread)] for _ in range(samples)
        ]
        block, api = map(statistics.median, zip(*times, strict=True))
        work = f"Block right after a write, thread of {len(thread.comments):,}"
        yield Row(work, "ms", block, {API: api}, at_most(3, of=API))


def _pages(vetka: Vetka, thread: Thread) -> tuple[Request, Request]:
    return get("/embed/block", GZIP, **thread.target), dataclasses.replace(vetka.page(thread), headers=GZIP)


def _after_write_ms(vetka: Vetka, thread: Thread, page: Request) -> float:
    before = vetka.published(thread)
    vetka.send(*new_posts(vetka, thread, 1))
    ms = vetka.send(page).ms
    if vetka.published(thread) != before + 1:
        raise BenchError("the comment was not published, so the page may have come from the cache")
    return ms
