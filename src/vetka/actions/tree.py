"""The one way to write comments, so that counts, caches and the search index always follow."""

from collections.abc import Iterable
from functools import partial
from itertools import count

from vetka.actions.unit import Unit
from vetka.antispam import examples
from vetka.domain.comments import Change, Comment
from vetka.domain.tree import settle
from vetka.store import comments, search


def apply(unit: Unit, changes: Iterable[Change]) -> dict[str, Comment]:
    """Store new and changed comments, each at most once, and return them by id as they now stand.

    A new comment comes already placed (`domain.tree.place`) and after its parent, and a changed one keeps
    its place. A caller with many new comments saves time by numbering them all from `comments.next_seq`.
    """
    tx = unit.tx
    settled = settle(changes, partial(comments.by_ids, tx))
    if not all(change.new.seq for change in settled):
        seqs = count(comments.next_seq(tx))
        settled = [Change(old, new if old else new._replace(seq=next(seqs))) for old, new in settled]
    comments.save(tx, settled)
    search.follow(tx, settled)
    examples.follow(tx, settled, unit.now)
    for change in settled:
        new = change.new
        gain = new.is_approved - change.was_approved
        if change.is_public:
            unit.touch(new.target_id, gain)
        if gain:
            unit.tell_streams(new.target_id, new.id, approved=gain > 0)
    return {new.id: new for _, new in settled}


def apply_one(unit: Unit, old: Comment | None, new: Comment) -> Comment:
    return apply(unit, [Change(old, new)])[new.id]
