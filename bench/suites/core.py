"""Reading and writing one thread, beside Isso and Remark42.

Sizes: `thread`, `long_thread`, `replies`, `seconds` and `rounds` (of each load), and `samples`.
"""

import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence

from bench.load import Throughput
from bench.results import Row, Target, at_least, at_most, faster
from bench.run import Run
from bench.servers.base import Server
from bench.servers.vetka import Vetka
from bench.threads import PAGE_REPLIES, Thread, discussion, from_parents
from bench.workloads import (
    cached_reads,
    check_page,
    mixed,
    page_after_write_ms,
    published_writes,
    rates_by_turns,
)


def measure(run: Run) -> Iterator[Row]:
    thread = discussion("usual", run.size("thread", 2000, quick=2000))
    nodes = thread.nodes_on_first_page()
    long = discussion("long", run.size("long_thread", 200_000, quick=4000))
    replies = run.size("replies", 10_000, quick=500)
    wide = from_parents("wide", [None] * (nodes - PAGE_REPLIES) + [1] * replies)
    inbox = discussion("inbox", 1)
    seconds = run.size("seconds", 2, quick=1)
    rounds = run.size("rounds", 3, quick=1)
    samples = run.size("samples", 60, quick=5)

    vetka = run.vetka()
    vetka.load([thread, long, wide, inbox])
    vetka.publish_at_once()
    run.cleanup.enter_context(vetka.running())
    apis = [vetka.through("comments"), vetka.through("posts")]
    peers = run.peers()
    for peer in peers:
        peer.load([thread, inbox])
        check_page(peer, thread, nodes)
    for api in apis:
        for each in thread, long, wide:
            check_page(api, each, nodes)

    def rates(
        work: str, workload: Callable[[Server], Throughput], rounds: int, times: float | None
    ) -> Iterator[Row]:
        return rates_by_turns(
            work, workload, rounds, apis, peers, at_least(times, of="Remark42") if times else None
        )

    # On PostgreSQL only the cached page has a target.
    sqlite = run.database == "sqlite"
    work = f"Cached page of {nodes} comments"
    yield from rates(work, lambda s: cached_reads(s, thread, seconds), rounds, 3 if sqlite else 2)

    peer_times = {peer.name: _after_write(peer, [thread], max(3, samples // 8))[0] for peer in peers}
    others = {f"thread of {len(long.comments):,}": long, f"a parent with {replies:,} replies": wide}
    for api in apis:
        yield from _after_write_rows(api, thread, others, samples, peer_times, with_targets=sqlite)

    # Remark42 spends half a second on each rebuild, so a short run would see too few of them.
    work = "99% reads and 1% writes"
    yield from rates(work, lambda s: mixed(s, thread, seconds * 3), 1, 50 if sqlite else None)
    work = "Published writes"
    yield from rates(work, lambda s: published_writes(s, inbox, seconds), rounds, 2 if sqlite else None)

    memory = {peer.name: peer.memory_mib() for peer in peers}
    yield Row("Peak memory of one worker", "MiB", vetka.memory_mib(), memory, at_most(120))


def _after_write(server: Server, threads: Sequence[Thread], samples: int) -> list[float]:
    """The median time for each thread. They take turns too."""
    turns = [[page_after_write_ms(server, thread) for thread in threads] for _ in range(samples)]
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def _after_write_rows(
    api: Vetka,
    thread: Thread,
    others: Mapping[str, Thread],
    samples: int,
    peer_times: Mapping[str, float],
    *,
    with_targets: bool,
) -> Iterator[Row]:
    def row(shape: str, ms: float, beside: Mapping[str, float], target: Target) -> Row:
        work = f"Page right after a write, {shape}, {api.api} API"
        return Row(work, "ms", ms, beside, target if with_targets else None)

    usual = f"thread of {len(thread.comments):,}"
    usual_ms, *times = _after_write(api, [thread, *others.values()], samples)
    yield row(usual, usual_ms, peer_times, faster(10, than=min(peer_times, key=peer_times.__getitem__)))
    for shape, ms in zip(others, times, strict=True):
        yield row(shape, ms, {usual: usual_ms}, at_most(1.5, of=usual))
