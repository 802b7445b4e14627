"""Pinning a comment above its thread."""

from vetka.actions import tree
from vetka.actions.unit import Unit, perform
from vetka.domain.actors import Actor, Permission
from vetka.domain.errors import N_, Code, Refusal, invalid
from vetka.site import Site
from vetka.store import comments
from vetka.store.tree import pinned as pinned_in

MAX_PINNED = 5
"""In one thread. They all come with its first page, whatever the page's limit."""


def free_pins(unit: Unit, target_id: int) -> int:
    return MAX_PINNED - len(pinned_in(unit.tx, target_id))


def set_pinned(site: Site, actor: Actor, comment_id: str, *, pinned: bool) -> None:
    """A repeat changes nothing. A comment also loses its pin when it stops being approved."""
    actor.require(Permission.MODERATE)

    def store(unit: Unit) -> None:
        comment = comments.get(unit.tx, comment_id)
        if comment is None:
            raise Refusal(Code.COMMENT_NOT_FOUND)
        if (comment.pinned_at is not None) == pinned:
            return
        if pinned and not comment.is_approved:
            raise invalid("id", N_("Only an approved comment can be pinned."))
        if pinned and free_pins(unit, comment.target_id) <= 0:
            message = N_("A thread can have up to %(limit)d pinned comments. Unpin one first.")
            raise invalid("id", message, limit=MAX_PINNED)
        tree.apply_one(unit, comment, comment._replace(pinned_at=unit.now if pinned else None))
        unit.audit(actor, "comment.pinned" if pinned else "comment.unpinned", comment.id)

    perform(site, store)
