"""What a suite yields: measurements, and the targets that they are held to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Target:
    """A bound on Vetka's figure or, with `of`, on its ratio to one of the row's other figures."""

    kind: Literal["at least", "at most", "faster"]
    bound: float
    of: str | None = None


def at_least(bound: float, of: str | None = None) -> Target:
    return Target("at least", bound, of)


def at_most(bound: float, of: str | None = None) -> Target:
    return Target("at most", bound, of)


def faster(times: float, than: str) -> Target:
    """For durations: the other figure must be this many times Vetka's."""
    return Target("faster", times, than)


@dataclass(frozen=True)
class Row:
    """Vetka's figure for one piece of work, beside others from the same run in the same unit."""

    work: str
    unit: str
    value: float
    beside: Mapping[str, float] = field(default_factory=dict)
    target: Target | None = None
    failed: int = 0
    """Failed answers, from any server. A row that has some meets no target."""

    @property
    def score(self) -> float | None:
        """What the target bounds. None if there is no target, or its peer did not run."""
        if self.target is None:
            return None
        if self.target.of is None:
            return self.value
        other = self.beside.get(self.target.of)
        if not other or not self.value:
            return None
        return other / self.value if self.target.kind == "faster" else self.value / other

    @property
    def met(self) -> bool | None:
        if self.failed:
            return False
        if self.target is None or self.score is None:
            return None
        if self.target.kind == "at most":
            return self.score <= self.target.bound
        return self.score >= self.target.bound
