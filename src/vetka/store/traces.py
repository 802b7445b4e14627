"""Where a person leaves traces besides their comments, what an export shows of each, and what erases it.

Every table is either here or in `IMPERSONAL`. A test holds that, so a new table cannot be overlooked.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Table, delete, select, update

from vetka.store.sql import Tx, one_of
from vetka.store.tables import whole_schema

FORGOTTEN = "forgotten"
"""What the audit log says in place of a person who was."""


class Marks(NamedTuple):
    """All the ways in which rows refer to one person."""

    author_ids: Collection[int]
    user_keys: Collection[str]
    email_keys: Collection[str]
    comment_ids: Collection[str]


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
    _trace("audit", "created_at action subject", {"actor": FORGOTTEN}, actor="user_keys"),
    _trace("audit", "created_at action subject", {"subject": FORGOTTEN}, subject="user_keys"),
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
    "import_threads": "digests of another system's ids",
    "import_links": "digests of another system's ids",
}


def held(tx: Tx, marks: Marks) -> dict[str, list[dict[str, Any]]]:
    """The person's rows, by table."""
    found: dict[str, list[dict[str, Any]]] = {}
    for table, where, shown, _ in TRACES:
        if shown:
            rows = tx.rows(select(*table.c[shown]).where(where), **marks._asdict())
            found.setdefault(table.name, []).extend(dict(zip(shown, row, strict=True)) for row in rows)
    return found


def erase(tx: Tx, marks: Marks) -> None:
    for table, where, _, cleared in TRACES:
        change = delete(table) if cleared is None else update(table).values(cleared)
        tx.run(change.where(where), **marks._asdict())
