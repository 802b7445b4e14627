"""Keeps the model's examples in step with comments, inside the write that changes them."""

from collections.abc import Iterable

from vetka.antispam.features import features_of, pack
from vetka.domain.comments import Change
from vetka.domain.spam import lesson_of
from vetka.store import spam_examples
from vetka.store.spam_examples import Lesson
from vetka.store.sql import Tx

_MAX_READ_IN_WRITE = 100


def follow(tx: Tx, changes: Iterable[Change], now: int) -> None:
    lessons, withdrawn, wiped = [], [], {}
    for old, new in changes:
        before, after = old and lesson_of(old), lesson_of(new)
        is_wiped = old is not None and old.body and not new.body
        if old and is_wiped:
            wiped[new.id] = old.body
        if after is None:
            # An author's deletion or an erasure takes the text away, but is no new word on it.
            stands = old and is_wiped and (old.decided_at, old.is_spam) == (new.decided_at, new.is_spam)
            if before is not None and not stands:
                withdrawn.append(new.id)
        elif after != before:
            lessons.append(Lesson(new.id, after, now))
    spam_examples.forget(tx, withdrawn)
    spam_examples.add(tx, lessons)

    # Training reads texts later, and these will be gone by then. Of a wave, a sample is enough.
    unread = spam_examples.without_features(tx, wiped)
    sample, rest = unread[:_MAX_READ_IN_WRITE], unread[_MAX_READ_IN_WRITE:]
    spam_examples.set_features(tx, {key: pack(features_of(wiped[key])) for key in sample})
    spam_examples.forget(tx, rest)
