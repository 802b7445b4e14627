"""Finished public answers: compressed, tagged and ready to send many times."""

import gzip
import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from isal import isal_zlib
from starlette.responses import Response

from vetka.domain.settings import Settings
from vetka.i18n import translations
from vetka.reading.threads import Stamp
from vetka.site import Site

Headers = list[tuple[bytes, bytes]]

JSON = "application/json"
HTML = "text/html; charset=utf-8"

SITE_TAG = "comments"
"""The tag of an answer that draws on more threads than its header can name."""

_MAX_TAGS_LENGTH = 3000  # proxies refuse larger headers
_MIN_COMPRESSED = 256
_GZIP_FORMAT = 31


class View(NamedTuple):
    """All that a public answer may know of its request, besides the arguments of its renderer."""

    site: Site
    language: str | None
    root: str
    base_url: str

    def locale(self, settings: Settings) -> str:
        return self.language or settings.default_locale

    def translator(self, settings: Settings) -> Callable[[str], str]:
        return translations(self.locale(settings)).gettext


@dataclass(frozen=True, slots=True)
class Public:
    """What a renderer returns."""

    body: bytes
    stamp: Stamp
    media_type: str = JSON
    headers: Mapping[str, str] = field(default_factory=dict)


def gzip_quickly(body: bytes) -> bytes:
    """For an answer that someone is waiting for. zlib would take a fifth of the whole request's time."""
    # The result lies at the start of a larger block. Caching a copy leaves no gaps in the heap.
    return bytes(memoryview(isal_zlib.compress(body, 2, wbits=_GZIP_FORMAT)))


def gzip_tightly(body: bytes) -> bytes:
    """For an answer that is made once."""
    return gzip.compress(body, mtime=0)


class Answer:
    __slots__ = ("body", "etag", "headers", "unchanged_headers")

    def __init__(
        self,
        body: bytes,
        media_type: str,
        headers: Mapping[str, str],
        compress: Callable[[bytes], bytes] | None,
    ) -> None:
        compress = compress if len(body) >= _MIN_COMPRESSED else None
        self.etag = f'"{hashlib.sha256(body).hexdigest()[:24]}{"-gzip" if compress else ""}"'.encode()
        self.body = compress(body) if compress else body
        self.unchanged_headers: Headers = [(b"etag", self.etag)]
        self.unchanged_headers += [(name.lower().encode(), value.encode()) for name, value in headers.items()]
        self.headers: Headers = [
            *self.unchanged_headers,
            (b"content-type", media_type.encode()),
            (b"content-length", b"%d" % len(self.body)),
            (b"x-content-type-options", b"nosniff"),
        ]
        if compress:
            self.headers.append((b"content-encoding", b"gzip"))

    def given(self, if_none_match: bytes | None) -> tuple[int, Headers, bytes]:
        """The status, headers and body for a client that holds these ETags."""
        if if_none_match and (self.etag in if_none_match or if_none_match == b"*"):
            return 304, self.unchanged_headers, b""
        return 200, self.headers, self.body

    def response(self, if_none_match: str | None) -> Response:
        status, headers, body = self.given(if_none_match.encode("latin-1") if if_none_match else None)
        response = Response(body, status)
        response.raw_headers = list(headers)
        return response


def finish(public: Public, view: View, *, compress: bool) -> Answer:
    stamp = public.stamp
    tags = ",".join(stamp.tags)
    shared_seconds = stamp.settings.shared_cache_seconds
    if not 0 < len(tags) <= _MAX_TAGS_LENGTH:
        tags = SITE_TAG
    headers = {
        "Cache-Control": f"public, max-age=0, s-maxage={shared_seconds}" if shared_seconds else "no-cache",
        "Vary": "Accept-Encoding, Accept-Language, Origin",
        "Cache-Tag": tags,
        "Content-Language": view.locale(stamp.settings),
        **public.headers,
    }
    return Answer(public.body, public.media_type, headers, gzip_quickly if compress else None)
