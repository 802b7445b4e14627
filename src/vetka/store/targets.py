"""Targets. Every look-up by name follows an alias to the thread that it stands for."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import func, insert, literal_column, select, update

from vetka.domain.targets import Target, TargetKey
from vetka.store.sql import Statement, Tx, insertion, one_of, param, params
from vetka.store.tables.comments import targets
from vetka.store.tables.site import site

NAMED = targets.alias("named")
RESOLVED = targets.c.id == func.coalesce(NAMED.c.moved_to, NAMED.c.id)
THE_SITE = site.c.id == literal_column("1")
"""Until it has statistics, PostgreSQL takes the table for a thousand rows, and may scan what joins it."""
COLUMNS = [targets.c[name] for name in Target._fields]

DESCRIPTION = ("status", "title", "url", "owner_email", "closed", "opened_at")

_FIND = Statement(
    select(site.c.settings_version, *COLUMNS)
    .select_from(site.outerjoin(NAMED, NAMED.c.name == param("name")).outerjoin(targets, RESOLVED))
    .where(THE_SITE)
)
_FIND_MANY = Statement(
    select(NAMED.c.name, *COLUMNS).join_from(NAMED, targets, RESOLVED).where(one_of(NAMED.c.name, "names"))
)
_BY_IDS = Statement(select(*COLUMNS).where(one_of(targets.c.id, "ids")))
_NEW = ("name", "commentable_type", "commentable_id", *DESCRIPTION)
_CREATE = Statement(insert(targets).values(params(*_NEW)).returning(targets.c.id))
_CREATE_MANY = insertion(targets, *_NEW)
_DESCRIBE = Statement(update(targets).where(targets.c.id == param("id")).values(params(*DESCRIPTION)))
_advancing = (
    update(targets)
    .values(version=param("version"), total=targets.c.total + param("gain"))
    .returning(targets.c.commentable_type, targets.c.commentable_id)
)
_ADVANCE_ONE = Statement(_advancing.where(targets.c.id == param("id")))
_ADVANCE_MANY = Statement(_advancing.where(one_of(targets.c.id, "ids")))
_PAGE = Statement(
    select(*COLUMNS)
    .where(targets.c.name >= param("first"), targets.c.name < param("end"), targets.c.moved_to.is_(None))
    .order_by(targets.c.name)
    .limit(param("limit"))
)


def find_with_settings_version(tx: Tx, key: TargetKey) -> tuple[Target | None, int]:
    """Nearly every request needs both, so they share a query."""
    settings_version, *row = tx.row(_FIND, name=str(key))
    return (Target(*row) if row[0] is not None else None), settings_version


def find(tx: Tx, key: TargetKey) -> Target | None:
    return find_with_settings_version(tx, key)[0]


def find_many(tx: Tx, keys: Collection[TargetKey]) -> dict[TargetKey, Target]:
    by_name = {str(key): key for key in keys}
    return {by_name[name]: Target(*row) for name, *row in tx.rows(_FIND_MANY, names=by_name)}


def by_ids(tx: Tx, ids: Collection[int]) -> dict[int, Target]:
    return {row[0]: Target(*row) for row in tx.rows(_BY_IDS, ids=ids)}


def get(tx: Tx, target_id: int) -> Target:
    return by_ids(tx, [target_id])[target_id]


def create(tx: Tx, key: TargetKey, now: int, details: Mapping[str, Any] | None = None) -> Target:
    target = Target(0, *key, opened_at=now)._replace(**details or {})
    return target._replace(id=tx.value(_CREATE, name=str(key), **target._asdict()))


def create_many(tx: Tx, new: Collection[Target]) -> dict[TargetKey, Target]:
    """The same targets, with their ids. RETURNING would make SQLite write out the search index's buffer."""
    tx.run_many(_CREATE_MANY, ({"name": str(each.key), **each._asdict()} for each in new))
    return find_many(tx, [each.key for each in new]) if new else {}


def describe(tx: Tx, target: Target) -> None:
    """Save what a host or a moderator may change."""
    tx.run(_DESCRIBE, **target._asdict())


def advance(tx: Tx, version: int, gains: Mapping[int, int]) -> list[TargetKey]:
    """Record a public change to threads, given by id with their gains in approved comments."""
    by_gain: dict[int, list[int]] = {}
    for target_id, gain in gains.items():
        by_gain.setdefault(gain, []).append(target_id)
    rows = []
    for gain, ids in by_gain.items():
        if len(ids) == 1:
            rows += tx.rows(_ADVANCE_ONE, id=ids[0], version=version, gain=gain)
        else:
            rows += tx.rows(_ADVANCE_MANY, ids=ids, version=version, gain=gain)
    return [TargetKey(*row) for row in rows]


def page(tx: Tx, prefix: str, after: str | None, limit: int) -> list[Target]:
    """The targets whose `TYPE:ID` starts with `prefix`, by name."""
    first = max(prefix, after + "\x01") if after else prefix
    return [Target(*row) for row in tx.rows(_PAGE, first=first, end=prefix + "\U0010ffff", limit=limit)]
