"""What the built-in filter reads for each submission: versions, word lists and the author's record."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import delete, func, select

from vetka.store.sql import Statement, Tx, insertion, param, word
from vetka.store.tables.antispam import listed_words, spam_marks
from vetka.store.tables.comments import authors, comments
from vetka.store.upserts import replacing

ListName = Literal["block", "hold"]


class Marks(NamedTuple):
    word_lists: int = 0
    """Goes up with each change to a list."""
    examples: int = 0
    """Goes up with each change to the examples."""
    model: int = 0
    """The `examples` mark that the stored model was trained at."""
    rest_until: int = 0
    """No worker starts to train before this time."""


_c = comments.c
JUDGED = _c.decided_at.is_not(None) | _c.locale.is_(None)
"""A person gave it its status. This is `domain.spam.lesson_of`'s condition."""

_MARKS = Statement(select(spam_marks))
_SET_MARK = replacing(spam_marks)
_WORDS = Statement(select(listed_words.c.list, listed_words.c.entry).order_by(listed_words.c.position))
_CLEAR_WORDS = Statement(delete(listed_words).where(listed_words.c.list == param("list")))
_ADD_WORD = insertion(listed_words)
_TARGETS_WITH_TEXT = Statement(
    select(_c.target_id)
    .where(_c.text_hash == param("text_hash"), _c.created_at > param("since"))
    .order_by(_c.created_at.desc())
    .limit(10)
)
_RECORD = Statement(
    select(func.count().filter(_c.status == word("approved")), func.count().filter(_c.is_spam))
    .join_from(authors, comments, _c.author_id == authors.c.id)
    .where(authors.c.issuer == param("issuer"), authors.c.subject == param("subject"), JUDGED)
)


def marks(tx: Tx) -> Marks:
    return Marks(**dict(tx.rows(_MARKS)))


def set_marks(tx: Tx, **values: int) -> None:
    tx.run_many(_SET_MARK, ({"name": name, "value": value} for name, value in values.items()))


def word_lists(tx: Tx) -> dict[ListName, list[str]]:
    lists: dict[ListName, list[str]] = {"block": [], "hold": []}
    for name, entry in tx.rows(_WORDS):
        lists[name].append(entry)
    return lists


def save_word_list(tx: Tx, name: ListName, entries: Sequence[str]) -> None:
    tx.run(_CLEAR_WORDS, list=name)
    tx.run_many(_ADD_WORD, ({"list": name, "position": n, "entry": e} for n, e in enumerate(entries)))
    note_word_list_change(tx)


def note_word_list_change(tx: Tx) -> None:
    set_marks(tx, word_lists=marks(tx).word_lists + 1)


def targets_with_text(tx: Tx, text_hash: str, since: int) -> set[int]:
    """Where the last few comments with this text went."""
    return set(tx.column(_TARGETS_WITH_TEXT, text_hash=text_hash, since=since))


def user_record(tx: Tx, issuer: str, subject: str) -> tuple[int, int]:
    """How many of a user's comments people have approved, and how many they have marked as spam."""
    approved, spam = tx.row(_RECORD, issuer=issuer, subject=subject)
    return approved, spam
