"""Working through a queue: decisions that settle a comment's reports and can be undone as one step."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from vetka.actions.batches import BATCH_SIZE, batches, perform_in_turn
from vetka.actions.moderate import Decision, change_statuses, decide, decide_one, require_bulk
from vetka.actions.pins import free_pins
from vetka.actions.reports import mark_reports
from vetka.actions.submit import Submission, submit
from vetka.actions.unit import Unit, perform
from vetka.domain import clock
from vetka.domain.actors import Actor, Permission
from vetka.domain.comments import Change, Comment
from vetka.domain.cursors import Position
from vetka.domain.errors import N_, Code, Refusal
from vetka.domain.ids import new_id
from vetka.site import Site
from vetka.store import comments, queue, reports, targets, undo
from vetka.store.reports import Report, ReportStatus
from vetka.store.undo import Earlier

UNDO_WINDOW = clock.DAY


@dataclass
class Step:
    """What one action in the console did."""

    id: str = field(default_factory=lambda: new_id(clock.now()))
    changed: int = 0
    refused: int = 0
    refusal: Refusal | None = None
    """Why the last of those was left alone."""
    first_id: str | None = None

    def note(self, outcomes: Mapping[str, Comment | Refusal]) -> None:
        for comment_id, outcome in outcomes.items():
            if isinstance(outcome, Refusal):
                self.refused, self.refusal = self.refused + 1, outcome
            else:
                self.changed, self.first_id = self.changed + 1, self.first_id or comment_id


def require_review(actor: Actor, decision: Decision, count: int) -> None:
    actor.require(Permission.MODERATE)
    if count > 1:
        require_bulk(actor, decision)


def review(site: Site, actor: Actor, versions: Mapping[str, int], decision: Decision) -> Step:
    """Decide on comments, given by id with the `lock_version` that the moderator saw."""
    require_review(actor, decision, len(versions))
    step = Step()
    for batch in batches(versions.items()):
        step.note(perform_in_turn(site, partial(_decide, actor, step.id, dict(batch), decision)))
    return step


def review_matching(site: Site, actor: Actor, wanted: queue.Filter, decision: Decision) -> Step:
    """Decide on all that match, in short writes that let readers' comments in between."""
    require_bulk(actor, decision)
    step, after = Step(), None
    while True:
        with site.db.read() as tx:
            batch = queue.page(tx, wanted, after, BATCH_SIZE)
        if not batch:
            return step
        versions = {comment.id: comment.lock_version for comment in batch}
        step.note(perform_in_turn(site, partial(_decide, actor, step.id, versions, decision)))
        after = Position(batch[-1].created_at, batch[-1].id)


def reply(site: Site, actor: Actor, comment_id: str, lock_version: int, body: str, locale: str) -> None:
    """Answer as staff. The comment is approved with the reply, or not at all."""
    actor.require(Permission.MODERATE)
    with site.db.read() as tx:
        if (parent := comments.get(tx, comment_id)) is None:
            raise Refusal(Code.COMMENT_NOT_FOUND)
        key = targets.get(tx, parent.target_id).key

    def approve(unit: Unit) -> None:
        if not parent.is_approved:
            decide_one(unit, actor, comment_id, lock_version, Decision("approved"))

    submit(site, actor, Submission(key, body, comment_id, locale=locale), first=approve)


def settle_reports(site: Site, actor: Actor, comment_id: str, status: ReportStatus) -> Step:
    """Resolve or dismiss all of a comment's open reports, and leave the comment as it is."""
    actor.require(Permission.MODERATE)
    step = Step(changed=1, first_id=comment_id)

    def store(unit: Unit) -> None:
        if not (found := reports.open_by_comment(unit.tx, [comment_id])):
            raise Refusal(Code.NOT_FOUND, N_("These reports have already been dealt with."))
        report_ids = _ids(found[comment_id])
        mark_reports(unit, actor, comment_id, report_ids, status)
        [comment] = comments.by_ids(unit.tx, [comment_id])
        undo.add(unit.tx, step.id, _owner(site, actor), [_earlier(comment, comment, report_ids)])

    perform(site, store)
    return step


