"""Temporary files in which an export is checked and ordered, so that memory stays flat."""

import sqlite3
from array import array
from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

from vetka.domain.targets import UNPLACED, URL, TargetKey
from vetka.importing.forest import Forest
from vetka.importing.placing import Page, Placer, host_of
from vetka.importing.records import Author, BadRow, Comment, SourceStatus, Thread
from vetka.importing.report import Report
from vetka.importing.spool import Spool

_SCHEMA = """
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32768;
CREATE TABLE threads (
    thread INTEGER PRIMARY KEY, key, source_id, guid, site, url, type, id, title, unpublished, closed
);
CREATE TABLE authors (key TEXT PRIMARY KEY, name, email) WITHOUT ROWID;
CREATE TABLE places (
    thread INTEGER PRIMARY KEY, origin INTEGER, type, id, url, title, unpublished, closed
);
CREATE INDEX places_origin ON places (origin);
-- Only what ordering needs. The comments themselves wait in a spool.
CREATE TABLE links (seq INTEGER PRIMARY KEY, thread INTEGER, external_id, parent);
CREATE TABLE pings (thread INTEGER, external_id, PRIMARY KEY (thread, external_id)) WITHOUT ROWID;
BEGIN;
"""
# A thread's own record and its comments may each describe a part of it. `max` prefers text to none.
_ADD_THREAD = """
INSERT INTO threads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
    source_id = max(source_id, excluded.source_id), guid = max(guid, excluded.guid),
    site = max(site, excluded.site), url = max(url, excluded.url),
    type = max(type, excluded.type), id = max(id, excluded.id), title = max(title, excluded.title),
    unpublished = unpublished OR excluded.unpublished, closed = closed OR excluded.closed
"""
_NAME_ALL = """
CREATE TABLE names (origin INTEGER, external_id, seq INTEGER, PRIMARY KEY (origin, external_id, seq))
    WITHOUT ROWID;
INSERT INTO names SELECT origin, external_id, seq FROM links JOIN places USING (thread) ORDER BY 1, 2, 3;
"""
_FREE_FROM_PINGS = "UPDATE links SET parent = '' WHERE (thread, parent) IN pings RETURNING seq"
_REPEATED_IDS = """
SELECT origin, seq FROM (SELECT origin, external_id FROM names GROUP BY 1, 2 HAVING count(*) > 1)
JOIN names USING (origin, external_id) ORDER BY origin, external_id, seq
"""
_PARENTS = """
SELECT seq, (SELECT min(seq) FROM names WHERE origin = places.origin AND external_id = parent)
FROM links JOIN places USING (thread) WHERE parent != ''
"""
# Of several threads for one page, a published and open one comes first, and so describes the target.
_BY_TARGET = "SELECT seq FROM links JOIN places USING (thread) ORDER BY type, id, unpublished, closed, seq"
_AUTHOR = "SELECT name, email FROM authors WHERE key = ?"
_BUFFERED_LINKS = 5000


class Staged(NamedTuple):
    seq: int
    row: int
    thread: int
    external_id: str
    parent_external_id: str
    author_key: str
    name: str
    email: str
    user_id: str
    body: str
    created_at: int
    status: SourceStatus


class Destination(NamedTuple):
    origin: int
    """The digest of the source, its site and its thread."""
    target: TargetKey
    page: Page


