"""Reads a file that `vetka export` wrote, and checks each row against its table."""

import base64
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
)

from vetka.domain.actors import Role
from vetka.domain.clock import LATEST
from vetka.domain.comments import Status
from vetka.domain.errors import Refusal
from vetka.domain.fields import Link
from vetka.domain.settings import Settings
from vetka.domain.targets import TargetStatus, target_key
from vetka.importing.files import SourceFile
from vetka.importing.records import BadFile
from vetka.reading.export import END, FORMAT, VERSION
from vetka.store.portable import CARRIED, Record
from vetka.store.reports import ReportStatus

MAX_LINE_BYTES = 64 << 20

_Id = Annotated[str, Field(pattern=r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")]
_Role = Annotated[str, AfterValidator(lambda name: Role(name).value)]
_Time = Annotated[int, Field(ge=0, le=LATEST)]
_Small = Annotated[int, Field(ge=-(2**31), lt=2**31)]
_TYPES: dict[str, Any] = {
    "TEXT": Annotated[str, Field(pattern=r"^[^\x00]*$")],
    "BOOLEAN": bool,
    "INTEGER": _Small,
    "BIGINT": Annotated[int, Field(ge=-(2**63), lt=2**63)],
    "BLOB": Annotated[bytes, BeforeValidator(lambda text: base64.b64decode(str(text), validate=True))],
}
_NARROWER: dict[str, Any] = {
    "comments.id": _Id,
    "comments.status": Status,
    "targets.status": TargetStatus,
    "targets.url": Link,
    "reports.status": ReportStatus,
    "api_tokens.role": _Role,
    "accounts.role": _Role,
}


class Header(BaseModel):
    format: Literal["vetka-export"]
    id: _Id
    key_check: str


class Line(NamedTuple):
    number: int
    table: str
    record: Record
    fault: str | None = None


class ExportFile:
    """Opening one reads it through, so that a wrong or cut-off file is refused before any write."""

    def __init__(self, path: Path) -> None:
        self.source = SourceFile(path)
        lines = self._lines()
        first = _parsed(next(lines, (0, b""))[1].removeprefix(b"\xef\xbb\xbf"))
        if first.get("format") == FORMAT and first.get("version") != VERSION:
            raise BadFile(f"{path} is in a format that this Vetka does not know. Upgrade to read it.")
        try:
            self.header = Header.model_validate(first)
        except ValidationError:
            is_backup = self.source.kind() == "sqlite"
            advice = "To restore a backup, copy it to vetka.db in an empty data folder." if is_backup else ""
            raise BadFile(
                f"{path} is not a file that `vetka export` wrote. {advice or 'Check --source.'}"
            ) from None
        last = b""
        for _, last in lines:  # noqa: B007
            pass
        if END not in _parsed(last):
            raise BadFile(f"{path} is cut off: its closing line is missing. Export or copy it again.")

    def rows(self) -> Iterator[Line]:
        lines = self._lines()
        next(lines)
        table = ""
        for number, text in lines:
            value = _parsed(text)
            name, record = next(iter(value.items())) if len(value) == 1 else ("", None)
            if name in CARRIED and isinstance(record, dict):
                table = name
                yield _checked(Line(number, table, record))
            elif name != END:
                yield Line(number, table, {}, "The line is not a row of any known table.")

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        with self.source.binary() as stream:
            for number, text in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES), b""), 1):
                if len(text) == MAX_LINE_BYTES:
                    raise BadFile(f"{self.source.path}, line {number}: a line may have up to 64 MiB.")
                if not number % 1000:
                    self.source.report_progress()
                if not text.isspace():
                    yield number, text


def _parsed(text: bytes) -> Record:
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        return {}
    return value if isinstance(value, dict) else {}


def _checked(line: Line) -> Line:
    try:
        record = vars(_model(line.table).model_validate(line.record))
        if line.table == "settings":
            Settings.model_validate({record["key"]: orjson.loads(record["value"])})
        elif line.table == "targets":
            record["key"] = target_key(record["commentable_type"], record["commentable_id"])
    except ValidationError as error:
        first = error.errors()[0]
        return line._replace(fault=f"{line.table}.{first['loc'][0]}: {first['msg']}.")
    except (Refusal, orjson.JSONDecodeError) as error:
        return line._replace(fault=f"{line.table}: {error}")
    return Line(line.number, line.table, record)


@cache
def _model(table: str) -> type[BaseModel]:
    """An export leaves out what is null or false."""
    fields: dict[str, Any] = {}
    for name, column in zip(CARRIED[table].names, CARRIED[table].columns, strict=True):
        kind = _NARROWER.get(f"{table}.{name}", _Time if name.endswith("_at") else _TYPES[str(column.type)])
        fields[name] = (kind | None, None) if column.nullable else (kind, False if kind is bool else ...)
    return create_model(table, __config__=ConfigDict(strict=True, extra="forbid"), **fields)
