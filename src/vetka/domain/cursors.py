"""Keyset cursors. They are not secret: a forged one can only name another place in the same list."""

import base64
from datetime import datetime
from typing import Annotated, Literal, NamedTuple
from uuid import UUID

import orjson
from pydantic import AwareDatetime, BaseModel, Field, StrictInt, TypeAdapter

from vetka.domain import clock
from vetka.domain.errors import Code, Refusal
from vetka.domain.ids import NIL
from vetka.domain.paths import path_key

Sort = Literal["oldest", "newest", "top"]

_MAX_LENGTH = 512


class Position(NamedTuple):
    """The last row that the caller holds."""

    created_at: int
    id: str
    votes: int = 0

    @property
    def key(self) -> bytes:
        return path_key(self.created_at, self.id)


START = Position(0, NIL)

_Time = Annotated[StrictInt, Field(ge=0, le=clock.LATEST)]
_Votes = Annotated[StrictInt, Field(ge=0, lt=2**31)]
_CURSOR: TypeAdapter[tuple[str, int, UUID, int]] = TypeAdapter(tuple[str, _Time, UUID, _Votes])


class _PostsCursor(BaseModel, strict=True):
    ContractVersion: Annotated[int, Field(ge=1, le=1)]
    LastRootCreatedAt: AwareDatetime
    LastRootId: UUID


def encode_cursor(order: str, position: Position) -> str:
    """`order` names the list and its sort. The cursor is good for that one alone."""
    return _pack([order, position.created_at, position.id, position.votes if order == "top" else 0])


def decode_cursor(order: str, cursor: str | None) -> Position | None:
    if not cursor:
        return None
    try:
        its_order, created_at, row_id, votes = _CURSOR.validate_json(_unpack(cursor))
    except ValueError:
        raise Refusal(Code.CURSOR_INVALID) from None
    if its_order != order:
        raise Refusal(Code.CURSOR_INVALID)
    return Position(created_at, str(row_id), votes)


def encode_posts_cursor(position: Position) -> str:
    created_at = clock.rfc3339(position.created_at)
    return _pack({"ContractVersion": 1, "LastRootCreatedAt": created_at, "LastRootId": position.id})


def decode_posts_cursor(cursor: str | None) -> Position | None:
    if not cursor:
        return None
    try:
        fields = _PostsCursor.model_validate_json(_unpack(cursor))
    except ValueError:
        raise Refusal(Code.NEWS_COMMENT_CURSOR_INVALID) from None
    return Position(_clamp(fields.LastRootCreatedAt), str(fields.LastRootId))


def _clamp(moment: datetime) -> int:
    return min(max(clock.from_datetime(moment), 0), clock.LATEST)


def _pack(value: object) -> str:
    return base64.urlsafe_b64encode(orjson.dumps(value)).rstrip(b"=").decode()


def _unpack(cursor: str) -> bytes:
    if len(cursor) > _MAX_LENGTH:
        raise ValueError("too long for a cursor")
    bare = cursor.rstrip("=")
    return base64.b64decode(bare + "=" * (-len(bare) % 4), altchars=b"-_", validate=True)
