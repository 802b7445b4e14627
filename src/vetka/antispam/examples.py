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
        if old is None:  # no submission is an example, and an import gathers a sample at its end
            continue
        if old.body and not new.body:
            wiped[new.id] = old.body
        if (lesson := lesson_of(new)) == lesson_of(old):
            continue
        if old.is_spam and new.is_spam and new.status == "deleted":
            continue  # emptying the spam queue does not confirm the filter's own verdicts
        if lesson is not None:
            lessons.append(Lesson(new.id, lesson, now))
        elif not new.deleted_by_author or old.is_spam:  # an author cannot take back an approval
            withdrawn.append(new.id)
    spam_examples.forget(tx, withdrawn)
    spam_examples.add(tx, lessons)

    # Training reads texts later, and these will be gone by then. Of a wave, a sample is enough.
    unread = spam_examples.without_features(tx, wiped)
    sample, rest = unread[:_MAX_READ_IN_WRITE], unread[_MAX_READ_IN_WRITE:]
    spam_examples.set_features(tx, {key: pack(features_of(wiped[key])) for key in sample})
    spam_examples.forget(tx, rest)
