"""Where a person leaves traces besides their comments, what an export shows of each, and what erases it.

Every table but `comments` is in `TRACES` or in `IMPERSONAL`, and a test holds that.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ColumnElement, Table, delete, select, update

from vetka.store import outbox
from vetka.store.sql import Statement, Tx, one_of, word
from vetka.store.tables import whole_schema
from vetka.store.tables.comments import reports
from vetka.store.tables.outbox import outbox as jobs

FORGOTTEN = "forgotten"
"""What the audit log says in place of a person who was."""


class Marks(NamedTuple):
    """All the ways in which rows refer to one person."""

    author_ids: Collection[int]
    user_keys: Collection[str]
    comment_ids: Collection[str]
    ban_digests: Collection[str]


class Trace(NamedTuple):
    table: Table
    where: ColumnElement[bool]
    shown: tuple[str, ...] = ()
    """The columns that the person's export lists under the table's name."""
    cleared: Mapping[str, object] | None = None
    """The values that erase the person from a row. None deletes the row."""


def _trace(table: str, shown: str = "", cleared: Mapping[str, object] | None = None, **by: str) -> Trace:
    """`by` names one column, and the field of `Marks` that it is matched against."""
    found = whole_schema().tables[table]
    [(column, marks)] = by.items()
    return Trace(found, one_of(found.c[column], marks), tuple(shown.split()), cleared)


TRACES = (
    _trace(
        "reports",
        "id comment_id created_at status reason",
        {"reporter_author_id": None, "reporter": None, "reason": ""},
        reporter_author_id="author_ids",
    ),
    # A report about their comment may quote it or name them.
    _trace("reports", cleared={"reason": ""}, comment_id="comment_ids"),
    _trace("receipts", comment_id="comment_ids"),
    _trace("subscriptions", "target_id mode locale", author_id="author_ids"),
    _trace("votes", "comment_id created_at", author_id="author_ids"),
    # The ban stays in force as a keyed hash, or being forgotten would be a way to lift it.
    _trace("bans", "created_at kind label expires_at", {"label": None}, digest="ban_digests"),
    _trace("spam_examples", comment_id="comment_ids"),
    _trace("audit", "created_at action subject", {"actor": FORGOTTEN}, actor="user_keys"),
    _trace("audit", "created_at action subject", {"subject": FORGOTTEN}, subject="user_keys"),
    _trace("reader_sessions", "created_at expires_at", author_id="author_ids"),
    # Last, since the rows above refer to it.
    _trace("authors", "issuer subject name email email_verified", id="author_ids"),
)

IMPERSONAL = {
    "site": "the secret key and versions",
    "settings": "the owner's configuration",
    "targets": "the owner's pages",
    "api_tokens": "machines' credentials",
    "rate_hits": "keyed hashes that expire within their window",
    "forgotten": "keyed hashes that keep a person out",
    "last_purge": "counts",
    "tallies": "counts",
    "outbox": "ids, but for what `_erase_from_outbox` takes",
    "digests": "keyed hashes and times",
    "schedule": "times",
    "announced": "comments' ids",
    "closing": "a time",
    "live_changes": "comments' ids",
    "undo": "comments' earlier statuses",
    "accounts": "staff, who leave by `vetka staff remove`",
    "sessions": "staff's, as hashes",
    "listed_words": "the owner's configuration",
    "spam_model": "weights of hashed words, trained again when an example goes",
    "spam_marks": "counts",
    "import_threads": "digests of another system's ids",
    "import_links": "digests of another system's ids",
}

_REPORTED = Statement(select(reports.c.comment_id).where(one_of(reports.c.reporter_author_id, "author_ids")))
_SPAM_CHECKS = Statement(select(jobs.c.id, jobs.c.payload).where(jobs.c.channel == word("akismet")))
_DROP_JOBS = Statement(delete(jobs).where(one_of(jobs.c.id, "ids")))


def held(tx: Tx, marks: Marks) -> dict[str, list[dict[str, Any]]]:
    """The person's rows, by table."""
    found: dict[str, list[dict[str, Any]]] = {}
    for table, where, shown, _ in TRACES:
        if shown:
            rows = tx.rows(select(*table.c[shown]).where(where), **marks._asdict())
            found.setdefault(str(table.name), []).extend(dict(zip(shown, row, strict=True)) for row in rows)
    return found


def erase(tx: Tx, marks: Marks) -> None:
    _erase_from_outbox(tx, marks)
    for table, where, _, cleared in TRACES:
        change = delete(table) if cleared is None else update(table).values(cleared)
        tx.run(change.where(where), **marks._asdict())


def _erase_from_outbox(tx: Tx, marks: Marks) -> None:
    """An undelivered report holds its reason, and a waiting spam check a sealed network address."""
    theirs = set(marks.comment_ids)
    outbox.erase_reasons(tx, theirs.union(tx.column(_REPORTED, author_ids=marks.author_ids)))
    checks = tx.rows(_SPAM_CHECKS)
    tx.run(_DROP_JOBS, ids=[job for job, payload in checks if orjson.loads(payload)["comment_id"] in theirs])
