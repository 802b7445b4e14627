"""Open-loop load: requests arrive at random at a given rate, however slowly they are answered.

A latency runs from the moment that its request was due. A closed loop would wait out a stall, and
count it once; here every visitor who arrives meanwhile counts it.
"""

import asyncio
import random
import re
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import uvloop

from bench.client import HOST, Request

CONNECTIONS = 64
_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)

_Arrivals = asyncio.Queue[tuple[float, Request] | None]


@dataclass
class Latencies:
    by_method: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    failed: int = 0
    lateness: list[float] = field(default_factory=list)
    """How long after it was due this client got round to each request. The latencies include it."""

    def percentile_ms(self, method: str, percent: int) -> float:
        return percentile_ms(self.by_method[method], percent)


def percentile_ms(seconds: list[float], percent: int) -> float:
    return statistics.quantiles(seconds, n=100, method="inclusive")[percent - 1] * 1000


def offer(port: int, requests: Iterator[Request], per_second: float, seconds: int) -> Latencies:
    return uvloop.run(_offer(port, requests, per_second, seconds))


async def _offer(port: int, requests: Iterator[Request], per_second: float, seconds: int) -> Latencies:
    latencies = Latencies()
    arrivals: _Arrivals = asyncio.Queue()
    rng = random.Random(0)
    async with asyncio.TaskGroup() as group:
        for _ in range(CONNECTIONS):
            group.create_task(_send_arrivals(port, arrivals, latencies))
        due = time.perf_counter()
        end = due + seconds
        while (due := due + rng.expovariate(per_second)) < end:
            request = next(requests)
            # The loop's timers are good to a millisecond, and no request may leave early.
            while (early := due - time.perf_counter()) > 0:
                await asyncio.sleep(early)
            latencies.lateness.append(-early)
            arrivals.put_nowait((due, request))
        for _ in range(CONNECTIONS):
            arrivals.put_nowait(None)
    return latencies


async def _send_arrivals(port: int, arrivals: _Arrivals, latencies: Latencies) -> None:
    reader, writer = await asyncio.open_connection(HOST, port)
    while arrival := await arrivals.get():
        due, request = arrival
        if writer.is_closing() or reader.at_eof():
            writer.close()
            reader, writer = await asyncio.open_connection(HOST, port)
        writer.write(request.to_bytes(port))
        try:
            async with asyncio.timeout(30):
                succeeded = await _read_status(reader) < 400
        except OSError, asyncio.IncompleteReadError:
            succeeded = False
            writer.close()
        latencies.by_method[request.method].append(time.perf_counter() - due)
        latencies.failed += not succeeded
    writer.close()


async def _read_status(reader: asyncio.StreamReader) -> int:
    head = await reader.readuntil(b"\r\n\r\n")
    if length := _LENGTH.search(head):
        await reader.readexactly(int(length[1]))
    return int(head.split(maxsplit=2)[1])
