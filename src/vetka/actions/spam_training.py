"""Training the built-in filter's model."""

import time
from array import array
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from vetka.actions.batches import BATCH_SIZE, batches
from vetka.antispam import model
from vetka.antispam.features import features_of, pack, unpack
from vetka.domain import clock
from vetka.domain.actors import Actor, Permission
from vetka.domain.spam import lesson_of
from vetka.site import Site
from vetka.store import comments, spam, spam_examples
from vetka.store.spam_examples import Lesson
from vetka.store.sql import Tx

MIN_EXAMPLES = 5
"""Of each class. With fewer there is no model."""

_KEPT = 50_000  # examples of each class; more than a wave, so that undoing one loses nothing older
_USED = 2000  # of those, in one training
_MAX_SPAM_PER_GOOD = 10  # spam alone would make everyday words look like spam
_REST_FACTOR = 20  # training in the background takes about a twentieth of one core at most


class Trained(NamedTuple):
    spam: int
    good: int

    @property
    def is_enough(self) -> bool:
        return min(self) >= MIN_EXAMPLES


def train_filter(site: Site, actor: Actor) -> Trained:
    """Gather what moderators and imports have said, and train on it now."""
    actor.require(Permission.MODERATE)
    gather_examples(site)
    site.db.write(spam_examples.note_change)
    return _train(site)


def gather_examples(site: Site) -> None:
    """Take in comments that were stored in bulk, as an import's are. The next training uses them."""
    for is_spam in (True, False):
        with site.db.read() as tx:
            missing = spam_examples.unlearned(tx, is_spam, 2 * _USED)
        for ids in batches(missing):
            site.db.write(partial(_add_lessons, ids))


def is_training_due(site: Site) -> bool:
    with site.db.peek() as tx:
        marks = spam.marks(tx)
    return marks.model < marks.examples and marks.rest_until <= clock.now()


def keep_trained(site: Site) -> None:
    """Train if the examples have changed, and then rest: training shares a worker with requests."""
    if is_training_due(site):
        started = time.thread_time()
        _train(site)
        rest = int((time.thread_time() - started) * _REST_FACTOR * clock.SECOND)
        site.db.write(partial(spam.set_marks, rest_until=clock.now() + rest))


def _add_lessons(ids: Sequence[str], tx: Tx) -> None:
    lessons = [
        Lesson(comment.id, is_spam, comment.decided_at or comment.created_at)
        for comment in comments.by_ids(tx, ids)
        if (is_spam := lesson_of(comment)) is not None
    ]
    spam_examples.add(tx, lessons)


def _train(site: Site) -> Trained:
    with site.db.read() as tx:
        version = spam.marks(tx).examples
        good_ids, spam_ids = _chosen(tx, is_spam=False), _chosen(tx, is_spam=True)
    trained, weights = Trained(len(spam_ids), len(good_ids)), None
    if trained.is_enough:  # reading the texts is most of the work, and many sites have no spam yet
        good = _features(site, good_ids)
        bad = _features(site, spam_ids)[: _MAX_SPAM_PER_GOOD * max(len(good), MIN_EXAMPLES)]
        trained = Trained(len(bad), len(good))
        examples = [(features, True) for features in bad] + [(features, False) for features in good]
        weights = model.train(examples).to_bytes() if trained.is_enough else None

    def save(tx: Tx) -> None:
        if version > spam.marks(tx).model:  # or a later training has overtaken this one
            spam_examples.save_model(tx, min(trained), weights)
            spam.set_marks(tx, model=version)

    site.db.write(save)
    for is_spam in (True, False):
        while site.db.write(partial(spam_examples.prune, is_spam=is_spam, keep=_KEPT, limit=4 * BATCH_SIZE)):
            pass
    return trained


def _chosen(tx: Tx, is_spam: bool) -> list[str]:
    """The newest, and a sample of the older ones, so that one wave does not push out all the rest."""
    recent = spam_examples.newest(tx, is_spam, _USED // 2)
    return recent + spam_examples.sample(tx, is_spam, _USED - len(recent), offset=len(recent))


def _features(site: Site, comment_ids: Sequence[str]) -> list[array[int]]:
    """The examples' features, in order. Those not yet read from their texts are read and stored."""
    found = []
    for ids in batches(comment_ids):
        with site.db.read() as tx:
            known = spam_examples.features(tx, ids)
            unread = comments.by_ids(tx, [key for key in ids if key not in known])
        if fresh := {comment.id: pack(features_of(comment.body)) for comment in unread if comment.body}:
            site.db.write(partial(spam_examples.set_features, packed=fresh))
        known |= fresh
        found += [unpack(known[key]) for key in ids if key in known]
    return found
