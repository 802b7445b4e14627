"""Another system's SQLite file, opened read-only and read with the profile's queries."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from vetka.importing.fields import field_name
from vetka.importing.files import SourceFile
from vetka.importing.profile import Profile
from vetka.importing.records import MAX_VALUE_BYTES, BadFile, BadRow, Row


def read_sqlite(file: SourceFile, profile: Profile) -> Iterator[Row]:
    try:
        with (
            file.unpacked() as path,
            closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database,
        ):
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
            database.text_factory = bytes  # so that one badly encoded row does not stop the rest
            database.execute("BEGIN")
            for section, table in profile.tables():
                cursor = database.execute(table.query)
                if cursor.description is None:
                    raise BadFile(f"The profile {profile.name} needs a SELECT as its {section}.query.")
                names = [field_name(column[0]) for column in cursor.description]
                for number, values in enumerate(cursor, 1):
                    try:
                        yield Row(section, number, dict(zip(names, map(_text, values), strict=True)))
                    except UnicodeDecodeError:
                        yield Row(section, number, {}, "", BadRow("ROW_INVALID", "It is not valid UTF-8."))
    except sqlite3.Error as error:
        raise BadFile(
            f"The profile {profile.name} cannot read {file.path}: {error}. "
            "The file is cut off or damaged, or another program's."
        ) from None


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode()
    return "" if value is None else str(value)
