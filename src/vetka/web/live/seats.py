"""How many streams a worker holds, in all and for one network."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Gauge

from vetka.auth.guests import network_hash
from vetka.domain.errors import Unavailable
from vetka.site import Site
from vetka.telemetry import REGISTRY
from vetka.web.process import descriptors_for

MAX_STREAMS = 6000
MAX_PER_NETWORK = 200

_LOOPBACK = ("127.0.0.1", "::1")
_OPEN = Gauge(
    "vetka_live_streams", "Open streams of live updates.", registry=REGISTRY, multiprocess_mode="livesum"
)


class Seats:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._free = descriptors_for(MAX_STREAMS, 3 / 4)  # the rest are for requests and the database
        self._taken: Counter[str] = Counter()

    def admit(self, address: str) -> str:
        """The address's network, or a refusal if there is no room for it."""
        network = network_hash(self._site, address)
        # Loopback is a proxy that does not name its clients, so it stands for everyone.
        if self._free <= 0 or (self._taken[network] >= MAX_PER_NETWORK and address not in _LOOPBACK):
            raise Unavailable
        return network

    @contextmanager
    def one_for(self, network: str) -> Iterator[None]:
        self._free -= 1
        self._taken[network] += 1
        try:
            with _OPEN.track_inprogress():
                yield
        finally:
            self._free += 1
            self._taken[network] -= 1
            if not self._taken[network]:
                del self._taken[network]
