"""One streaming reader for each kind of file. All yield `Row`s with the fields that the profile names."""

from collections.abc import Iterator

from vetka.importing.files import SourceFile
from vetka.importing.profile import Profile, built_in_profile
from vetka.importing.readers.csv_rows import read_csv
from vetka.importing.readers.json_rows import read_json
from vetka.importing.readers.sqlite_rows import read_sqlite
from vetka.importing.readers.vk_rows import read_vk
from vetka.importing.readers.xml_rows import read_xml
from vetka.importing.records import BadFile, Row

_DESCRIPTIONS = {
    "csv": "CSV or other text",
    "json": "JSON (json, vk, isso, remark42, commento, artalk, vetka)",
    "xml": "XML (wordpress, disqus)",
    "sqlite": "an SQLite database (isso)",
}
_UNREADABLE = {
    "empty": "is empty.",
    "zip": "is a ZIP archive or a spreadsheet workbook. Unpack it, or save the sheet as CSV in UTF-8.",
    "utf-16": "has the encoding UTF-16. Save it as UTF-8, or add --encoding utf-16.",
}


def fitting_profile(profile: Profile, file: SourceFile) -> Profile:
    """`profile`, or its twin for this kind of file. Refuses a file that neither can read."""
    kind = file.kind()
    if kind in _UNREADABLE:
        raise BadFile(f"{file.path} {_UNREADABLE[kind]}")
    expected = "json" if profile.format == "vk" else profile.format
    if kind == expected or (expected == "csv" and kind == "json"):  # a title may start with a bracket
        return profile
    if profile.otherwise and (twin := built_in_profile(profile.otherwise)).format == kind:
        return twin
    formats = [expected, *([built_in_profile(profile.otherwise).format] if profile.otherwise else [])]
    raise BadFile(
        f"{file.path} is not well-formed {' or '.join(formats).upper()}, which the profile "
        f"{profile.name} reads: it starts like {_DESCRIPTIONS[kind]}. Check --source and the file's start."
    )


def read_rows(file: SourceFile, profile: Profile, notes: list[str]) -> Iterator[Row]:
    match profile.format:
        case "csv":
            return read_csv(file, profile, notes)
        case "json":
            return read_json(file, profile, notes)
        case "xml":
            return read_xml(file, profile)
        case "sqlite":
            return read_sqlite(file, profile)
        case "vk":
            return read_vk(file, notes)
