"""Leases are short, so a dead worker's jobs are soon taken over. A live worker keeps renewing them."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from vetka.domain import clock
from vetka.store.database import Database
from vetka.store.sql import Tx

LEASE = 20 * clock.SECOND
RENEWAL = 5 * clock.SECOND

Renewal = Callable[[Tx, int], None]


def new_lease() -> str:
    return secrets.token_hex(8)


@dataclass
class _Held:
    renew: Renewal
    renewed_at: int
    deadline: int


class Leases:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._held: dict[Renewal, _Held] = {}

    @contextmanager
    def kept(self, renew: Renewal, timeout: int) -> Iterator[None]:
        """A thread cannot be interrupted, so work that outlasts `timeout` just loses its lease."""
        now = clock.now()
        self._held[renew] = _Held(renew, now, now + timeout)
        try:
            yield
        finally:
            del self._held[renew]

    def renew(self) -> None:
        now = clock.now()
        ageing = [h for h in list(self._held.values()) if h.renewed_at + RENEWAL < now < h.deadline]

        def extend(tx: Tx) -> None:
            for held in ageing:
                held.renew(tx, clock.now() + LEASE)

        if ageing:
            self._db.write(extend)
        for held in ageing:
            held.renewed_at = now
