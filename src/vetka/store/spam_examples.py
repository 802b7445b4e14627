"""The spam filter's examples, and the model that was trained on them."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import delete, func, select, update

from vetka.store import spam
from vetka.store.sql import Statement, Tx, insertion, one_of, param, params, word
from vetka.store.tables.antispam import spam_examples, spam_model
from vetka.store.tables.comments import comments
from vetka.store.upserts import replacing


class Lesson(NamedTuple):
    comment_id: str
    is_spam: bool
    learned_at: int


_RANDOM_DIGITS_AT = 29  # in an id

_e, _c = spam_examples.c, comments.c
_THESE = one_of(_e.comment_id, "ids")
_OF_CLASS = _e.is_spam == param("is_spam")

_ADD = replacing(spam_examples, *Lesson._fields)
_DROP = Statement(delete(spam_examples).where(_THESE))
_UNREAD = Statement(select(_e.comment_id).where(_THESE, _e.features.is_(None)))
_SET_FEATURES = Statement(
    update(spam_examples).where(_e.comment_id == param("comment_id")).values(params("features"))
)
_FEATURES = Statement(select(_e.comment_id, _e.features).where(_THESE, _e.features.is_not(None)))
_NEWEST = select(_e.comment_id).where(_OF_CLASS).order_by(_e.learned_at.desc(), _e.comment_id.desc())
_PAGE = Statement(_NEWEST.limit(param("limit")).offset(param("offset")))
_older = _NEWEST.offset(param("offset")).subquery().c.comment_id
_SAMPLE = Statement(select(_older).order_by(func.substr(_older, _RANDOM_DIGITS_AT)).limit(param("limit")))
_JUDGED = {
    is_spam: Statement(
        select(_c.id)
        .where(state, spam.JUDGED, _c.body != word(""))
        .order_by(_c.created_at.desc())
        .limit(param("limit"))
    )
    for is_spam, state in (
        (True, (_c.status == word("rejected")) & _c.is_spam),
        (False, _c.status == word("approved")),
    )
}
_KNOWN = Statement(select(_e.comment_id).where(_THESE, _OF_CLASS))
_MODEL = Statement(select(spam_model))
_DROP_MODEL = Statement(delete(spam_model))
_ADD_MODEL = insertion(spam_model)


def add(tx: Tx, lessons: Collection[Lesson]) -> None:
    if lessons:
        tx.run_many(_ADD, (lesson._asdict() for lesson in lessons))
        note_change(tx)


def forget(tx: Tx, comment_ids: Collection[str]) -> None:
    """The next training will not see these comments."""
    if comment_ids and tx.run(_DROP, ids=comment_ids):
        note_change(tx)


def note_change(tx: Tx) -> None:
    spam.set_marks(tx, examples=spam.marks(tx).examples + 1)


def newest(tx: Tx, is_spam: bool, limit: int, offset: int = 0) -> list[str]:
    return tx.column(_PAGE, is_spam=is_spam, limit=limit, offset=offset)


def sample(tx: Tx, is_spam: bool, limit: int, offset: int) -> list[str]:
    """Of those beyond the newest `offset`. It is always the same sample, so few features are read anew."""
    return tx.column(_SAMPLE, is_spam=is_spam, limit=limit, offset=offset)


def prune(tx: Tx, is_spam: bool, keep: int, limit: int) -> int:
    """Drop up to `limit` examples that are older than the newest `keep`, and say how many."""
    return tx.run(_DROP, ids=newest(tx, is_spam, limit, keep))


def unlearned(tx: Tx, is_spam: bool, limit: int) -> list[str]:
    """Among the latest comments that people put in this class, those that are no example of it yet."""
    judged = tx.column(_JUDGED[is_spam], limit=limit)
    return sorted(set(judged).difference(tx.column(_KNOWN, ids=judged, is_spam=is_spam)))


def without_features(tx: Tx, comment_ids: Collection[str]) -> list[str]:
    return tx.column(_UNREAD, ids=comment_ids) if comment_ids else []


def features(tx: Tx, comment_ids: Collection[str]) -> dict[str, bytes]:
    return dict(tx.rows(_FEATURES, ids=comment_ids))


def set_features(tx: Tx, packed: Mapping[str, bytes]) -> None:
    tx.run_many(_SET_FEATURES, ({"comment_id": key, "features": value} for key, value in packed.items()))


def model(tx: Tx) -> tuple[int, bytes] | None:
    """The number of examples in its smaller class, and its weights."""
    row = tx.row(_MODEL)
    return row and (row[0], row[1])


def save_model(tx: Tx, smaller_class: int, weights: bytes | None) -> None:
    tx.run(_DROP_MODEL)
    if weights:
        tx.run(_ADD_MODEL, smaller_class=smaller_class, weights=weights)
