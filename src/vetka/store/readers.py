"""Readers' sessions. Of a token only a digest is stored."""

from sqlalchemy import delete, select

from vetka.store.authors import Author
from vetka.store.sql import Statement, Tx, insertion, param
from vetka.store.tables.comments import authors
from vetka.store.tables.readers import reader_sessions

_s = reader_sessions.c

_ADD = insertion(reader_sessions)
_AUTHOR = Statement(
    select(authors)
    .select_from(reader_sessions.join(authors))
    .where(_s.digest == param("digest"), _s.expires_at > param("now"))
)
_END = Statement(delete(reader_sessions).where(_s.digest == param("digest")))
_END_EXPIRED = Statement(delete(reader_sessions).where(_s.expires_at <= param("now")))


def add_session(tx: Tx, digest: str, author_id: int, now: int, lifetime: int) -> None:
    tx.run(_END_EXPIRED, now=now)
    tx.run(_ADD, digest=digest, author_id=author_id, created_at=now, expires_at=now + lifetime)


def author_of(tx: Tx, digest: str, now: int) -> Author | None:
    row = tx.row(_AUTHOR, digest=digest, now=now)
    return row and Author(*row)


def end_session(tx: Tx, digest: str) -> None:
    tx.run(_END, digest=digest)
