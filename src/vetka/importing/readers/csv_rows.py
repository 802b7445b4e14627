"""CSV as spreadsheets save it: any usual delimiter, a title above the header, empty rows."""

import csv
from collections.abc import Iterator
from itertools import chain, islice

from vetka.importing.fields import field_name, names_in
from vetka.importing.files import SourceFile
from vetka.importing.profile import Profile
from vetka.importing.records import MAX_VALUE_BYTES, BadFile, BadRow, Row

_DELIMITERS = ",;\t|"
HEADER_WITHIN = 50


def read_csv(file: SourceFile, profile: Profile, notes: list[str]) -> Iterator[Row]:
    wanted = {field_name(name) for name in profile.comments.names()}
    lines = read_lines(file)
    top = list(islice(lines, HEADER_WITHIN))
    above, delimiter, header = find_header(top, wanted)
    names = [field_name(cell) for cell in header]
    _check_header(file, profile, names, wanted)
    if unused := [cell.strip() for cell in header if cell.strip() and field_name(cell) not in wanted]:
        notes.append(f"These columns were not imported: {', '.join(unused)}.")

    width, last_line = len(names), ""

    def remembered() -> Iterator[str]:
        nonlocal last_line
        for line in chain(top[above + 1 :], lines):
            last_line = line
            yield line

    for number, cells in read_cells(file, remembered(), delimiter, above + 1):
        if cells == header:
            continue
        defect = None
        if len(cells) < width and not last_line.endswith(("\n", "\r")):
            if len(cells) > 1 and wanted.intersection(names[len(cells) :]):
                raise BadFile(f"{file.path} is cut off: line {number} ends in the middle of a row.")
        elif len(cells) > width and any(map(str.strip, cells[width:])):
            message = f"It has {len(cells)} cells, the header {width}. Quote texts with {delimiter!r}."
            defect = BadRow("ROW_INVALID", message)
        yield Row("comments", number, dict(zip(names, cells, strict=False)), "", defect)


def read_lines(file: SourceFile) -> Iterator[str]:
    with file.text() as text:
        count = 0
        while line := text.readline(MAX_VALUE_BYTES):
            if len(line) == MAX_VALUE_BYTES:
                raise file.value_too_large()
            if not count % 500:
                file.report_progress()
            count += 1
            yield line


def read_cells(
    file: SourceFile, lines: Iterator[str], delimiter: str, offset: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with its first line's number."""
    csv.field_size_limit(MAX_VALUE_BYTES)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = offset + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield number, cells
            number = offset + reader.line_num + 1
    except csv.Error as error:
        # After a stray quote nobody can tell where rows begin, so no later row can be trusted.
        raise BadFile(
            f"{file.path} is cut off, or has a stray quote, in the row at line {number}: {error}."
        ) from None


def find_header(top: list[str], wanted: set[str]) -> tuple[int, str, list[str]]:
    """The line and the delimiter that give the most wanted names: its index, the delimiter, its cells."""
    candidates = (
        (index, delimiter, next(csv.reader([line[:20_000]], delimiter=delimiter, skipinitialspace=True)))
        for index, line in enumerate(top)
        for delimiter in _DELIMITERS
    )
    return max(candidates, key=lambda each: len(wanted.intersection(map(field_name, each[2]))))


def _check_header(file: SourceFile, profile: Profile, names: list[str], wanted: set[str]) -> None:
    table = profile.comments
    required = [list(names_in(source)) for source in (table.external_id, table.body, table.created_at)]
    missing = [each[0] for each in required if each and set(map(field_name, each)).isdisjoint(names)]
    if missing:
        raise BadFile(
            f"{file.path} has no header with the column {', '.join(missing)}, which the profile "
            f"{profile.name} needs. Check --source, rename the columns, or map them in a TOML profile."
        )
    if repeated := sorted(name for name in wanted if names.count(name) > 1):
        raise BadFile(f"{file.path} has more than one column named {', '.join(repeated)}.")
