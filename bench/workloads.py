"""Pieces of work that any server can be given, each with the checks that keep it honest."""

import itertools
import statistics
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from bench.client import Request
from bench.load import CONNECTIONS, Throughput, saturate
from bench.processes import BenchError
from bench.results import Row, Target
from bench.servers.base import Server
from bench.servers.vetka import Vetka
from bench.threads import Thread, texts

VISITORS = 5000
MOST_WRITES_PER_SECOND = 5000

# One stream for the whole run, since a repeated text would be refused as a duplicate.
_new_texts = texts("submissions")
_visitors = itertools.count()


def new_posts(server: Server, thread: Thread, count: int) -> Iterator[Request]:
    return (server.post(thread, next(_new_texts), next(_visitors)) for _ in range(count))


def check_page(server: Server, thread: Thread, nodes: int) -> None:
    """Every server must do the same work: hold the whole thread, and return the same number of comments."""
    found = server.published(thread), server.nodes(server.send(server.page(thread)))
    if found != (wanted := (len(thread.comments), nodes)):
        raise BenchError(f"{server.name}, {thread.name}: (in all, on the page) is {found}, not {wanted}")


def page_after_write_ms(server: Server, thread: Thread) -> float:
    """The time of a read that no cache can answer."""
    before = server.published(thread)
    server.send(*new_posts(server, thread, 1))
    ms = server.send(server.page(thread, next(_visitors))).ms
    _check_published(server, thread, before + 1)
    return ms


def cached_reads(server: Server, thread: Thread, seconds: int) -> Throughput:
    server.send(server.page(thread))
    return saturate(server, seconds, reads=_visits(server, thread))


def mixed(server: Server, thread: Thread, seconds: int) -> Throughput:
    """99% reads of a page, and 1% writes to its thread."""
    before = server.published(thread)
    writes = new_posts(server, thread, seconds * 500)
    result = saturate(server, seconds, reads=_visits(server, thread), writes=writes)
    if not result.failed:
        _check_published(server, thread, before + result.succeeded // 100 - CONNECTIONS)
    return result


def published_writes(server: Server, thread: Thread, seconds: int) -> Throughput:
    before = server.published(thread)
    result = saturate(server, seconds, writes=new_posts(server, thread, seconds * MOST_WRITES_PER_SECOND))
    _check_published(server, thread, before + result.succeeded)
    return result


def rates_by_turns(
    work: str,
    workload: Callable[[Server], Throughput],
    rounds: int,
    apis: Sequence[Vetka],
    peers: Sequence[Server],
    target: Target | None,
) -> Iterator[Row]:
    """The servers take turns, so that a slow spell of the machine falls on all of them."""
    results: dict[Server, list[Throughput]] = {server: [] for server in [*apis, *peers]}
    for _ in range(rounds):
        for server, its_results in results.items():
            its_results.append(workload(server))
    rate = {server: statistics.median(map(attrgetter("per_second"), its)) for server, its in results.items()}
    beside = {peer.name: rate[peer] for peer in peers}
    for api in apis:
        failed = sum(result.failed for server in [api, *peers] for result in results[server])
        yield Row(f"{work}, {api.api} API", "requests/s", rate[api], beside, target, failed)


def _visits(server: Server, thread: Thread) -> Iterator[Request]:
    return (server.page(thread, visitor) for visitor in range(VISITORS))


def _check_published(server: Server, thread: Thread, least: int) -> None:
    """A comment that was held or taken for spam gets a 201 too, but costs readers nothing."""
    if (published := server.published(thread)) < least:
        raise BenchError(f"{server.name} acknowledged {least} comments, and shows only {published}")
