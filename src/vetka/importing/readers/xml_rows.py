"""XML. Known defects of exporters are mended in the stream, and then it is parsed strictly.

Namespace prefixes are ignored: exporters change the addresses between versions and leave some undeclared.
"""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NoReturn
from xml.parsers import expat

from vetka.importing.fields import field_name
from vetka.importing.files import SourceFile, content_start
from vetka.importing.profile import Profile
from vetka.importing.readers.outline import NOWHERE, Place, Records, outline, too_deep
from vetka.importing.records import MAX_NESTING, MAX_VALUE_BYTES, BadFile, Row

_CONTROLS = bytes(set(range(32)) - {9, 10, 13})
_FORBIDDEN = re.compile(rb"&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01])|x0*(?:[0-8bcefBCEF]|1[\da-fA-F]));")
_NON_CHARACTERS = re.compile(rb"\xef\xbf[\xbe\xbf]")
_UNQUOTED_ID = re.compile(rb" dsq:id=(\d{1,20})(?= ?/?>)")
# An emoji as two references to its UTF-16 halves. The look-ahead waits until both can have been read.
_HALVES = re.compile(rb"(?:&#(?:5[5-7]\d{3}|x[dD][89a-fA-F][\da-fA-F]{2});){1,2}+(?=.{9})", re.DOTALL)
_HELD = 40


def read_xml(file: SourceFile, profile: Profile) -> Iterator[Row]:
    walker = _Walker(file, profile)
    fed, chunk = 0, b""
    try:
        for chunk in _mended(file.chunks(decode=file.encoding is not None)):
            walker.parser.Parse(chunk, False)
            fed += len(chunk)
            if max(fed - walker.parser.CurrentByteIndex, walker.field_size(fed)) > MAX_VALUE_BYTES:
                raise file.value_too_large()
            yield from walker.records.take()
    except expat.ExpatError as error:
        at = max(walker.parser.ErrorByteIndex - fed, 0)
        if not chunk[at : at + 1].isascii():
            raise file.wrong_encoding() from None
        raise BadFile(f"{file.path} is not well-formed XML: {error}.") from None
    except ValueError, LookupError:  # the parser knows UTF-8 and the encodings of one byte
        raise BadFile(f"{file.path} declares an encoding that must be named with --encoding.") from None
    try:
        walker.parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise BadFile(f"{file.path} is cut off: it ends at line {error.lineno}, inside the XML.") from None
    yield from walker.records.take()


def _mended(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Drops what stands before the declaration, and the characters that XML forbids but databases hold."""
    held = content_start(next(chunks, b""))
    for chunk in chunks:
        # Hold the end back, or a reference could be split between two pieces.
        held = _repaired(held + chunk)
        yield held[:-_HELD]
        held = held[-_HELD:]
    yield _repaired(held)


def _repaired(data: bytes) -> bytes:
    if b"\xef" in data:
        data = _NON_CHARACTERS.sub(b"", data)
    if b" dsq:id=" in data:
        data = _UNQUOTED_ID.sub(rb' dsq:id="\1"', data)
    if b"&#" in data:
        data = _FORBIDDEN.sub(b"", _HALVES.sub(_joined, data))
    return data.translate(None, _CONTROLS)


def _joined(halves: re.Match[bytes]) -> bytes:
    numbers = re.findall(rb"#(x?)(\w+)", halves[0])
    units = b"".join(int(digits, 16 if is_hex else 10).to_bytes(2) for is_hex, digits in numbers)
    return units.decode("utf-16-be", errors="replace").encode("ascii", errors="xmlcharrefreplace")


@lru_cache(maxsize=4096)
def _local(tag: str) -> str:
    return field_name(tag.rpartition(":")[2])


class _Walker:
    def __init__(self, file: SourceFile, profile: Profile) -> None:
        self.records = Records()
        self._file, self._profile = file, profile
        self._open: list[Place] = []
        self._text: list[str] | None = None
        self._field_start = 0
        self.parser = expat.ParserCreate("utf-8" if file.encoding else None)
        self.parser.buffer_text = True
        # With a DTD assumed, which is never loaded, HTML's entities reach `_entity` and are no error.
        self.parser.UseForeignDTD(True)
        self.parser.SkippedEntityHandler = self._entity
        self.parser.EntityDeclHandler = self._refuse_declaration
        self.parser.StartElementHandler = self._start_document
        self.parser.EndElementHandler = self._end

    def field_size(self, fed: int) -> int:
        return 0 if self._text is None else fed - self._field_start

    def _start_document(self, tag: str, _attributes: dict[str, str]) -> None:
        root = self._profile.root
        if root and _local(tag) != _local(root):
            raise BadFile(
                f"{self._file.path} starts with <{tag[:40]}>, but the profile {self._profile.name} "
                f"expects <{root}>. Check --source."
            )
        self._open.append(Place(outline(self._profile).inside))
        self.parser.StartElementHandler = self._start

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        place = self._open[-1].inside.get(_local(tag), NOWHERE)
        self._open.append(place)
        if place is NOWHERE:
            if len(self._open) > MAX_NESTING:
                raise too_deep()
            if self._text is not None:  # HTML that the exporter did not escape
                written = "".join(f' {name}="{html.escape(value)}"' for name, value in attributes.items())
                self._text.append(f"<{tag}{written}>")
            return
        if place.section:
            self.records.open(place.section, self.parser.CurrentLineNumber)
        elif place.name:
            self._text = []
            self._field_start = self.parser.CurrentByteIndex
            self.parser.CharacterDataHandler = self._text.append
        if attributes:
            for name, value in attributes.items():
                if (attribute := place.inside.get("@" + _local(name))) and attribute.name:
                    self.records.current.fields[attribute.name] = value

    def _end(self, tag: str) -> None:
        place = self._open.pop()
        if place.section:
            self.records.close()
        elif self._text is None:
            return
        elif place.name:
            self.parser.CharacterDataHandler = None
            # The first wins, so that <media:title> does not replace <title>.
            self.records.current.fields.setdefault(place.name, "".join(self._text))
            self._text = None
        elif tag != "br":
            self._text.append(f"</{tag}>")

    def _entity(self, name: str, _is_parameter: bool) -> None:
        if self._text is not None:
            self._text.append(html.unescape(f"&{name};"))

    def _refuse_declaration(self, *_declaration: object) -> NoReturn:
        raise BadFile(
            f"{self._file.path} declares XML entities, which are never expanded. Remove its DOCTYPE."
        )
