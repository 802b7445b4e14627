"""Many clients at once, and what they cost the server."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event

import psutil

from tests.support.api import Api, as_staff

MIB = 1 << 20


@contextmanager
def readers_served(server, *, growth_mib):
    """Fail if a reader is refused during the block, or if the server's memory grows by more than this."""
    process = psutil.Process(server.process.pid)
    before = process.memory_info().rss
    done = Event()

    def read():
        peak = 0
        with Api(server.url) as api:
            while True:
                last = done.wait(0.02)
                assert api.thread(headers={"Connection": "close"}, limit=1, replies_limit=0)["data"]
                peak = max(peak, process.memory_info().rss)
                if last:
                    return peak

    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(read)
        try:
            yield
        finally:
            done.set()
    grown = (reader.result() - before) / MIB
    assert grown < growth_mib, f"it grew by {grown:.0f} MiB"


def connect(server, sending=b"", *, window=None):
    """A raw connection that has sent these bytes, or as many as the server would take."""
    client = socket.socket()
    client.settimeout(60)
    if window:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, window)
    client.connect(("127.0.0.1", server.port))
    with suppress(ConnectionError):
        client.sendall(sending)
    return client


def rest_of(client):
    """All that the server says before it hangs up."""
    said = bytearray()
    with client, suppress(ConnectionError):
        while part := client.recv(1 << 16):
            said += part
    return bytes(said)


def metric(server, sample):
    lines = server.api.get("/metrics", headers=as_staff()).text.splitlines()
    return next((float(line.split()[-1]) for line in lines if line.startswith(f"{sample} ")), 0)


def dropped(server, reason):
    return metric(server, f'vetka_connections_dropped_total{{reason="{reason}"}}')
