"""Decides which target a source's thread goes to: by `--map`, by its own URL or type, or by `--target`."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from vetka.domain.errors import Refusal
from vetka.domain.targets import MAX_TITLE_LENGTH, UNPLACED, URL, TargetKey, parse_target, target_key
from vetka.domain.urls import normal_url
from vetka.importing.files import SourceFile
from vetka.importing.readers.csv_rows import read_cells, read_lines
from vetka.importing.records import BadFile, BadRow, Thread

_HAS_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*://")
_STARTS_WITH_HOST = re.compile(r"(?:localhost|[^/?#\s]+\.(?!html?\b|php\b)\w+)(?::\d+)?(?:[/?#]|$)")
_HEADER = re.compile(r"[^:]*|.*type:.*id", re.IGNORECASE)
_ANY_SITE = "https://site.invalid"


class Page(NamedTuple):
    """What a source says of a thread's page."""

    url: str | None
    title: str | None
    unpublished: bool
    closed: bool


class Placement(NamedTuple):
    origin: str
    """The thread's name in its source, site included. Only with no page does it hold the target."""
    target: TargetKey
    host: str | None
    is_mapped: bool
    page: Page


@dataclass(frozen=True)
class Placer:
    site: str = ""
    fallback: TargetKey | None = None
    mapped: Mapping[str, TargetKey] = field(default_factory=dict)
    shelf: str = ""
    """The source's name, if its comments refer to threads by a key that the file may not explain."""

    def place(self, thread: Thread) -> Placement:
        named = _named_target(thread)
        address = thread.url or (thread.commentable_id if thread.commentable_type == URL else "")
        address = _full(address, self.site or thread.site)
        page = _page(address)
        host = page and host_of(page)
        mapped = self._from_map(thread, address, named)
        target = mapped or named or page or self.fallback
        if target is None:
            if address or not (self.shelf and thread.key):
                raise _homeless(address)
            thread = thread._replace(unpublished=True)
            target = TargetKey(UNPLACED, f"{self.shelf}-{thread.key[:100]}")
        own_name = (
            named or thread.guid or page or f"{address} {thread.source_id} {thread.commentable_id} {target}"
        )
        origin = f"{'' if named else host or ''} {own_name}"
        title = thread.title[:MAX_TITLE_LENGTH] or None
        url = address.partition("#")[0] if page else None
        described = Page(url, title, thread.unpublished, thread.closed)
        return Placement(origin, target, host, mapped is not None, described)

    def _from_map(self, thread: Thread, address: str, named: TargetKey | None) -> TargetKey | None:
        if not self.mapped:
            return None
        url = _map_key(address)
        path = "/" + url.split("/", 3)[-1] if url.startswith("https://") else ""
        names = (str(named or ""), url, path, thread.source_id, thread.commentable_id, thread.key, thread.url)
        return next((self.mapped[name] for name in names if name in self.mapped), None)


def placer(site: str | None, target: str | None, map_file: Path | None) -> Placer:
    """Checks the three options."""
    if site and not _HAS_SCHEME.match(site):
        site = f"https://{site}"
    if site and not _page(site):
        raise BadFile(f"--site {site!r} is not an address such as https://example.org.")
    fallback = _parsed_target(target, "--target") if target else None
    return Placer(site or "", fallback, _read_map(map_file) if map_file else {})


def host_of(page: TargetKey) -> str:
    """A page's id is in normal form already, which spares the work of `site_of`."""
    return page.id.split("/", 3)[2]


def _full(address: str, site: str) -> str:
    """A path completed with its site, and a bare `example.org/page` with a scheme."""
    if not address or _HAS_SCHEME.match(address):
        return address
    bare = address.removeprefix("//")
    if _STARTS_WITH_HOST.match(bare) or (bare != address and not site):
        return f"https://{bare}"
    if not (site and _page(site)):
        return address
    site, path = site.rstrip("/"), "/" + address.removeprefix("/")
    folder = urlsplit(site).path
    return site + (path.removeprefix(folder) if path.startswith(f"{folder}/") else path)


def _named_target(thread: Thread) -> TargetKey | None:
    if thread.commentable_type in ("", URL) or not thread.commentable_id:
        return None
    try:
        return target_key(thread.commentable_type, thread.commentable_id)
    except Refusal as refusal:
        raise BadRow("TARGET_INVALID", f"Its thread's name is not valid. {refusal}") from None


def _page(address: str) -> TargetKey | None:
    try:
        return target_key(URL, address) if address else None
    except Refusal:
        return None


def _homeless(address: str) -> BadRow:
    if not address:
        return BadRow("TARGET_MISSING", "The file does not say which page it is on. Add --target or --map.")
    if _HAS_SCHEME.match(address):
        return BadRow("TARGET_INVALID", f"{address[:100]!r} is not a page's URL. Add --target or --map.")
    return BadRow("TARGET_MISSING", f"Its page is only a path, {address[:100]!r}. Add --site URL.")


def _map_key(name: str) -> str:
    """URLs and paths in normal form, and ids as they are."""
    try:
        if name.startswith("/"):
            return normal_url(_ANY_SITE + name).removeprefix(_ANY_SITE)
        return normal_url(name if _HAS_SCHEME.match(name) or "/" not in name else f"https://{name}")
    except ValueError:
        return name


def _parsed_target(name: str, where: str) -> TargetKey:
    try:
        return parse_target(name)
    except Refusal as refusal:
        raise BadFile(f"{where}: {name[:100]!r} is not TYPE:ID or a page's URL. {refusal}") from None


def _read_map(path: Path) -> dict[str, TargetKey]:
    mapped: dict[str, TargetKey] = {}
    for number, (where, source, name) in enumerate(read_pairs(path)):
        if number == 0 and _HEADER.fullmatch(name) and not re.search(r"[/\d]", source):
            continue
        target = _parsed_target(name, f"{path}, {where}")
        if target.type == URL and re.fullmatch(r"\w+:[^/]+", source):
            raise BadFile(f"{path}, {where}: the old URL or id comes first, and TYPE:ID second.")
        if mapped.setdefault(_map_key(source), target) != target:
            raise BadFile(f"{path}, {where}: {source[:100]!r} is mapped to two targets.")
    if not mapped:
        raise BadFile(f"{path} maps nothing. Each line needs a URL or an id, and then TYPE:ID.")
    return mapped


def read_pairs(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each pair's place in the file and its two sides: from a JSON object, `A,TYPE:ID` or `A,TYPE,ID`."""
    file = SourceFile(path)
    if file.kind() == "json":
        try:
            with file.text() as text:
                pairs = json.load(text).items()
        except ValueError, AttributeError, RecursionError:
            raise BadFile(f'{file.path} is not a JSON object such as {{"/hello": "post:1"}}.') from None
        yield from ((f"key {source!r}", source, str(name)) for source, name in pairs)
        return
    lines = [line if not line.startswith(("#", "sep=")) else "\n" for line in read_lines(file)]
    delimiter = max("\t;, ", key=lambda each: sum(each in line.strip() for line in lines))
    for number, cells in read_cells(file, iter(lines), delimiter):
        source, *name = filter(None, map(str.strip, cells))
        if name:
            yield f"line {number}", source, name[0] if ":" in name[0] else ":".join(name[:2])
        else:
            raise BadFile(f"{file.path}, line {number}: give a URL or an id, a comma, and TYPE:ID.")
