"""A channel: one destination with a queue of its own, so that its troubles delay no other."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from vetka.store.outbox import Job
from vetka.store.sql import Tx


class DeliveryError(Exception):
    """A failure whose message is fit for logs and the dead-letter list: it quotes no person and no secret."""

    def __init__(self, message: str, *, permanent: bool = False) -> None:
        super().__init__(message)
        self.permanent = permanent


def describe(error: BaseException) -> str:
    """Any other error's message might quote a comment or an address, so only its type is kept."""
    return str(error) if isinstance(error, DeliveryError) else type(error).__name__


Picker = Callable[[Tx, Sequence[Job]], Iterable[Job]]


def every_event(_tx: Tx, events: Sequence[Job]) -> Iterable[Job]:
    return events


@dataclass(frozen=True)
class Channel:
    name: str
    deliver: Callable[[Sequence[Job]], object]
    """Gets one job, or all that are due for one `recipient`. If it raises, they are tried again later."""
    pick: Picker | None = None
    """Turns a batch of events into this channel's jobs, inside a write. Others come by `outbox.enqueue`."""
    probe: Callable[[], object] | None = None
    """Sends a test message, for `vetka notify test`."""
