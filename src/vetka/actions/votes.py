"""Upvotes: one for each user, or for guests one for each network address."""

from collections.abc import Sequence

from vetka.actions import tree
from vetka.actions.authors import remember
from vetka.actions.resolving import ask_resolvers_about, comment_in_public_thread
from vetka.actions.unit import Unit, perform
from vetka.antispam.bans import bans_on
from vetka.domain.actors import Actor
from vetka.domain.comments import Change
from vetka.domain.errors import N_, Code, Refusal
from vetka.site import Site
from vetka.store import comments, votes
from vetka.store.votes import Vote


def voter(site: Site, actor: Actor, comment_id: str) -> str:
    """It differs from comment to comment, so the table does not show which votes one guest has cast."""
    return site.digest("voter", actor.sender, comment_id)


def set_vote(site: Site, actor: Actor, comment_id: str, *, voted: bool) -> int:
    """Cast a vote or take it back, and return the comment's votes. A repeat changes and costs nothing."""
    if actor.is_machine:
        raise Refusal(Code.FORBIDDEN)
    ask_resolvers_about(site, comment_id)
    mark = voter(site, actor, comment_id)

    def store(unit: Unit) -> int:
        comment, _, settings = comment_in_public_thread(site, unit.tx, comment_id)
        if not comment.is_approved:
            raise Refusal(Code.COMMENT_NOT_FOUND)
        if not settings.votes_enabled:
            raise Refusal(Code.FORBIDDEN, N_("Voting is turned off."))
        if votes.exists(unit.tx, comment.id, mark) == voted:
            return -comment.rank
        if voted and actor.user is None and not settings.guest_allowed:
            raise Refusal(Code.UNAUTHENTICATED)
        unit.throttle("vote", actor.sender, settings.vote_rate_limit_per_minute)
        if voted and bans_on(site, unit.tx, actor):
            return 1 - comment.rank  # as with their comments, they are not told
        if voted:
            author_id = remember(unit, actor.user).id if actor.user else None
            votes.add(unit.tx, comment.id, mark, author_id, unit.now)
        else:
            votes.remove(unit.tx, comment.id, mark)
        rank = comment.rank + (-1 if voted else 1)
        return -tree.apply_one(unit, comment, comment._replace(rank=rank)).rank

    return perform(site, store)


def withdraw(unit: Unit, cast: Sequence[Vote]) -> None:
    """Erase some of one person's votes, whatever the state of their comments."""
    for vote in cast:
        votes.remove(unit.tx, vote.comment_id, vote.voter)
    voted_for = comments.by_ids(unit.tx, [vote.comment_id for vote in cast])
    tree.apply(unit, [Change(old, old._replace(rank=old.rank + 1)) for old in voted_for])
