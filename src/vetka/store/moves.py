"""Renaming targets, aliases, and joining two threads."""

from collections.abc import Collection, Iterator

from sqlalchemy import func, null, select, update

from vetka.domain.targets import Target, TargetKey
from vetka.store import subscriptions
from vetka.store import targets as stored
from vetka.store.sql import Statement, Tx, one_of, param, params
from vetka.store.tables.comments import comments, targets

_t = targets.c
_THE_TARGET = _t.id == param("id")

_ROW_NAMED = Statement(select(_t.id).where(_t.name == param("name")))
_RENAME = Statement(
    update(targets).where(_THE_TARGET).values(params("name", "commentable_type", "commentable_id"))
)
_MAKE_ALIAS = Statement(
    update(targets)
    .where(_THE_TARGET)
    .values(moved_to=param("to"), total=0, title=null(), url=null(), owner_email=null())
)
_ALIASED = Statement(select(_t.moved_to).where(one_of(_t.moved_to, "ids")).distinct())
_HAND_OVER_ALIASES = Statement(update(targets).where(_t.moved_to == param("id")).values(moved_to=param("to")))
_MAKE_NEW_ALIAS = Statement(update(targets).where(_THE_TARGET).values(moved_to=param("to")))
_SIZE = Statement(select(func.count()).where(comments.c.target_id == param("id")))
_HAS_AT_LEAST = Statement(
    select(comments.c.target_id).where(comments.c.target_id == param("id")).limit(1).offset(param("skipped"))
)
_MOVE_COMMENTS = Statement(
    update(comments).where(comments.c.target_id == param("id")).values(target_id=param("to"))
)
_EVERY = Statement(select(*stored.COLUMNS).where(_t.moved_to.is_(None)).order_by(_t.name))
_ALIASES = Statement(select(_t.moved_to, _t.name).where(_t.moved_to.is_not(None)).order_by(_t.name))


def every(tx: Tx) -> Iterator[Target]:
    """All targets but aliases, by name."""
    return (Target(*row) for row in tx.stream(_EVERY))


def aliases(tx: Tx) -> dict[int, list[str]]:
    """The old names of each target that has some."""
    found: dict[int, list[str]] = {}
    for target_id, name in tx.stream(_ALIASES):
        found.setdefault(target_id, []).append(name)
    return found


def size(tx: Tx, target_id: int) -> int:
    """Its comments of every status."""
    return int(tx.value(_SIZE, id=target_id))


def has_fewer(tx: Tx, target_id: int, than: int) -> bool:
    """Whether its `size` is less. The cost follows `than`, however large the thread is."""
    return than > 0 and tx.row(_HAS_AT_LEAST, id=target_id, skipped=than - 1) is None


def aliased(tx: Tx, target_ids: Collection[int]) -> set[int]:
    """Those of them that have old names. No index serves this, so ask about many at once."""
    return set(tx.column(_ALIASED, ids=target_ids))


def add_alias(tx: Tx, key: TargetKey, target_id: int, now: int) -> None:
    tx.run(_MAKE_NEW_ALIAS, id=stored.create(tx, key, now).id, to=target_id)


def rename(tx: Tx, target_id: int, key: TargetKey) -> None:
    """To a name that no row has."""
    tx.run(_RENAME, id=target_id, name=str(key), commentable_type=key.type, commentable_id=key.id)


def swap_names(tx: Tx, one: TargetKey, other: TargetKey) -> None:
    """Between the rows that bear these very names, aliases or not."""
    first, second = (tx.value(_ROW_NAMED, name=str(key)) for key in (one, other))
    # Names are unique, so one row steps aside to a name that no target can have.
    for target_id, key in ((first, TargetKey("", "")), (second, one), (first, other)):
        rename(tx, target_id, key)


def absorb(tx: Tx, target_id: int, into: int, *, may_have_aliases: bool = True) -> None:
    """Make a target an alias, and hand over all that it has but its total, which the caller adds."""
    subscriptions.move(tx, target_id, into)
    tx.run(_MOVE_COMMENTS, id=target_id, to=into)
    tx.run(_MAKE_ALIAS, id=target_id, to=into)
    if may_have_aliases:
        tx.run(_HAND_OVER_ALIASES, id=target_id, to=into)
