"""What a spam filter is asked, and what it answers."""

from dataclasses import dataclass
from typing import Literal, Protocol

from vetka.domain.actors import Actor
from vetka.domain.targets import TargetKey


@dataclass(frozen=True, slots=True)
class Candidate:
    """A submission that has been cleaned but not yet stored."""

    target: TargetKey
    body: str
    name: str
    email: str | None
    actor: Actor
    text_hash: str


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Literal["pass", "hold", "spam"] = "pass"
    reasons: tuple[str, ...] = ()
    trusted: bool = False
    """With `pass`: publish it even under premoderation."""


class SpamFilter(Protocol):
    def check(self, candidate: Candidate) -> Verdict: ...
