"""What `vetka doctor` finds."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import islice

_EXAMPLES = 5


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    subjects: Collection[object]
    """Whatever has this fault. With none, all is well."""
    repair: Callable[[], object] | None = field(default=None, repr=False)
    is_warning: bool = False

    @property
    def examples(self) -> list[str]:
        return list(map(str, islice(self.subjects, _EXAMPLES)))

    def as_json(self) -> dict[str, object]:
        found = {"count": len(self.subjects), "examples": self.examples}
        return {"code": self.code, "message": self.message, **found, "repairable": self.repair is not None}
