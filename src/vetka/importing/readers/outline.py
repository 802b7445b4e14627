"""What the JSON and XML readers share: the places that a profile reads, and the records that are open."""

from dataclasses import dataclass, field

from vetka.importing.fields import field_name
from vetka.importing.profile import Profile
from vetka.importing.records import MAX_NESTING, BadFile, BadRow, Row, Section


@dataclass(slots=True)
class Place:
    """A key or an element. It may start a record, or hold a field of the record round it."""

    inside: dict[str, Place] = field(default_factory=dict)
    section: Section | None = None
    name: str | None = None

    def reach(self, path: str) -> Place:
        place = self
        for step in filter(None, path.split("/")):
            place = place.inside.setdefault(field_name(step.rpartition(":")[2]), Place())
        return place


NOWHERE = Place()


def outline(profile: Profile) -> Place:
    top = Place()
    for section, table in profile.tables():
        for path in table.paths():
            record = top.reach(path)
            record.section = section
            for name in table.names():
                record.reach(name).name = field_name(name)
    return top


@dataclass(slots=True)
class _Open:
    section: Section | None
    number: int
    fields: dict[str, str]
    thread: str
    is_wrapper: bool = False
    defect: BadRow | None = None


class Records:
    """Collects fields into the innermost open record, and finished records into `rows`."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.current = _Open(None, 0, {}, "")
        self._outer: list[_Open] = []
        self._threads = 0

    def open(self, section: Section, number: int) -> None:
        thread = self.current.thread
        if section == "threads":
            self._threads += 1
            thread = f"#{self._threads}"
        self.current.is_wrapper |= self.current.section == section
        self._outer.append(self.current)
        self.current = _Open(section, number, {}, thread)

    def close(self) -> None:
        record, self.current = self.current, self._outer.pop()
        if record.section and not record.is_wrapper:
            self.rows.append(Row(record.section, record.number, record.fields, record.thread, record.defect))

    def take(self) -> list[Row]:
        rows, self.rows = self.rows, []
        return rows


def too_deep() -> BadFile:
    return BadFile(f"The file is nested more than {MAX_NESTING} levels deep, which is the limit.")
