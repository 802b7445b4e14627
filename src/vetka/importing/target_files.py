"""The files of `vetka targets`: a list of targets to register, and a map of moves."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import ijson  # type: ignore[import-untyped]

from vetka.actions.targets import Details, TargetDetails
from vetka.domain.errors import Refusal
from vetka.domain.fields import refusing_invalid
from vetka.domain.targets import URL, TargetKey, parse_target, target_key
from vetka.importing.fields import field_name
from vetka.importing.files import SourceFile
from vetka.importing.placing import read_pairs
from vetka.importing.readers.csv_rows import HEADER_WITHIN, find_header, read_cells, read_lines
from vetka.importing.records import BadFile

_NAMES = {
    field_name(name): name for name in ("commentable_type", "commentable_id", *TargetDetails.model_fields)
}
_NAMES |= {"type": "commentable_type", "id": "commentable_id"}
_TRUTH = dict.fromkeys(("true", "yes", "1", "да", "истина"), True)
_TRUTH |= dict.fromkeys(("false", "no", "0", "нет", "ложь"), False)
_NEW_NAME = re.compile(r"to\b|new|dest|нов|куда", re.IGNORECASE)
_MANGLED_NUMBER = re.compile(r"\d+[.,]0+|\d(?:[.,]\d+)?[Ee]\+\d+")


def read_targets(path: Path, encoding: str | None = None) -> list[tuple[TargetKey, Details]]:
    """All of a CSV or JSON file's targets. One bad row refuses the file, which is easy to mend and rerun."""
    file = SourceFile(path, encoding)
    kind = file.kind()
    if kind == "utf-16":
        raise file.wrong_encoding()
    if kind not in ("csv", "json"):
        raise BadFile(f"{path} is empty." if kind == "empty" else f"{path} is a {kind} file. Save it as CSV.")
    found = []
    for where, row in _json_rows(file) if kind == "json" else _csv_rows(file):
        try:
            found.append(_target(row))
        except Refusal as refusal:
            raise BadFile(f"{path}, {where}: {refusal}") from None
    if not found:
        raise BadFile(f"{path} lists no targets.")
    return found


def read_moves(path: Path) -> list[tuple[TargetKey, TargetKey]]:
    """Pairs of an old name and a new one. Lines above the first name are taken for a heading."""
    pairs: list[tuple[TargetKey, TargetKey]] = []
    for where, source, destination in read_pairs(path):
        if pairs or re.search(r"[:/]\S", f"{source} {destination}"):
            pairs.append((named(source, f"{path}, {where}: "), named(destination, f"{path}, {where}: ")))
        elif _NEW_NAME.match(source):
            raise BadFile(f"{path}, {where}: the old name must be the first column, and the new the second.")
    if not pairs:
        raise BadFile(f"{path} moves nothing. Each line needs an old URL or TYPE:ID, a comma, and a new one.")
    return pairs


def named(name: str, where: str = "") -> TargetKey:
    try:
        return parse_target(name.strip())
    except Refusal:
        raise BadFile(f"{where}{name[:100]!r} is neither TYPE:ID nor a page's full URL.") from None


def _target(row: dict[str, Any]) -> tuple[TargetKey, Details]:
    """A row with a `url` and no id is that page."""
    kind, name = row.pop("commentable_type", None) or "", row.pop("commentable_id", None)
    if name is None and kind in ("", URL):
        kind, name = URL, row.get("url")
    key = target_key(str(kind), name if isinstance(name, str | int) else "")
    with refusing_invalid():
        return key, TargetDetails.model_validate(row).given()


def _json_rows(file: SourceFile) -> Iterator[tuple[str, dict[str, Any]]]:
    """A list, one object a line, or the bulk API's `{"items": [...]}`."""
    try:
        values = list(ijson.items(b"".join(file.chunks()), "", multiple_values=True))
    except ijson.JSONError:
        raise BadFile(f"{file.path} is not well-formed JSON, or is cut off.") from None
    lists = (value.get("items", [value]) if isinstance(value, dict) else value for value in values)
    rows = chain.from_iterable(each if isinstance(each, list) else [each] for each in lists)
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise BadFile(f"{file.path}, item {number}: a target is a JSON object.")
        # `targets list --json` prints these two as well.
        given = {_NAMES.get(name) or name: row[name] for name in row.keys() - {"total", "aliases"}}
        yield f"item {number}", given


def _csv_rows(file: SourceFile) -> Iterator[tuple[str, dict[str, Any]]]:
    lines = read_lines(file)
    top = list(islice(lines, HEADER_WITHIN))
    above, delimiter, header = find_header(top, set(_NAMES))
    names = [_NAMES.get(field_name(cell)) for cell in header]
    if not {"commentable_id", "url"}.intersection(names):
        raise BadFile(f"{file.path} needs a header with commentable_type and commentable_id, or with url.")
    if unknown := [cell for cell, name in zip(header, names, strict=True) if cell.strip() and not name]:
        known = ", ".join(dict.fromkeys(_NAMES.values()))
        raise BadFile(f"{file.path} has an unknown column, {unknown[0]!r}. The columns are: {known}.")
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise BadFile(f"{file.path} has more than one column named {twice[0]}.")
    for number, cells in read_cells(file, chain(top[above + 1 :], lines), delimiter, above + 1):
        if cells != header:
            yield f"line {number}", _csv_row(f"{file.path}, line {number}", names, cells)


def _csv_row(where: str, names: list[str | None], cells: list[str]) -> dict[str, Any]:
    """An empty cell keeps the target's value."""
    if any(map(str.strip, cells[len(names) :])):
        raise BadFile(f"{where}: it has more cells than the header. Put quotes round a title.")
    row: dict[str, Any] = {
        n: cell.strip() for n, cell in zip(names, cells, strict=False) if n and cell.strip()
    }
    if _MANGLED_NUMBER.fullmatch(row.get("commentable_id", "")):
        raise BadFile(
            f"{where}: a spreadsheet has rewritten the id {row['commentable_id']}. Format it as text."
        )
    if "status" in row:
        row["status"] = row["status"].lower()
    if "closed" in row:
        row["closed"] = _TRUTH.get(row["closed"].lower(), row["closed"])
    return row
