"""Staff accounts and their sessions. Of a session only a digest is stored."""

from typing import NamedTuple

from sqlalchemy import delete, select, update

from vetka.store.sql import Statement, Tx, insertion, param, params
from vetka.store.tables.console import accounts, sessions


class Account(NamedTuple):
    id: str
    email: str
    name: str
    role: str
    created_at: int
    password_hash: str


_a, _s = accounts.c, sessions.c

_ADD = insertion(accounts)
_FIND = Statement(select(accounts).where(_a.email == param("email")))
_GET = Statement(select(accounts).where(_a.id == param("id")))
_ALL = Statement(select(accounts).order_by(_a.email))
_SAVE = Statement(update(accounts).where(_a.id == param("id")).values(params("role", "password_hash")))
_REMOVE = Statement(delete(accounts).where(_a.id == param("id")))

_ADD_SESSION = insertion(sessions)
_SESSION = Statement(
    select(accounts)
    .select_from(sessions.outerjoin(accounts))
    .where(_s.digest == param("digest"), _s.expires_at > param("now"))
)
_END_SESSION = Statement(delete(sessions).where(_s.digest == param("digest")))
_END_SESSIONS = Statement(delete(sessions).where(_s.account_id == param("id")))
_END_EXPIRED = Statement(delete(sessions).where(_s.expires_at <= param("now")))
_END_STARTING = Statement(delete(sessions).where(_s.digest.startswith(param("prefix"))))


def add(tx: Tx, account: Account) -> None:
    tx.run(_ADD, **account._asdict())


def find(tx: Tx, email: str) -> Account | None:
    row = tx.row(_FIND, email=email)
    return row and Account(*row)


def get(tx: Tx, account_id: str) -> Account | None:
    row = tx.row(_GET, id=account_id)
    return row and Account(*row)


def every(tx: Tx) -> list[Account]:
    return [Account(*row) for row in tx.rows(_ALL)]


def save(tx: Tx, account: Account) -> None:
    tx.run(_SAVE, **account._asdict())


def remove(tx: Tx, account_id: str) -> None:
    end_sessions(tx, account_id)
    tx.run(_REMOVE, id=account_id)


def add_session(tx: Tx, digest: str, account_id: str | None, now: int, lifetime: int) -> None:
    tx.run(_END_EXPIRED, now=now)
    tx.run(_ADD_SESSION, digest=digest, account_id=account_id, expires_at=now + lifetime)


def session(tx: Tx, digest: str, now: int) -> tuple[bool, Account | None]:
    """Whether the session is open, and its account if it has one."""
    row = tx.row(_SESSION, digest=digest, now=now)
    return row is not None, Account(*row) if row and row[0] else None


def end_session(tx: Tx, digest: str) -> None:
    tx.run(_END_SESSION, digest=digest)


def end_sessions(tx: Tx, account_id: str) -> None:
    tx.run(_END_SESSIONS, id=account_id)


def end_sessions_starting(tx: Tx, prefix: str) -> None:
    tx.run(_END_STARTING, prefix=prefix)
