"""Staff API tokens. Only their digests are stored."""

from typing import NamedTuple

from sqlalchemy import delete, select

from vetka.store.sql import Statement, Tx, insertion, param
from vetka.store.tables.site import api_tokens


class Token(NamedTuple):
    id: str
    name: str
    role: str
    created_at: int


_t = api_tokens.c
_TOKENS = select(_t.id, _t.name, _t.role, _t.created_at)

_ADD = insertion(api_tokens)
_FIND = Statement(_TOKENS.where(_t.digest == param("digest")))
_ALL = Statement(_TOKENS.order_by(_t.created_at))
_REMOVE = Statement(delete(api_tokens).where(_t.id == param("id")))


def add(tx: Tx, token: Token, digest: str) -> None:
    tx.run(_ADD, **token._asdict(), digest=digest)


def find(tx: Tx, digest: str) -> Token | None:
    row = tx.row(_FIND, digest=digest)
    return row and Token(*row)


def every(tx: Tx) -> list[Token]:
    return [Token(*row) for row in tx.rows(_ALL)]


def remove(tx: Tx, token_id: str) -> None:
    tx.run(_REMOVE, id=token_id)
