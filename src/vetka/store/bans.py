"""Bans, the comments that they cover, and the network hashes that they keep alive."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from sqlalchemy import delete, func, null, select, update

from vetka.domain.cursors import Position
from vetka.store.keyset import by_time
from vetka.store.sql import Statement, Tx, insertion, one_of, param, word
from vetka.store.tables.antispam import bans
from vetka.store.tables.comments import comments

BanKind = Literal["user", "email", "network"]


class Ban(NamedTuple):
    id: str
    created_at: int
    kind: BanKind
    label: str | None
    expires_at: int | None


_b, _c = bans.c, comments.c
_SELECT = select(*(_b[name] for name in Ban._fields))
_THESE = one_of(_b.digest, "digests")
_IN_FORCE = _b.expires_at.is_(None) | (_b.expires_at > param("now"))

_ADD = insertion(bans)
_FIND = Statement(_SELECT.where(_THESE, _IN_FORCE).order_by(_b.kind.desc()))
_REPLACE = Statement(delete(bans).where(_THESE))
_REMOVE = Statement(delete(bans).where(_b.id == param("id")))
_REMOVE_EXPIRED = Statement(delete(bans).where(_b.expires_at <= param("now")))

_UNMARKED = {
    kind: (column == param("value")) & ~_c.is_staff & ~_c.is_spam & (_c.status != word("deleted"))
    for kind, column in (("user", _c.author_id), ("email", _c.guest_email_key), ("network", _c.network_hash))
}
_VERSIONS = {
    kind: Statement(select(_c.id, _c.lock_version).where(its).order_by(_c.id.desc()))
    for kind, its in _UNMARKED.items()
}
_COUNTS = {
    kind: Statement(select(_c.status, func.count()).where(its).group_by(_c.status))
    for kind, its in _UNMARKED.items()
}
_OLD_NETWORKS = Statement(
    select(_c.id)
    .where(
        _c.network_hash.is_not(None),
        _c.created_at + 0 < param("before"),  # the sum keeps planners on the small index of networks
        _c.network_hash.not_in(select(_b.digest).where(_b.kind == word("network"))),
    )
    .limit(param("limit"))
)
_DROP_NETWORKS = Statement(update(comments).where(one_of(_c.id, "ids")).values(network_hash=null()))


def put(tx: Tx, ban: Ban, digest: str) -> None:
    """Add a ban, in place of any earlier one on the same subject."""
    tx.run(_REPLACE, digests=[digest])
    tx.run(_ADD, **ban._asdict(), digest=digest)


def in_force(tx: Tx, digests: Collection[str], now: int) -> list[Ban]:
    return list(map(Ban._make, tx.rows(_FIND, digests=digests, now=now)))


def page(tx: Tx, now: int, after: Position | None, limit: int) -> list[Ban]:
    return list(map(Ban._make, tx.rows(by_time(_SELECT.where(_IN_FORCE), bans, after, limit), now=now)))


def remove(tx: Tx, ban_id: str) -> bool:
    return bool(tx.run(_REMOVE, id=ban_id))


def remove_expired(tx: Tx, now: int) -> None:
    tx.run(_REMOVE_EXPIRED, now=now)


def unmarked(tx: Tx, kind: BanKind, value: int | str | None) -> dict[str, int]:
    """The ids and versions of a subject's comments that could still be marked as spam, newest first."""
    return dict(tx.rows(_VERSIONS[kind], value=value))


def unmarked_counts(tx: Tx, kind: BanKind, value: int | str | None) -> dict[str, int]:
    return dict(tx.rows(_COUNTS[kind], value=value))


def with_old_networks(tx: Tx, before: int, limit: int) -> list[str]:
    return tx.column(_OLD_NETWORKS, before=before, limit=limit)


def drop_networks(tx: Tx, comment_ids: Collection[str]) -> None:
    """Nothing is derived from this column, so it needs no pass through `actions.tree`."""
    tx.run(_DROP_NETWORKS, ids=comment_ids)
