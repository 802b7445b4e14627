"""Live updates to thousands of streams on one worker, and sorting by votes in a large thread.

Sizes: `streams`, `thread` (for sorting), `seconds` and `samples`.
"""

import random
import resource
import selectors
import socket
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from bench.client import HOST, Request, get, with_json
from bench.load import Throughput
from bench.processes import BenchError
from bench.results import Row, at_least, at_most
from bench.run import Run
from bench.servers.base import address
from bench.servers.vetka import NO_RATE_LIMIT, Vetka, as_user
from bench.threads import Thread, discussion
from bench.workloads import cached_reads, new_posts

VOTES = 1000


def measure(run: Run) -> Iterator[Row]:
    yield from _streams(run)
    yield from _sorting(run)


class Audience:
    """Open streams of one thread, each from a network of its own."""

    def __init__(self, vetka: Vetka, thread: Thread, size: int, cleanup: ExitStack) -> None:
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if most < 1.5 * size:
            raise BenchError(f"{size:,} streams need a higher limit on open files than {most:,}")
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self._selector = cleanup.enter_context(selectors.DefaultSelector())
        for visitor in range(size):
            request = get("/api/v1/comments/stream", {"X-Forwarded-For": address(visitor)}, **thread.target)
            connection = cleanup.enter_context(socket.create_connection((HOST, vetka.port), timeout=30))
            connection.sendall(request.to_bytes(vetka.port))
            if not (answer := connection.recv(4096)).startswith(b"HTTP/1.1 200"):
                raise BenchError(f"stream {visitor} was refused: {answer[:200]!r}")
            self._selector.register(connection, selectors.EVENT_READ)

    def wait_for(self, text: bytes) -> None:
        """Until every stream has brought it."""
        unaware = dict.fromkeys((key.fileobj for key in self._selector.get_map().values()), b"")
        deadline = time.monotonic() + 30
        while unaware:
            if time.monotonic() > deadline:
                raise BenchError(f"{len(unaware):,} streams never heard of an approval")
            for key, _ in self._selector.select(1):
                received = unaware.get(key.fileobj, b"") + key.fileobj.recv(65536)
                if text in received:
                    unaware.pop(key.fileobj, None)
                elif key.fileobj in unaware:
                    unaware[key.fileobj] = received


def _streams(run: Run) -> Iterator[Row]:
    size = run.size("streams", 5000, quick=300)
    seconds = run.size("seconds", 10, quick=2)
    thread = discussion("live", 2000)
    vetka = run.vetka()
    vetka.load([thread])
    vetka.configure(rate_limit_per_minute=NO_RATE_LIMIT)
    with vetka.running(), ExitStack() as connections:
        alone, _ = _read_while_approving(vetka, thread, seconds, None)
        audience = Audience(vetka, thread, size, connections)
        reads, delays = _read_while_approving(vetka, thread, seconds, audience)
        yield Row(f"Peak memory with {size:,} streams", "MiB", vetka.memory_mib(), target=at_most(250))
    work = f"From sending an approval to the last stream, under full read load (worst of {len(delays)})"
    yield Row(work, "ms", max(delays), target=at_most(1000))
    yield Row(
        "Reads meanwhile, with an approval each second",
        "requests/s",
        reads.per_second,
        {"no streams": alone.per_second},
        at_least(0.5, of="no streams"),
        reads.failed + alone.failed,
    )


def _read_while_approving(
    vetka: Vetka, thread: Thread, seconds: int, audience: Audience | None
) -> tuple[Throughput, list[float]]:
    """The reads, and for each approval the milliseconds until the whole audience had heard."""
    approvals = {}
    for post in new_posts(vetka, thread, seconds):
        comment_id = vetka.send(post).json()["data"]["id"]
        form = {"status": "approved", "lock_version": 1}
        approvals[comment_id] = with_json("PUT", f"/api/v1/admin/comments/{comment_id}", form, vetka.admin)
    delays = []
    with ThreadPoolExecutor(1) as pool:
        reads = pool.submit(cached_reads, vetka, thread, seconds)
        first = time.perf_counter() + 0.5
        for turn, (comment_id, approval) in enumerate(approvals.items()):
            time.sleep(max(0, first + turn - time.perf_counter()))
            started = time.perf_counter()
            vetka.send(approval)
            if audience:
                audience.wait_for(comment_id.encode())
            delays.append((time.perf_counter() - started) * 1000)
    return reads.result(), delays


def _sorting(run: Run) -> Iterator[Row]:
    size = run.size("thread", 200_000, quick=2000)
    samples = run.size("samples", 200, quick=20)
    thread = discussion("sorted", size)
    vetka = run.kept_vetka(f"sorted-{size}", lambda new: new.load([thread]))
    vetka.configure(vote_rate_limit_per_minute=NO_RATE_LIMIT)
    with vetka.running():
        roots = _all_roots(vetka, thread)
        rng = random.Random(0)
        favourites = rng.sample(roots, 100)
        for user in range(VOTES):
            vetka.send(_vote("PUT", rng.choice(favourites), user))
        # Two pages hold different numbers of replies, so they are also compared with none.
        for work, replies in ("with its replies", 50), ("roots alone", 0):
            times: dict[str, list[float]] = {"top": [], "oldest": []}
            nodes = {}
            for _ in range(samples):
                for sort, method in ("top", "PUT"), ("oldest", "DELETE"):
                    vetka.send(_vote(method, roots[-1], VOTES))  # so that no cache can answer
                    page = vetka.send(
                        get("/api/v1/comments", **thread.target, sort=sort, replies_limit=replies)
                    )
                    times[sort].append(page.ms)
                    nodes[sort] = vetka.nodes(page)
            sizes = f"{nodes['top']} nodes against {nodes['oldest']}"
            yield Row(
                f"The top page of {size:,} comments after a vote, {work} ({sizes})",
                "ms",
                statistics.median(times["top"]),
                {"oldest": statistics.median(times["oldest"])},
                at_most(1.5, of="oldest"),
            )


def _all_roots(vetka: Vetka, thread: Thread) -> list[str]:
    roots, cursor = [], ""
    while cursor is not None:
        page = vetka.send(
            get("/api/v1/comments", **thread.target, limit=50, replies_limit=0, cursor=cursor)
        ).json()
        roots += [node["id"] for node in page["data"]]
        cursor = page["meta"]["next_cursor"]
    return roots


def _vote(method: str, comment_id: str, user: int) -> Request:
    return Request(method, f"/api/v1/comments/{comment_id}/vote", as_user(user))
