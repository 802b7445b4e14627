"""Every API route and command on small, large and oddly shaped data, slowest first.

Each row is the slowest of the three. Reads are timed on a cache miss. Sizes: `comments` and `samples`.
"""

import dataclasses
import statistics
import sys
from collections.abc import Iterator

from bench.client import get
from bench.results import Row, at_most
from bench.run import Run
from bench.threads import Thread, discussion, from_parents
from bench.tours import Tour

READ_LIMIT_MS = 200
TARGETS = {"vetka --help": at_most(300)}
LEFT_OUT = {
    "GET /api/v1/comments/stream",  # it never ends
    # These two need a delivery that has used up its retries.
    "POST /api/v1/admin/deliveries/{id}/retry",
    "DELETE /api/v1/admin/deliveries/{id}",
}


def measure(run: Run) -> Iterator[Row]:
    size = run.size("comments", 50_000, quick=2000)
    samples = run.size("samples", 5, quick=1)
    articles = [discussion(f"article-{n}", 25, shape=n) for n in range(size // 50)]
    sites = {
        "small": [discussion("small", 200)],
        "large": [discussion("large", size // 2), *articles],
        "odd": [_odd_thread(size // 2)],
    }
    tours = {}
    for shape, threads in sites.items():
        vetka = run.vetka()
        imported = vetka.load(threads)
        vetka.publish_at_once()
        vetka.configure(site_feed_enabled=True)
        tour = tours[shape] = Tour(vetka, threads[0])
        with vetka.running():
            tour.routes()
            tour.ms.clear()  # first calls pay for imports and compiled statements
            for _ in range(samples):
                tour.routes()
            paths = vetka.send(get("/openapi.json")).json()["paths"]
        tour.ms["vetka import-legacy"].append(imported.seconds * 1000)
        tour.commands()

    rows = [_row(step, tours) for step in tour.ms]
    yield from sorted(rows, key=lambda row: (row.work.startswith("`vetka"), -row.value))

    described = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    untimed = described - {step.partition(", ")[0] for step in tour.ms} - LEFT_OUT
    for route in sorted(untimed):
        print(f"not timed: {route}", file=sys.stderr)
    yield Row("In OpenAPI but not timed", "routes", len(untimed), target=at_most(0))


def _row(step: str, tours: dict[str, Tour]) -> Row:
    medians = {shape: statistics.median(tour.ms[step]) for shape, tour in tours.items() if tour.ms[step]}
    failed = sum(tour.failed[step] for tour in tours.values())
    target = at_most(READ_LIMIT_MS) if step.startswith("GET") else TARGETS.get(step)
    name, comma, variant = step.partition(", ")
    return Row(f"`{name}`{comma}{variant}", "ms", max(medians.values(), default=0), medians, target, failed)


def _odd_thread(size: int) -> Thread:
    """A root with thousands of replies, a chain 32 deep, and a flood of held comments among the roots.

    Every text is as long as a submission may be.
    """
    public_roots, flood = 100, size * 3 // 5
    chain = [None, *range(2, 34)]
    parents = [None, *chain, *[None] * (flood + public_roots)]
    thread = from_parents("odd", parents + [1] * (size - len(parents)), length=2000)
    for index in range(1 + len(chain), 1 + len(chain) + flood):
        status = "pending" if index % 2 else "spam"
        thread.comments[index] = dataclasses.replace(thread.comments[index], status=status)
    return thread
