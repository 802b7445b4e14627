"""An author deleting their own comment."""

from vetka.actions import tree
from vetka.actions.resolving import ask_resolvers_about, comment_in_public_thread
from vetka.actions.unit import Unit, perform
from vetka.domain.actors import Actor
from vetka.domain.errors import N_, Code, Refusal
from vetka.domain.events import CommentDeleted
from vetka.site import Site
from vetka.store import authors
from vetka.store.sql import Tx


def delete_own(site: Site, actor: Actor, comment_id: str) -> None:
    """Deleting twice is no error."""
    require_author(actor)
    ask_resolvers_about(site, comment_id)

    def delete(unit: Unit) -> None:
        comment, _, _ = comment_in_public_thread(site, unit.tx, comment_id)
        if not {comment.author_id, comment.guest_id} & set(owners(unit.tx, actor)):
            if comment.in_tree:
                raise Refusal(Code.FORBIDDEN, N_("You can delete only your own comments."))
            raise Refusal(Code.COMMENT_NOT_FOUND)
        if comment.status != "deleted":
            deleted = comment.with_status("deleted", unit.now)._replace(deleted_by_author=True)
            tree.apply_one(unit, comment, deleted)
            unit.emit(CommentDeleted(comment.id))

    perform(site, delete)


def require_author(actor: Actor) -> None:
    if actor.user is None and actor.guest_id is None:
        raise Refusal(Code.UNAUTHENTICATED)


def owners(tx: Tx, actor: Actor) -> list[int | str]:
    """The `author_id` and the `guest_id` that mark this actor's comments, where they have them."""
    author = actor.user and authors.find(tx, actor.user.issuer, actor.user.subject)
    return [owner for owner in (author.id if author else None, actor.guest_id) if owner]