def undo_step(site: Site, actor: Actor, step_id: str | None = None) -> Step:
    """Undo one of the actor's own steps, by default the latest."""
    actor.require(Permission.MODERATE)
    if step_id is None:
        with site.db.peek() as tx:
            step_id = undo.latest_step(tx, _owner(site, actor), _oldest_step())
    step = Step()
    while (
        step_id
        and step_id > _oldest_step()
        and (done := perform_in_turn(site, partial(_undo, actor, step_id)))
    ):
        step.note(done)
    if not (step.changed or step.refused):
        raise Refusal(Code.NOT_FOUND, N_("There is nothing to undo."))
    return step


def prune_undo(site: Site) -> None:
    while site.db.write(lambda tx: undo.prune(tx, _oldest_step(), 10 * BATCH_SIZE)):
        pass


def _decide(
    actor: Actor, step_id: str, versions: Mapping[str, int], decision: Decision, unit: Unit
) -> dict[str, Comment | Refusal]:
    before = comments.by_ids(unit.tx, versions)
    outcomes = decide(unit, actor, versions, decision)
    reported = reports.open_by_comment(unit.tx, versions) if decision.status != "pending" else {}
    earlier = []
    for old in before:
        if isinstance(new := outcomes[old.id], Comment):
            report_ids = _ids(reported.get(old.id, []))
            mark_reports(unit, actor, old.id, report_ids, "dismissed" if new.is_approved else "resolved")
            earlier.append(_earlier(old, new, report_ids))
    # A deletion is noted too, so that undo says it is final and does not reach the step before it.
    undo.add(unit.tx, step_id, _owner(unit.site, actor), earlier)
    return outcomes


def _earlier(old: Comment, new: Comment, report_ids: list[str]) -> Earlier:
    restored = (getattr(old, name) for name in undo.RESTORED)
    return Earlier(old.id, new.lock_version, " ".join(report_ids), *restored)


def _undo(actor: Actor, step_id: str, unit: Unit) -> dict[str, Comment | Refusal]:
    batch = {row.comment_id: row for row in undo.take(unit.tx, step_id, _owner(unit.site, actor), BATCH_SIZE)}
    outcomes: dict[str, Comment | Refusal] = {key: Refusal(Code.COMMENT_NOT_FOUND) for key in batch}
    changes = []
    room: dict[int, int] = {}
    for old in sorted(comments.by_ids(unit.tx, batch)):
        earlier = batch[old.id]
        if old.status != earlier.status and (old.status == "deleted" or old.is_purged):
            outcomes[old.id] = Refusal(Code.COMMENT_DELETED, N_("A deletion cannot be undone."))
        elif old.lock_version != earlier.lock_version:
            outcomes[old.id] = Refusal(Code.VERSION_CONFLICT)
        else:
            restored = {name: getattr(earlier, name) for name in undo.RESTORED}
            outcomes[old.id] = new = _with_pin(unit, old, old._replace(**restored), room)
            if new != old:  # or the step only settled its reports
                changes.append(Change(old, new._replace(lock_version=old.lock_version + 1)))
            mark_reports(unit, actor, old.id, earlier.reports.split(), "open")
    change_statuses(unit, actor, changes)
    undo.carry_over(unit.tx, step_id, [new.id for _, new in changes])
    return outcomes


def _with_pin(unit: Unit, old: Comment, restored: Comment, room: dict[int, int]) -> Comment:
    """Only a pin that the decision took away comes back, and only while its thread has `room`."""
    if old.is_approved and restored.is_approved:
        return restored._replace(pinned_at=old.pinned_at)
    if restored.pinned_at is None:
        return restored
    if old.target_id not in room:
        room[old.target_id] = free_pins(unit, old.target_id)
    room[old.target_id] -= 1
    return restored if room[old.target_id] >= 0 else restored._replace(pinned_at=None)


def _ids(found: list[Report]) -> list[str]:
    return [report.id for report in found]


def _owner(site: Site, actor: Actor) -> str:
    return site.digest("undo", actor.label)


def _oldest_step() -> str:
    return new_id(clock.now() - UNDO_WINDOW)
