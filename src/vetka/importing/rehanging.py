"""Moves comments, each with its replies, when a later import gives them another parent or date."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from vetka.actions import tree
from vetka.actions.unit import Unit
from vetka.domain.comments import Change, Comment
from vetka.domain.paths import MAX_DEPTH
from vetka.domain.tree import place
from vetka.store import comments, imports
from vetka.store.sql import Tx


class Move(NamedTuple):
    comment_id: str
    parent_id: str | None
    created_at: int | None = None
    orphan: imports.Link | None = None
    """For a comment from an earlier file, which has been waiting for this parent."""


class Branches:
    """Who replies to whom, round one thread's moves. No index has that for hidden comments.

    It is read once, outside any write, and then kept up to date.
    """

    def __init__(self, tx: Tx, moves: Iterable[Move]) -> None:
        self._replies: defaultdict[str, set[str]] = defaultdict(set)
        self._next_seq = comments.next_seq(tx)
        self._note(imports.families(tx, [move.comment_id for move in moves]))

    def move(self, unit: Unit, move: Move) -> None:
        """Does nothing if the new parent is among the comment's own replies."""
        tx = unit.tx
        if move.orphan:
            imports.stop_waiting(tx, move.orphan)
        self._note(imports.replies_since(tx, self._next_seq))
        self._next_seq = comments.next_seq(tx)
        branch = [move.comment_id]
        for comment_id in branch:
            branch.extend(self._replies.get(comment_id, ()))
        if move.parent_id in branch:
            return
        stored = {each.id: each for each in comments.by_ids(tx, [*branch, *filter(None, [move.parent_id])])}
        top = stored[move.comment_id]
        created_at = top.created_at if move.created_at is None else move.created_at
        lifted = _lifted(top)._replace(created_at=created_at, reply_to_id=None)
        placed = {top.id: place(lifted, stored[move.parent_id] if move.parent_id else None, MAX_DEPTH)}
        for old in (stored[comment_id] for comment_id in branch[1:]):
            new = place(_lifted(old), placed[old.parent_id or ""], MAX_DEPTH)
            placed[old.id] = new._replace(reply_to_id=old.reply_to_id or new.reply_to_id)
        changes = [Change(stored[comment_id], new) for comment_id, new in placed.items()]
        if top.in_tree and top.parent_id and (left := comments.get(tx, top.parent_id)):
            changes.append(Change(left, left._replace(reply_count=left.reply_count - 1)))
        tree.apply(unit, changes)
        for old_id, new in placed.items():
            self._replies[stored[old_id].parent_id or ""].discard(old_id)
            self._replies[new.parent_id or ""].add(old_id)

    def _note(self, replies: Iterable[tuple[str, str]]) -> None:
        for comment_id, parent_id in replies:
            self._replies[parent_id].add(comment_id)


def _lifted(comment: Comment) -> Comment:
    """Out of the tree, so that settling counts it afresh in its new place."""
    return comment._replace(in_tree=False, reply_count=0)
