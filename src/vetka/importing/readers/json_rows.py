"""JSON, JSON Lines, or any stream of JSON values. Arrays are transparent in a profile's paths."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import ijson  # type: ignore[import-untyped]

from vetka.importing.fields import field_name
from vetka.importing.files import SourceFile
from vetka.importing.profile import Profile
from vetka.importing.readers.outline import NOWHERE, Place, Records, outline, too_deep
from vetka.importing.records import MAX_NESTING, MAX_VALUE_BYTES, BadFile, BadRow, Row

_INVALID = (ijson.JSONError, ValueError, ArithmeticError)


def json_events(file: SourceFile) -> Iterator[list[tuple[str, Any]]]:
    """The parser's events, a list for each piece of the file."""
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True)
    sound, unfinished = 0, 0
    try:
        for chunk in file.chunks():
            parser.send(chunk)
            unfinished = 0 if events else unfinished + len(chunk)
            if unfinished > MAX_VALUE_BYTES:
                raise file.value_too_large()
            yield events
            events.clear()
            sound += 1
    except _INVALID as error:
        # Only the first line of the parser's message: the rest quotes people's text.
        reason = str(error).splitlines()[0].rstrip(".")
        raise BadFile(
            f"{file.path} is not valid JSON, in line {_failing_line(file, sound)}: {reason}."
        ) from None
    try:
        parser.close()
    except ijson.JSONError:
        raise BadFile(f"{file.path} is cut off: it ends in the middle of a JSON value.") from None
    yield events


def _failing_line(file: SourceFile, sound_chunks: int) -> int:
    """The parser gives no position, so it gets the file again, and the faulty piece line by line."""
    events = ijson.sendable_list()
    parser, line = ijson.basic_parse_coro(events, multiple_values=True), 1
    with suppress(*_INVALID):
        for number, chunk in enumerate(file.chunks()):
            for piece in [chunk] if number < sound_chunks else chunk.splitlines(keepends=True):
                parser.send(piece)
                line += piece.count(b"\n")
            events.clear()
    return line


def read_json(file: SourceFile, profile: Profile, notes: list[str]) -> Iterator[Row]:
    walker = _Walker(outline(profile))
    for events in json_events(file):
        walker.follow(events)
        yield from walker.records.take()
    if not walker.found_comments:
        raise BadFile(
            f"{file.path} has nothing at {' or '.join(map(repr, profile.comments.paths()))}, where the "
            f"profile {profile.name} expects comments. Check --source."
        )
    if walker.unused and profile.name == "json":
        notes.append(f"These keys were not imported: {', '.join(sorted(walker.unused))}.")


class _Walker:
    def __init__(self, top: Place) -> None:
        self.records = Records()
        self.found_comments = top.section == "comments"
        self.unused: set[str] = set()
        self._place = top
        self._open: list[Place] = [top]
        self._count = 0

    def follow(self, events: list[tuple[str, Any]]) -> None:
        records, opened, place = self.records, self._open, self._place
        for event, value in events:
            if event == "map_key":
                place = opened[-1].inside.get(field_name(value), NOWHERE)
                if place.section == "comments":
                    self.found_comments = True
                elif place is NOWHERE and opened[-1].section == "comments" and len(self.unused) < 20:
                    self.unused.add(value[:40])
            elif event in ("start_map", "start_array"):
                opened.append(place)
                if len(opened) > MAX_NESTING:
                    raise too_deep()
                if place.section and event == "start_map":
                    self._start(place)
                elif place.name and not place.inside and event == "start_map":
                    records.current.defect = BadRow(
                        "ROW_INVALID", f"Its {place.name} is an object, not text."
                    )
            elif event in ("end_map", "end_array"):
                place = opened.pop()
                if place.section and event == "end_map":
                    records.close()
            elif value is None:
                continue
            elif place.name:
                if place is opened[-1]:
                    records.current.defect = BadRow("ROW_INVALID", f"Its {place.name} is a list, not text.")
                records.current.fields[place.name] = value if event == "string" else str(value).lower()
            elif place.section == "comments" and place is opened[-1]:
                self._start(place)
                records.current.defect = BadRow("ROW_INVALID", "It is not a JSON object.")
                records.close()
        self._place = place

    def _start(self, place: Place) -> None:
        assert place.section
        if place.section == "comments":
            wrapper = self.records.current
            self._count += wrapper.section != "comments" or wrapper.is_wrapper
        self.records.open(place.section, self._count)
