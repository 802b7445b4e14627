"""Approving and hiding from the block."""

from typing import Literal

from vetka.actions.moderate import Decision, decide_one
from vetka.actions.resolving import ask_resolvers, published
from vetka.actions.unit import Unit, perform
from vetka.auth.block_staff import in_place
from vetka.domain.actors import Actor, Permission
from vetka.domain.errors import Code, Refusal
from vetka.domain.targets import TargetKey
from vetka.site import Site
from vetka.store import comments, targets

Shown = Literal["pending", "approved"]
Verdict = Literal["approved", "rejected"]


def decide_in_place(
    site: Site, actor: Actor, key: TargetKey, comment_id: str, seen: Shown, verdict: Verdict
) -> None:
    """Only what the block shows can be decided on, so spam and hidden comments cannot be brought back.

    The shared block carries no `lock_version`. `seen`, the status that the moderator saw, does its job.
    """
    in_place(actor).require(Permission.MODERATE)
    ask_resolvers(site, [key])

    def store(unit: Unit) -> None:
        target = published(site, key, targets.find(unit.tx, key))
        comment = comments.get(unit.tx, comment_id)
        if target is None or comment is None or comment.target_id != target.id:
            raise Refusal(Code.COMMENT_NOT_FOUND)
        if comment.status != seen:
            raise Refusal(Code.VERSION_CONFLICT)
        decide_one(unit, actor, comment_id, comment.lock_version, Decision(verdict))

    perform(site, store)
