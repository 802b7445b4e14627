"""Moderators' decisions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from vetka.actions import tree
from vetka.actions.targets import fill_title
from vetka.actions.unit import Unit, perform
from vetka.domain.actors import Actor, Permission
from vetka.domain.comments import Change, Comment, Status
from vetka.domain.errors import Code, Refusal
from vetka.domain.events import CommentApproved, CommentDeleted, CommentRejected
from vetka.site import Site
from vetka.store import comments
from vetka.telemetry import DECISIONS

_EVENTS: dict[Status, type[CommentApproved | CommentRejected | CommentDeleted]] = {
    "approved": CommentApproved,
    "rejected": CommentRejected,
    "deleted": CommentDeleted,
}


@dataclass(frozen=True)
class Decision:
    status: Status
    is_spam: bool | None = None
    """None keeps a hidden comment's mark as it is."""

    @property
    def name(self) -> str:
        return "spam" if self.is_spam else self.status


def moderate(site: Site, actor: Actor, comment_id: str, lock_version: int, decision: Decision) -> Comment:
    actor.require(Permission.MODERATE)
    return perform(site, lambda unit: decide_one(unit, actor, comment_id, lock_version, decision))


def moderate_many(
    site: Site, actor: Actor, versions: Mapping[str, int], decision: Decision
) -> dict[str, Comment | Refusal]:
    """One outcome for each comment. A refusal for one does not stop the others."""
    require_bulk(actor, decision)
    return perform(site, lambda unit: decide(unit, actor, versions, decision))


def require_bulk(actor: Actor, decision: Decision) -> None:
    actor.require(Permission.MANAGE if decision.status == "deleted" else Permission.MODERATE)


def decide_one(unit: Unit, actor: Actor, comment_id: str, lock_version: int, decision: Decision) -> Comment:
    outcome = decide(unit, actor, {comment_id: lock_version}, decision)[comment_id]
    if isinstance(outcome, Refusal):
        raise outcome
    return outcome


def decide(
    unit: Unit, actor: Actor, versions: Mapping[str, int], decision: Decision
) -> dict[str, Comment | Refusal]:
    """Apply a decision to comments, given by id with the `lock_version` that the moderator saw."""
    found = {comment.id: comment for comment in comments.by_ids(unit.tx, versions)}
    refusals: dict[str, Refusal] = {}
    changes = []
    for comment_id, version in versions.items():
        try:
            if (old := found.get(comment_id)) is None:
                raise Refusal(Code.COMMENT_NOT_FOUND)
            new = old.decided(decision.status, unit.now, is_spam=decision.is_spam)
            if old.lock_version != version:
                raise Refusal(Code.VERSION_CONFLICT)
            changes.append(Change(old, new))
        except Refusal as refusal:
            refusals[comment_id] = refusal
    stored = change_statuses(unit, actor, changes)
    DECISIONS.labels(decision.name).inc(len(changes))
    return {comment_id: refusals.get(comment_id) or stored[comment_id] for comment_id in versions}


def change_statuses(unit: Unit, actor: Actor, changes: Iterable[Change]) -> dict[str, Comment]:
    """Store changes of status, whoever made them, with their events and audit entries."""
    changes = list(changes)
    stored = tree.apply(unit, changes)
    for old, new in changes:
        assert old is not None
        fill_title(unit, new)
        unit.audit(actor, f"comment.{new.status}", new.id, previous=old.status, is_spam=new.is_spam)
        if new.status != old.status and new.status in _EVENTS:
            unit.emit(_EVENTS[new.status](new.id))
    return stored
