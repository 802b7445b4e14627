"""The author replica."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import insert, select, update

from vetka.store.sql import Statement, Tx, one_of, param, params
from vetka.store.tables.comments import authors, comments, forgotten
from vetka.store.upserts import replacing


class Author(NamedTuple):
    id: int
    issuer: str
    subject: str
    name: str
    email: str | None
    email_verified: bool
    as_of: int


_FIND = Statement(
    select(authors).where(authors.c.issuer == param("issuer"), authors.c.subject == param("subject"))
)
_BY_IDS = Statement(select(authors).where(one_of(authors.c.id, "ids")))
_IDS = Statement(
    select(authors.c.subject, authors.c.id).where(
        authors.c.issuer == param("issuer"), one_of(authors.c.subject, "subjects")
    )
)
_CREATE = Statement(insert(authors).values(params(*Author._fields[1:])).returning(authors.c.id))
_SAVE = Statement(
    update(authors)
    .where(authors.c.id == param("id"))
    .values(params("name", "email", "email_verified", "as_of"))
)
_THREADS = Statement(
    select(comments.c.target_id).where(comments.c.author_id == param("id"), comments.c.in_tree).distinct()
)
_ANY_FORGOTTEN = Statement(select(forgotten.c.digest).limit(1))
_FORGOTTEN_AT = Statement(select(forgotten).where(one_of(forgotten.c.digest, "digests")))
_MARK_FORGOTTEN = replacing(forgotten)


def find(tx: Tx, issuer: str, subject: str) -> Author | None:
    row = tx.row(_FIND, issuer=issuer, subject=subject)
    return row and Author(*row)


def by_ids(tx: Tx, ids: Collection[int]) -> dict[int, Author]:
    return {row[0]: Author(*row) for row in tx.rows(_BY_IDS, ids=ids)}


def get(tx: Tx, author_id: int) -> Author:
    return by_ids(tx, [author_id])[author_id]


def ids_by_subject(tx: Tx, issuer: str, subjects: Collection[str]) -> dict[str, int]:
    """By subject, our row number for each of an issuer's users that has one."""
    return dict(tx.rows(_IDS, issuer=issuer, subjects=subjects))


def create(tx: Tx, author: Author) -> Author:
    return author._replace(id=tx.value(_CREATE, **author._asdict()))


def create_many(tx: Tx, users: Collection[Author]) -> None:
    """Each gets a new row number."""
    tx.insert_many(authors, Author._fields[1:], [user[1:] for user in users])


def save(tx: Tx, author: Author) -> None:
    tx.run(_SAVE, **author._asdict())


def public_threads(tx: Tx, author_id: int) -> list[int]:
    """The ids of the targets where this author's name may show."""
    return tx.column(_THREADS, id=author_id)


def has_forgotten(tx: Tx) -> bool:
    return tx.row(_ANY_FORGOTTEN) is not None


def forgotten_at(tx: Tx, digests: Collection[str]) -> dict[str, int]:
    """When each of these people was forgotten, for those who were."""
    return dict(tx.rows(_FORGOTTEN_AT, digests=digests))


def mark_forgotten(tx: Tx, digest: str, now: int) -> None:
    tx.run(_MARK_FORGOTTEN, digest=digest, forgotten_at=now)