def digest(text: str) -> int:
    """Sixty-four bits that stand for a text, as a number that both databases store."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


class Stage:
    def __init__(self, source: str) -> None:
        self.source = source
        self.size = 0
        """How many comments are to be loaded."""
        self.cycle_starts: set[int] = set()
        self.copies: dict[int, int] = {}
        """Of different comments that share an id, the later ones, numbered from 1."""
        self.added = 0
        self._spool = Spool()
        self._links: list[tuple[object, ...]] = []
        self._freed: set[int] = set()
        self._thread = ("", digest(""))
        self._forest = Forest(0)
        self._by_target = array("i")
        # With no name, SQLite unlinks the file as it opens it: even a killed import leaves no texts behind.
        self._db = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()
        self._spool.close()

    def add_thread(self, thread: Thread) -> None:
        self._db.execute(_ADD_THREAD, (digest(thread.key), *thread))

    def add_author(self, author: Author) -> None:
        if author.key:
            self._db.execute("INSERT OR REPLACE INTO authors VALUES (?, ?, ?)", author)

    def add_ping(self, thread_key: str, external_id: str) -> None:
        """A record that is no comment. It will never come in, so its replies are roots and not orphans."""
        self._db.execute("INSERT OR IGNORE INTO pings VALUES (?, ?)", (digest(thread_key), external_id))

    def add_comment(self, comment: Comment) -> None:
        if comment.thread_key != self._thread[0]:
            self._thread = comment.thread_key, digest(comment.thread_key)
        self.added = seq = self.added + 1
        thread = self._thread[1]
        self._spool.add((seq, comment.row, thread) + comment[2:])  # noqa: RUF005 - quicker than unpacking
        self._links.append((seq, thread, comment.external_id, comment.parent_external_id))
        if len(self._links) >= _BUFFERED_LINKS:
            self._flush()

    def arrange(self, placer: Placer, report: Report) -> None:
        """Once all is added: finds each thread's target and each comment's parent, and reports what fails."""
        self._flush()
        self._place_threads(placer, report)
        self._freed = {seq for (seq,) in self._db.execute(_FREE_FROM_PINGS)}
        if self._freed:
            report.notes.append(f"Replies to pingbacks and the like, which became roots: {len(self._freed)}.")
        self._db.executescript(_NAME_ALL)
        self._separate_repeats(report)
        self._forest = Forest(self.added)
        for seq, parent in self._db.execute(_PARENTS):
            self._forest.parents[seq] = parent or 0
        self.cycle_starts = set(self._forest.break_cycles())
        # Sorting takes temporary room, and a lack of it has to show before the site is touched.
        self._by_target.extend(seq for (seq,) in self._db.execute(_BY_TARGET))
        self.size = len(self._by_target)

    def comments(self) -> Iterator[Staged]:
        """Target by target, and depth first."""
        for seq in self._forest.depth_first(self._by_target):
            row = self._staged(seq)
            if seq in self._freed:
                row = row._replace(parent_external_id="")
            if row.author_key and (author := self._db.execute(_AUTHOR, [row.author_key]).fetchone()):
                row = row._replace(name=row.name or author[0], email=row.email or author[1])
            yield row

    def destination(self, thread: int) -> Destination:
        row = self._db.execute("SELECT * FROM places WHERE thread = ?", [thread]).fetchone()
        _, origin, kind, name, url, title, unpublished, closed = row
        return Destination(origin, TargetKey(kind, name), Page(url, title, bool(unpublished), bool(closed)))

    def has_parent(self, seq: int) -> bool:
        """Whether this comment's parent is in the file."""
        return bool(self._forest.parents[seq])

    def has_real_places(self) -> bool:
        return self._db.execute("SELECT 1 FROM places WHERE type != ?", [UNPLACED]).fetchone() is not None

    def has_origin(self, origin: int) -> bool:
        return self._db.execute("SELECT 1 FROM places WHERE origin = ?", [origin]).fetchone() is not None

    def _staged(self, seq: int) -> Staged:
        return Staged._make(self._spool.read(seq))

    def _flush(self) -> None:
        self._db.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", self._links)
        self._links = []
        self._spool.flush()

    def _place_threads(self, placer: Placer, report: Report) -> None:
        failures: dict[int, tuple[str, str]] = {}
        used = """
        SELECT * FROM (SELECT thread, count(*), min(seq) AS first FROM links GROUP BY thread)
        LEFT JOIN threads USING (thread) ORDER BY first
        """
        unmapped = 0
        for thread, count, _, *described in self._db.execute(used):
            try:
                place = placer.place(Thread("") if described[0] is None else Thread(*described))
            except BadRow as failure:
                failures[thread] = failure.code, str(failure)
                continue
            origin = digest(f"{self.source} {place.origin}")
            other = self._db.execute("SELECT type, id FROM places WHERE origin = ?", [origin]).fetchone()
            if other and other != place.target:  # one id for two pages, as in files joined by hand
                origin = digest(f"{self.source} {place.origin} {place.target}")
            values = (thread, origin, *place.target, *place.page)
            self._db.execute("INSERT INTO places VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
            unmapped += bool(placer.mapped) and not place.is_mapped
            if place.host:
                report.hosts[place.host] += count
            if place.target.type == URL:
                report.page_hosts[host_of(place.target)] += count
        if unmapped:
            report.notes.append(
                f"Threads that --map does not name, and that kept their own names: {unmapped}."
            )
        if failures:
            for seq, thread, external_id in self._db.execute("SELECT seq, thread, external_id FROM links"):
                if thread in failures:
                    report.skip(self._staged(seq).row, external_id, *failures[thread])

    def _separate_repeats(self, report: Report) -> None:
        """A row that is there twice goes in once. Different comments with one id all go in."""
        dropped = []
        name, seen = None, set[int]()
        for origin, seq in self._db.execute(_REPEATED_IDS):
            row = self._staged(seq)
            if name != (origin, row.external_id):
                name, seen = (origin, row.external_id), set()
            if (fingerprint := digest(repr((row.author_key, row.name, row.body, row.created_at)))) in seen:
                report.skip(row.row, row.external_id, "DUPLICATE_ID", "It repeats an earlier row.")
                dropped.append((seq,))
                continue
            if seen:
                self.copies[seq] = len(seen)
            seen.add(fingerprint)
        self._db.executemany("DELETE FROM links WHERE seq = ?", dropped)
