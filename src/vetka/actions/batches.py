"""Long work, done in writes short enough that other writers get their turn."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TypeVar

from vetka.actions.unit import Unit, perform
from vetka.domain.events import thread_changed
from vetka.site import Site
from vetka.store import targets

T = TypeVar("T")

BATCH_SIZE = 250


def batches(items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def perform_in_turn(site: Site, work: Callable[[Unit], T]) -> T:
    """One write of many. The pause lets in another process, which can only poll for SQLite's lock."""
    result = perform(site, work)
    time.sleep(0.001)
    return result


def announce(site: Site, target_ids: Iterable[int]) -> None:
    """Send one `ThreadChanged` for each thread, after writes that did not."""

    def emit(batch: list[int], unit: Unit) -> None:
        for target in targets.by_ids(unit.tx, batch).values():
            unit.emit(thread_changed(target.key))

    for batch in batches(target_ids):
        perform_in_turn(site, partial(emit, batch))
