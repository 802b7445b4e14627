"""Pages of the staff lists."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from vetka.domain.cursors import Position, decode_cursor, encode_cursor


class Dated(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def created_at(self) -> int: ...


@dataclass(frozen=True)
class Listing[T]:
    items: list[T]
    next_cursor: str | None


def keyset_page[D: Dated](
    name: str, cursor: str | None, limit: int, fetch: Callable[[Position | None, int], list[D]]
) -> Listing[D]:
    """`fetch(after, limit)` gives rows in order. One extra is asked for, to learn whether more follow."""
    rows = fetch(decode_cursor(name, cursor), limit + 1)
    if len(rows) <= limit:
        return Listing(rows, None)
    last = rows[limit - 1]
    return Listing(rows[:limit], encode_cursor(name, Position(last.created_at, last.id)))
