"""What a moderator does to comments."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter
from starlette.responses import Response

from vetka.actions import review
from vetka.actions.moderate import Decision, require_bulk
from vetka.actions.pins import set_pinned
from vetka.domain.actors import Permission
from vetka.domain.errors import N_, Code, Refusal
from vetka.domain.ids import parse_id
from vetka.reading import console
from vetka.web.console import queues
from vetka.web.console.page import Page
from vetka.web.console.routing import Routes
from vetka.web.json_api import comment_id

routes = Routes()

_MAX_SELECTED = 500
_DECISIONS = {
    "approve": Decision("approved"),
    "reject": Decision("rejected", is_spam=False),
    "spam": Decision("rejected", is_spam=True),
    "delete": Decision("deleted"),
}
_DONE = {
    "approve": N_("Approved: %(count)d."),
    "reject": N_("Rejected: %(count)d."),
    "spam": N_("Marked as spam: %(count)d."),
    "delete": N_("Deleted: %(count)d."),
}


@dataclass
class _Fields:
    decision: Literal["approve", "reject", "spam", "delete"] | None = None
    reports: Literal["resolved", "dismissed"] = "resolved"
    lock_version: int = 0
    before_seq: Annotated[int, Field(ge=0, lt=2**63)] = 0
    count: int = 0


_FIELDS = TypeAdapter(_Fields)


@routes.action("/decide", Permission.MODERATE)
def decide(page: Page) -> Response:
    name, versions = _decision(page), _selection(page)
    review.require_review(page.actor, _DECISIONS[name], len(versions))
    if name == "delete" and not page["confirmed"]:
        return _confirm_deletion(page, len(versions))
    return _report(page, name, review.review(page.site, page.actor, versions, _DECISIONS[name]))


@routes.action("/matches", Permission.MODERATE)
def decide_matches(page: Page) -> Response:
    name, fields = _decision(page), page.parse(_FIELDS)
    require_bulk(page.actor, _DECISIONS[name])
    if name == "delete" and not page["confirmed"]:
        return _confirm_deletion(page, fields.count)
    wanted = console.counted_matches(page.site, page.actor, queues.search_of(page), fields.before_seq)
    return _report(page, name, review.review_matching(page.site, page.actor, wanted, _DECISIONS[name]))


@routes.action("/undo", Permission.MODERATE)
def undo(page: Page) -> Response:
    step = review.undo_step(page.site, page.actor, parse_id(page["step"]))
    text = _summary(page, N_("Undone: %(count)d."), step)
    return page.redirect(page.back, text, focus=step.first_id, warning=step.refused > 0)


@routes.action("/comments/{id}/reply", Permission.MODERATE, retry=queues.comment, lane="public_writes")
def reply(page: Page) -> Response:
    lock_version = page.parse(_FIELDS).lock_version
    review.reply(page.site, page.actor, queues.path_comment(page), lock_version, page["body"], page.locale)
    return page.redirect(page.back, page.say(N_("Your reply has been published.")))


@routes.action("/comments/{id}/reports", Permission.MODERATE)
def settle_reports(page: Page) -> Response:
    status = page.parse(_FIELDS).reports
    step = review.settle_reports(page.site, page.actor, queues.path_comment(page), status)
    done = N_("The reports are resolved.") if status == "resolved" else N_("The reports are dismissed.")
    return page.redirect(page.back, page.say(done), undo=step.id)


@routes.action("/comments/{id}/pin", Permission.MODERATE)
def pin(page: Page) -> Response:
    set_pinned(page.site, page.actor, queues.path_comment(page), pinned=bool(page["pinned"]))
    done = N_("The comment is pinned.") if page["pinned"] else N_("The comment is no longer pinned.")
    return page.redirect(page.back, page.say(done))


def _decision(page: Page) -> str:
    if name := page.parse(_FIELDS).decision:
        return name
    raise Refusal(Code.VALIDATION_ERROR)


def _selection(page: Page) -> dict[str, int]:
    """Each item is a comment's id and the version that the page showed."""
    items = [item.partition(":") for item in page.fields.getlist("item")]
    if not 0 < len(items) <= _MAX_SELECTED:
        raise Refusal(Code.VALIDATION_ERROR, N_("Select from 1 to 500 comments."))
    try:
        return {comment_id(text): int(version) for text, _, version in items}
    except ValueError:
        raise Refusal(Code.VALIDATION_ERROR) from None


def _confirm_deletion(page: Page, count: int) -> Response:
    many = page.say(N_("Delete these comments (%(count)d)?"), count=count)
    title = page.say(N_("Delete this comment?")) if count == 1 else many
    text = N_("The text and a guest's details are wiped, and this cannot be undone. Replies stay.")
    return page.confirm(title, page.say(text), N_("Delete"))


def _report(page: Page, name: str, step: review.Step) -> Response:
    undoable = step.id if step.changed and name != "delete" else None
    return page.redirect(
        page.back, _summary(page, _DONE[name], step), undo=undoable, warning=step.refused > 0
    )


def _summary(page: Page, done: str, step: review.Step) -> str:
    text = page.say(done, count=step.changed)
    if step.refusal is None:
        return text
    if step.changed + step.refused == 1:
        return page.explain(step.refusal)
    left = N_("Left alone, having been changed or deleted since: %(count)d.")
    return f"{text} {page.say(left, count=step.refused)}"
