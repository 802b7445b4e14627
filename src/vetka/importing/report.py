"""What an import did, or in a dry run would do."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Problem:
    row: int
    external_id: str
    code: str
    message: str


@dataclass
class Report:
    created: int = 0
    updated: int = 0
    skipped: int = 0
    problems: list[Problem] = field(default_factory=list)
    hosts: Counter[str] = field(default_factory=Counter)
    page_hosts: Counter[str] = field(default_factory=Counter)
    """The part of `hosts` that went to `url` targets, and so shows only on those hosts."""
    notes: list[str] = field(default_factory=list)
    """Remarks on the file as a whole."""

    @property
    def read(self) -> int:
        return self.created + self.updated + self.skipped

    def note_problem(self, row: int, external_id: str, code: str, message: str) -> None:
        self.problems.append(Problem(row, external_id, code, message))

    def skip(self, row: int, external_id: str, code: str, message: str) -> None:
        self.skipped += 1
        self.note_problem(row, external_id, code, message)

    def as_json(self) -> dict[str, Any]:
        return {
            "read": self.read,
            "created": self.created,
            "updated": self.updated,
            "skipped": self.skipped,
            "problems": self.problems,
            "hosts": dict(self.hosts),
            "notes": self.notes,
        }
