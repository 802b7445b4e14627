"""Putting a thread of a given shape straight into the database."""

from vetka.actions import tree
from vetka.actions.targets import put_target
from vetka.actions.unit import perform
from vetka.domain.clock import DAY
from vetka.domain.comments import Change, Comment
from vetka.domain.ids import new_id
from vetka.domain.paths import MAX_DEPTH
from vetka.domain.targets import target_key
from vetka.domain.tree import place


def chain(length):
    """The shape in which each comment answers the one before."""
    return [None, *range(length - 1)]


def plant(site, target, parents, *, step=1000, status="approved"):
    """One comment for each entry of `parents`, which is its parent's index or None. Gives their ids."""

    def store(unit):
        target_id = put_target(unit, target_key(*target), {}).id
        rows = []
        for index, parent in enumerate(parents):
            at = unit.now - DAY // 2 + index * step
            draft = Comment(new_id(at), target_id, at, status, f"Planted {index}", guest_name="Sample Guest")
            draft = draft._replace(was_public=status == "approved")
            rows.append(place(draft, None if parent is None else rows[parent], MAX_DEPTH))
        tree.apply(unit, [Change(None, row) for row in rows])
        return [row.id for row in rows]

    return perform(site, store)
