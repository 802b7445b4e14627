"""What open streams are told of a thread."""

from collections.abc import Iterable
from dataclasses import dataclass, field

MAX_IDS = 50
"""More changes than this are not listed, so a message stays small however large the write was."""

Listed = dict[str, bool]
"""Comments that became or stopped being approved: by id, whether each is approved now."""


@dataclass(frozen=True, slots=True)
class News:
    """What has happened in a thread since some earlier version."""

    version: int
    total: int
    listed: Listed | None = field(default_factory=dict)
    """None when the changes were too many or are not known, and the reader has to read again."""


def accounted_for(listed: Listed, gain: int) -> Listed | None:
    """One write's changes, if they are few and explain its whole gain. An import's or a merge's do not."""
    explained = sum(1 if approved else -1 for approved in listed.values())
    return listed if len(listed) <= MAX_IDS and explained == gain else None


def combined(writes: Iterable[Listed | None]) -> Listed | None:
    """Several writes' changes, oldest first, as one. A comment's last state wins."""
    result: Listed = {}
    for listed in writes:
        if listed is None:
            return None
        result |= listed
    return result if len(result) <= MAX_IDS else None
