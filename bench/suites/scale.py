"""A large site whose reads are spread evenly over its threads, so that the cache mostly misses.

It finds the highest sustained rate with 1% writes, then holds 70% of it for ten minutes. A shared machine's
speed drifts, so the sustained rate is the one that every turn at full load reaches.
Sizes: `comments`, `targets`, `turns` and their `seconds`, `soak_seconds`, and `rate` to soak at a given one.
"""

import dataclasses
import itertools
import random
import secrets
import statistics
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait

import psutil

from bench import large_site
from bench.client import Request
from bench.load import Throughput, saturate
from bench.open_loop import offer, percentile_ms
from bench.probe import probing
from bench.processes import SERVER_CORE, BenchError, disk_reads
from bench.results import Row, at_most
from bench.run import Run
from bench.servers.vetka import Vetka
from bench.threads import texts

SHARE_OF_HIGHEST_RATE = 0.7
PERIOD_SECONDS = 10
READ_P99_MS = {"sqlite": 20, "postgresql": 50}


def measure(run: Run) -> Iterator[Row]:
    comments = run.size("comments", 5_000_000, quick=100_000)
    targets = run.size("targets", 100_000, quick=2000)
    turns, seconds = run.size("turns", 8, quick=1), run.size("seconds", 10, quick=2)
    soak_seconds = run.size("soak_seconds", 600, quick=8)

    vetka = run.kept_vetka(f"site-{comments}-{targets}", lambda new: large_site.fill(new, comments, targets))
    run.cleanup.enter_context(vetka.running())
    for number in 0, targets // 2, targets - 1:
        nodes = vetka.nodes(vetka.send(vetka.page(large_site.thread(number))))
        if nodes < large_site.original(number, comments // targets).nodes_on_first_page():
            raise BenchError(f"thread {number} is short of comments; remove {vetka.folder}")

    reads, writes = _reads(vetka, targets), _writes(vetka, targets)
    _saturate(vetka, 1, reads, writes)  # only warms up
    before = disk_reads()
    results = [_saturate(vetka, seconds, reads, writes) for _ in range(turns)]
    from_disk = {"at the highest rate": (disk_reads() - before) / sum(each.succeeded for each in results)}
    rates = [each.per_second for each in results]
    yield Row(
        f"Highest rate held in each of {turns} turns, {comments:,} comments over {targets:,} targets",
        "requests/s",
        min(rates),
        {"mean": statistics.mean(rates), "best turn": max(rates)},
        failed=sum(each.failed for each in results),
    )

    traffic = (next(writes if n % 100 == 0 else reads) for n in itertools.count(1))
    rate = run.size("rate", 0, quick=0) or min(rates) * SHARE_OF_HIGHEST_RATE
    memory, wal, busy = [], [], []
    psutil.cpu_percent(percpu=True)  # each call measures from the one before
    before = disk_reads()
    with probing() as probe, ThreadPoolExecutor(1) as pool:
        soak = pool.submit(offer, vetka.port, traffic, rate, soak_seconds)
        while wait([soak], timeout=1).not_done:
            memory.append(vetka.memory_mib(peak=False))
            busy.append(psutil.cpu_percent(percpu=True)[SERVER_CORE])
            wal.append(sum(file.stat().st_size for file in vetka.data_dir.glob("*-wal")) / 2**20)
    latencies = soak.result()

    load = f"at {rate:,.0f} requests/s for {soak_seconds} s"
    target = at_most(READ_P99_MS[run.database])
    yield Row(f"Read p99 {load}", "ms", latencies.percentile_ms("GET", 99), {}, target, latencies.failed)
    yield Row("Read median", "ms", latencies.percentile_ms("GET", 50))
    yield Row("Write p99", "ms", latencies.percentile_ms("POST", 99))
    # These say how much of a slow result is the machine's, or this client's.
    yield from _by_period(latencies.by_method["GET"], probe, max(1, soak_seconds // PERIOD_SECONDS))
    yield Row("The server's core was busy", "% of the time", statistics.mean(busy))
    yield Row("Seconds in which it was 95% busy", "% of all", 100 * statistics.mean(b >= 95 for b in busy))
    yield Row(
        "Disk reads for each request", "reads", (disk_reads() - before) / (rate * soak_seconds), from_disk
    )
    yield Row("The client's own delay, p99", "ms", percentile_ms(latencies.lateness, 99))
    yield Row("Peak memory of one worker", "MiB", vetka.memory_mib(), target=at_most(120))
    yield _growth("Memory", memory, 1.1)
    if run.database == "sqlite":
        yield _growth("WAL", wal, 1.5)


def _saturate(vetka: Vetka, seconds: int, reads: Iterator[Request], writes: Iterator[Request]) -> Throughput:
    some_reads, some_writes = itertools.islice(reads, seconds * 3000), itertools.islice(writes, seconds * 200)
    return saturate(vetka, seconds, reads=some_reads, writes=some_writes)


def _by_period(reads: list[float], probe: list[float], periods: int) -> Iterator[Row]:
    """Both lists are in order of time and evenly spread, so their equal parts cover the same seconds."""

    def parts(samples: list[float]) -> Iterator[list[float]]:
        return (
            samples[len(samples) * n // periods : len(samples) * (n + 1) // periods] for n in range(periods)
        )

    tails = (percentile_ms(part, 99) for part in parts(reads))
    ranked = sorted(zip(tails, map(statistics.mean, parts(probe)), strict=True))
    (usual_tail, _), (worst_tail, worst_probe) = ranked[periods // 2], ranked[-1]
    label = f"median {PERIOD_SECONDS} s"
    yield Row(f"Read p99 in the worst {PERIOD_SECONDS} s", "ms", worst_tail, {label: usual_tail})
    yield Row("Fixed work on that core just then", "ms", worst_probe, {"whole soak": statistics.mean(probe)})


def _growth(what: str, samples: list[float], allowed: float) -> Row:
    """The first quarter is left out, as caches fill in it."""
    quarter = max(1, len(samples) // 4)
    early, late = max(samples[quarter : 2 * quarter]), max(samples[-quarter:])
    beside = "second quarter"
    return Row(
        f"{what} in the soak's last quarter", "MiB", late, {beside: early}, at_most(allowed, of=beside)
    )


def _reads(vetka: Vetka, targets: int) -> Iterator[Request]:
    """Through both APIs by turns, and compressed, as browsers ask."""
    rng = random.Random(0)
    for api in itertools.cycle([vetka.through("comments"), vetka.through("posts")]):
        page = api.page(large_site.thread(rng.randrange(targets)))
        yield dataclasses.replace(page, headers={**page.headers, "Accept-Encoding": "gzip"})


def _writes(vetka: Vetka, targets: int) -> Iterator[Request]:
    """The data set is kept, so the texts differ in each run: a repeat would be refused."""
    rng = random.Random(1)
    for visitor, text in enumerate(texts(secrets.token_hex())):
        yield vetka.post(large_site.thread(rng.randrange(targets)), text, visitor)
