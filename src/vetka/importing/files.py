"""Opens an export: unpacks gzip, tells what kind of file it is, and reports how far it has been read."""

import codecs
import gzip
import io
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from vetka.importing.records import MAX_VALUE_BYTES, BadFile

CHUNK = 64 * 1024
_GZIP = b"\x1f\x8b"
_KINDS = {
    b"SQLite format 3\0": "sqlite",
    b"PK\x03\x04": "zip",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"<": "xml",
    b"{": "json",
    b"[": "json",
}
# Such as PHP's warnings. After a brace or a quote, the declaration is a value in another format.
_BEFORE_XML = re.compile(rb'[^{\["]{1,1000}?(?=<\?xml version)')


def content_start(first: bytes) -> bytes:
    """A file's first piece without its byte-order mark, white space, and stray output before XML."""
    first = first.removeprefix(codecs.BOM_UTF8).lstrip()
    stray = not first.startswith(b"<?xml") and _BEFORE_XML.match(first)
    return first[stray.end() :] if stray else first


def no_room(error: Exception) -> BadFile:
    return BadFile(f"Cannot write a temporary file: {error}. Set TMPDIR to a folder with room.")


@dataclass
class SourceFile:
    path: Path
    encoding: str | None = None
    on_read: Callable[[int, int], None] = lambda done, total: None
    _raw: IO[bytes] | None = None

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes. Every failure to read them becomes a message that names its cause."""
        try:
            if self.path.exists() and not self.path.is_file():
                raise BadFile(f"{self.path} is not a regular file.")
            with self.path.open("rb") as raw:
                self._raw = raw
                yield cast(IO[bytes], gzip.open(raw)) if raw.peek(2).startswith(_GZIP) else raw  # noqa: SIM115
        except EOFError:
            raise BadFile(f"{self.path} is cut off: its gzip data ends too early.") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise BadFile(f"{self.path} is a damaged gzip file: {error}.") from None
        except OSError as error:
            raise BadFile(f"Cannot read {self.path}: {error.strerror}.") from None
        except UnicodeError:
            raise self.wrong_encoding() from None

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        with self.binary() as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding or "utf-8-sig", newline="")
            except LookupError as error:
                if type(error) is not LookupError:
                    raise
                raise BadFile(f"There is no text encoding {self.encoding!r}.") from None

    def chunks(self, *, decode: bool = True) -> Iterator[bytes]:
        """The content in pieces: as UTF-8, or with `decode` off as it is."""
        if decode:
            with self.text() as text:
                while piece := text.read(CHUNK):
                    self.report_progress()
                    yield piece.encode()
        else:
            with self.binary() as stream:
                while chunk := stream.read(CHUNK):
                    self.report_progress()
                    yield chunk

    def kind(self) -> str:
        """What the first bytes suggest: sqlite, zip, utf-16, xml, json, empty, or else csv."""
        pieces = self.chunks(decode=self.encoding is not None)
        start = content_start(next(pieces, b""))
        if not start:
            return "empty"
        return next((kind for mark, kind in _KINDS.items() if start.startswith(mark)), "csv")

    @contextmanager
    def unpacked(self) -> Iterator[Path]:
        """An absolute path to the unpacked content, for a reader that has to seek."""
        with self.binary() as stream, tempfile.TemporaryDirectory() as folder:
            if stream is self._raw:
                yield self.path.resolve()
                return
            copy = Path(folder, "unpacked")
            try:
                with copy.open("wb") as target:
                    shutil.copyfileobj(stream, target)
            except gzip.BadGzipFile:
                raise
            except OSError as error:
                raise no_room(error) from None
            yield copy

    def report_progress(self) -> None:
        if self._raw:
            self.on_read(self._raw.tell(), self.path.stat().st_size)

    def wrong_encoding(self) -> BadFile:
        return BadFile(
            f"{self.path} is not valid {self.encoding or 'UTF-8'} text, or is cut off inside a character. "
            "Save it as UTF-8, or name its encoding, for example --encoding windows-1251."
        )

    def value_too_large(self) -> BadFile:
        return BadFile(f"{self.path} holds a value of over {MAX_VALUE_BYTES >> 20} MiB, which is the limit.")
