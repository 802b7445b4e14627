"""Long work, done in writes short enough that other writers get their turn."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import batched

from vetka.actions.unit import Unit, perform
from vetka.domain.events import thread_changed
from vetka.site import Site
from vetka.store import imports, targets

BATCH_SIZE = 250
STEP_SECONDS = 0.03
"""With its commit, a step of this length keeps other writers waiting for under a tenth of a second."""
LONGEST_TURN_SECONDS = 0.6


def batches[T](items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    return map(list, batched(items, size, strict=False))


@contextmanager
def in_bulk(site: Site) -> Iterator[Site]:
    """The same site, tuned for loading. Only an ordinary write afterwards makes the load durable."""
    bulk = Site(site.config, site.hooks)
    bulk.db = imports.bulk_database(site.db)
    with closing(bulk.db):
        yield bulk


def perform_in_turn[T](site: Site, work: Callable[[Unit], T]) -> T:
    """One write of many. The pause lets in another process, which can only poll for SQLite's lock."""
    result = perform(site, work)
    time.sleep(0.001)
    return result


def perform_steps(site: Site, step: Callable[[Unit], bool]) -> bool:
    """One write of many, which repeats `step` for as long as no other writer is waiting.

    Each step must be short, leave the site whole, and say whether there is more to do, as this does too.
    Steps change the same index pages again and again, so one commit for many costs far less.
    """

    def take_turn(unit: Unit) -> bool:
        deadline = time.monotonic() + LONGEST_TURN_SECONDS
        while step(unit):
            if time.monotonic() > deadline or site.db.driver.is_awaited(unit.tx.connection):
                return True
        return False

    return perform_in_turn(site, take_turn)


def announce(site: Site, target_ids: Iterable[int]) -> None:
    """Send one `ThreadChanged` for each thread, after writes that did not."""

    def emit(batch: list[int], unit: Unit) -> None:
        for target in targets.by_ids(unit.tx, batch).values():
            unit.emit(thread_changed(target.key))

    for batch in batches(target_ids):
        perform_in_turn(site, partial(emit, batch))
