"""Webhooks to a receiver on loopback, and what the worker costs the requests that share its core.

Sizes: `backlog`, `samples`, and `seconds` and `rounds` (of each load).
"""

import statistics
import time
from collections.abc import Callable, Iterator

from bench.client import get, with_json
from bench.processes import LOAD_CORE, BenchError, cpu_seconds, pinned
from bench.results import Row, at_least, at_most
from bench.run import Run
from bench.servers.vetka import Vetka
from bench.threads import Thread, discussion
from bench.workloads import cached_reads, new_posts, published_writes
from tests.support.receivers import Receiver

DRAIN_RATE = 50


def measure(run: Run) -> Iterator[Row]:
    thread = discussion("usual", 2000)
    seconds = run.size("seconds", 3, quick=1)
    samples = run.size("samples", 20, quick=3)
    yield from _with_no_channel(run.vetka(), seconds)

    with pinned(LOAD_CORE):
        receiver = run.cleanup.enter_context(Receiver())
    vetka = run.vetka(**{f"VETKA_{name.upper()}": value for name, value in receiver.config.items()})
    vetka.load([thread])
    vetka.publish_at_once()
    with vetka.running():
        slowest = max(_first_delivery_ms(vetka, receiver, thread) for _ in range(samples))
        yield Row(f"Submission to first webhook, slowest of {samples}", "ms", slowest, target=at_most(1000))
        rate = _webhooks_per_second(vetka, receiver, run.size("backlog", 5000, quick=1000))
        yield Row("Webhooks from a backlog", "per second", rate, target=at_least(500))
        yield from _reads_beside_a_backlog(vetka, receiver, thread, seconds, run.size("rounds", 3, quick=1))
        yield _submissions_beside_a_hang(vetka, receiver, thread, samples * 10)
        yield Row("Peak memory with a webhook", "MiB", vetka.memory_mib(), target=at_most(120))


def _with_no_channel(vetka: Vetka, seconds: int) -> Iterator[Row]:
    inbox = discussion("inbox", 1)
    vetka.load([inbox])
    vetka.publish_at_once()
    with vetka.running():
        _drain(vetka)
        vetka.wait_until_idle()
        before = cpu_seconds(vetka.pid)
        time.sleep(seconds * 3)
        yield Row("An idle server", "% of a core", (cpu_seconds(vetka.pid) - before) / (seconds * 3) * 100)
        writes = published_writes(vetka, inbox, seconds)
        work = "Published writes with no channel"
        yield Row(work, "requests/s", writes.per_second, target=at_least(850), failed=writes.failed)


def _first_delivery_ms(vetka: Vetka, receiver: Receiver, thread: Thread) -> float:
    """From before the request, so it includes the commit. It starts just after a poll: the worst case."""
    _drain(vetka)
    receiver.requests.clear()
    began = time.perf_counter()
    vetka.send(next(new_posts(vetka, thread, 1)))
    _wait(lambda: bool(receiver.requests), pause=0.002)
    return (time.perf_counter() - began) * 1000


def _webhooks_per_second(vetka: Vetka, receiver: Receiver, count: int) -> float:
    _drain(vetka)
    receiver.requests.clear()
    began = time.perf_counter()
    _emit(vetka, count)
    _wait(lambda: len(receiver.requests) >= count)
    elapsed = time.perf_counter() - began
    _drain(vetka)
    if len({request.headers["webhook-id"] for request in receiver.requests}) != len(receiver.requests):
        raise BenchError("a webhook was delivered twice")
    return count / elapsed


def _reads_beside_a_backlog(
    vetka: Vetka, receiver: Receiver, thread: Thread, seconds: int, rounds: int
) -> Iterator[Row]:
    quiet, busy, drain_rates = [], [], []
    for _ in range(rounds):
        quiet.append(cached_reads(vetka, thread, seconds))
        receiver.seconds_each = 1 / DRAIN_RATE
        receiver.requests.clear()
        _emit(vetka, DRAIN_RATE * (seconds + 3))
        _wait(lambda: bool(receiver.requests))
        busy.append(cached_reads(vetka, thread, seconds))
        receiver.seconds_each = 0
        _drain(vetka)
        times = [request.at for request in receiver.requests]
        drain_rates.append(sum(at < times[0] + seconds for at in times) / seconds)
    alone, beside = (statistics.median(load.per_second for load in loads) for loads in (quiet, busy))
    yield Row(
        "Cached reads while a backlog drains",
        "requests/s",
        beside,
        {"no backlog": alone},
        at_least(0.8, of="no backlog"),
        failed=sum(load.failed for load in quiet + busy),
    )
    yield Row(f"That backlog, to a receiver that takes {DRAIN_RATE}", "per second", min(drain_rates))


def _submissions_beside_a_hang(vetka: Vetka, receiver: Receiver, thread: Thread, count: int) -> Row:
    def median_ms() -> float:
        return statistics.median(vetka.send(post).ms for post in new_posts(vetka, thread, count))

    usual = median_ms()
    _drain(vetka)
    receiver.requests.clear()
    receiver.answering.clear()
    _emit(vetka, 1)
    _wait(lambda: bool(receiver.requests))
    hanging = median_ms()
    receiver.answering.set()
    return Row(
        "A submission while the receiver hangs", "ms", hanging, {"usual": usual}, at_most(1.5, of="usual")
    )


def _emit(vetka: Vetka, count: int) -> None:
    """Each newly registered target is one `ThreadChanged`."""
    for start in range(0, count, 1000):
        ids = (f"{time.time_ns()}-{number}" for number in range(start, min(count, start + 1000)))
        items = [{"commentable_type": "page", "commentable_id": name} for name in ids]
        vetka.send(with_json("POST", "/api/v1/admin/targets/bulk", {"items": items}, vetka.admin))


def _drain(vetka: Vetka) -> None:
    _wait(lambda: not vetka.send(get("/api/v1/admin/deliveries/backlog", vetka.admin)).json()["data"])


def _wait(condition: Callable[[], bool], pause: float = 0.02) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise BenchError("the webhooks did not arrive")
        time.sleep(pause)
