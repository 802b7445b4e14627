"""Submitting a comment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from vetka.actions import tree
from vetka.actions.authors import remember
from vetka.actions.resolving import ask_resolvers, published
from vetka.actions.targets import fill_title
from vetka.actions.unit import Unit, perform
from vetka.antispam import akismet_job
from vetka.antispam.screening import screen, text_hash
from vetka.auth.guests import author_token
from vetka.domain.actors import MAX_NAME_LENGTH, Actor
from vetka.domain.clock import DAY, MINUTE
from vetka.domain.comments import Comment, Status, email_key
from vetka.domain.errors import N_, NAME_TOO_LONG, NOT_AN_ADDRESS, REQUIRED, Code, Refusal
from vetka.domain.events import CommentSubmitted
from vetka.domain.ids import new_id, parse_id
from vetka.domain.nodes import Node
from vetka.domain.settings import Settings
from vetka.domain.spam import Candidate, Verdict
from vetka.domain.targets import MAX_TITLE_LENGTH, Target, TargetKey
from vetka.domain.text import clean_name, clean_text, is_plain_address
from vetka.domain.tree import place
from vetka.site import Site
from vetka.store import authors, comments, receipts, targets
from vetka.telemetry import SUBMISSIONS

IDEMPOTENCY_WINDOW = DAY
DUPLICATE_WINDOW = 5 * MINUTE

PUBLISHED = N_("Your comment has been published.")
AWAITING_MODERATION = N_("Sent. Your comment is awaiting moderation.")


@dataclass(frozen=True, slots=True)
class Submission:
    """A form as it was typed."""

    target: TargetKey
    body: str
    parent_id: str | None = None
    guest_name: str | None = None
    guest_email: str | None = None
    honeypot: str | None = None
    page_title: str | None = None
    idempotency_key: str | None = None
    locale: str | None = None


class Submitted(NamedTuple):
    node: Node
    author_token: str | None
    locale: str
    outcome: str | None = None
    """What really became of it, which is not for its author to see. None for a repeat."""

    @property
    def message(self) -> str:
        return PUBLISHED if self.node.status == "approved" else AWAITING_MODERATION


def submit(
    site: Site, actor: Actor, form: Submission, first: Callable[[Unit], object] | None = None
) -> Submitted:
    """`first` runs in the same transaction, so it is undone if the comment is refused."""
    if actor.is_machine:
        raise Refusal(Code.FORBIDDEN)
    ask_resolvers(site, [form.target])
    settings = site.settings_for(form.target)
    candidate = _cleaned(site, actor, form)
    # The filter may be slow, so it runs before the write begins, and only on what could be stored.
    if form.honeypot:
        verdict = Verdict("spam", ("honeypot",))
    elif actor.is_staff or _fault(candidate, settings):
        verdict = Verdict()
    else:
        verdict = screen(site, settings, candidate)

    def store(unit: Unit) -> Submitted:
        if first:
            first(unit)
        return _store(unit, form, candidate, verdict, settings)

    submitted = perform(site, store)
    if submitted.outcome:
        SUBMISSIONS.labels(submitted.outcome).inc()
    return submitted


def _cleaned(site: Site, actor: Actor, form: Submission) -> Candidate:
    body = clean_text(form.body)
    name = actor.user.name if actor.user else clean_name(form.guest_name or "")
    email = actor.user.email if actor.user else (form.guest_email or "").strip()
    return Candidate(form.target, body, name, email, actor, text_hash(site, body))


def _fault(candidate: Candidate, settings: Settings) -> Refusal | None:
    """What is wrong with the form itself."""
    fields = {}
    if not candidate.body:
        fields["body"] = N_("Write something first. Scripts and embedded content do not count.")
    if candidate.actor.user is None:
        if not candidate.name:
            fields["guest_name"] = REQUIRED
        elif len(candidate.name) > MAX_NAME_LENGTH:
            fields["guest_name"] = NAME_TOO_LONG
        if not is_plain_address(candidate.email or ""):
            fields["guest_email"] = NOT_AN_ADDRESS
    if (length := len(candidate.body)) > settings.max_body_length:
        fields["body"] = Code.BODY_TOO_LONG.message
        return Refusal(Code.BODY_TOO_LONG, fields=fields, limit=settings.max_body_length, length=length)
    return Refusal(Code.VALIDATION_ERROR, fields=fields) if fields else None


def _store(
    unit: Unit, form: Submission, candidate: Candidate, verdict: Verdict, settings: Settings
) -> Submitted:
    site, tx, actor = unit.site, unit.tx, candidate.actor
    locale = form.locale or settings.default_locale
    sender = actor.user.key if actor.user else f"guest:{email_key(candidate.email or '')}"
    content = site.digest("content", sender, form.target, (form.parent_id or "").lower(), candidate.body)
    key = form.idempotency_key and site.digest("idempotency", sender, form.idempotency_key)
    if key and (receipt := receipts.by_key(tx, key, unit.now - IDEMPOTENCY_WINDOW)):
        return _repeat(unit, receipt, content, candidate, locale)

    target = _open_target(unit, form.target, settings)
    if actor.user is None and not settings.guest_allowed:
        raise Refusal(Code.UNAUTHENTICATED, N_("Sign in to comment."))
    if fault := _fault(candidate, settings):
        raise fault
    answered = _answered(unit, target, form.parent_id)
    if not key and receipts.has_content(tx, content, unit.now - DUPLICATE_WINDOW):
        raise Refusal(Code.COMMENT_DUPLICATE)
    if not actor.is_staff:
        unit.throttle("comment", actor.sender, settings.rate_limit_per_minute)

    status = _first_status(actor, verdict, settings)
    draft = Comment(
        id=new_id(unit.now),
        target_id=target.id,
        created_at=unit.now,
        status=status,
        body=candidate.body,
        is_staff=actor.is_staff,
        network_hash=actor.network,
        locale=locale,
        is_spam=verdict.outcome == "spam",
        was_public=status == "approved",
        rejected_at=unit.now if status == "rejected" else None,
        held_reasons=orjson.dumps(verdict.reasons).decode() if verdict.reasons else None,
        text_hash=candidate.text_hash,
        page_title=None if target.title else clean_name(form.page_title or "")[:MAX_TITLE_LENGTH] or None,
    )
    draft, name = _signed(unit, draft, candidate)
    comment = tree.apply_one(unit, None, place(draft, answered, settings.max_depth))
    fill_title(unit, comment)
    receipts.add(tx, receipts.Receipt(comment.id, unit.now, comment.is_approved, content, key or None))
    if settings.spam_filter_enabled:
        akismet_job.enqueue(site, tx, comment, actor)
    unit.emit(CommentSubmitted(comment.id, *target.key, status))
    return _submitted(site, comment, name, locale)._replace(outcome="spam" if comment.is_spam else status)


def _open_target(unit: Unit, key: TargetKey, settings: Settings) -> Target:
    if not settings.enabled:
        raise Refusal(Code.SUBMISSION_DISABLED)
    target = published(unit.site, key, targets.find(unit.tx, key))
    if target is None:
        raise Refusal(Code.TARGET_NOT_FOUND)
    if not settings.public_submission_enabled:
        raise Refusal(Code.SUBMISSION_DISABLED)
    if target.is_closed(settings.auto_close_days, unit.now):
        raise Refusal(Code.THREAD_CLOSED)
    return target if target.id else targets.create(unit.tx, key, unit.now)


def _answered(unit: Unit, target: Target, parent_id: str | None) -> Comment | None:
    if not parent_id:
        return None
    parent = comments.get(unit.tx, parse_id(parent_id) or "")
    if parent is None or parent.target_id != target.id or not parent.is_approved:
        raise Refusal(Code.PARENT_NOT_FOUND, field="parent_id")
    return parent


def _first_status(actor: Actor, verdict: Verdict, settings: Settings) -> Status:
    if verdict.outcome == "spam":
        return "rejected"
    if verdict.outcome == "hold":
        return "pending"
    exempt = actor.is_staff or verdict.trusted
    return "approved" if exempt or not settings.premoderation_enabled else "pending"


def _signed(unit: Unit, draft: Comment, candidate: Candidate) -> tuple[Comment, str]:
    """The comment with its author, and the name that it shows."""
    if user := candidate.actor.user:
        author = remember(unit, user)
        return draft._replace(author_id=author.id), author.name
    signed = draft._replace(
        guest_name=candidate.name,
        guest_email=candidate.email,
        guest_email_key=email_key(candidate.email or ""),
        guest_id=candidate.actor.guest_id or draft.id,
    )
    return signed, candidate.name


def _repeat(
    unit: Unit, receipt: receipts.Receipt, content: str, candidate: Candidate, locale: str
) -> Submitted:
    """The first answer again, whatever has become of the comment since."""
    comment = comments.get(unit.tx, receipt.comment_id)
    if comment is None or receipt.content != content or comment.guest_name not in (None, candidate.name):
        raise Refusal(Code.IDEMPOTENCY_KEY_REUSED)
    first = comment._replace(
        status="approved" if receipt.published else "pending",
        body=candidate.body,
        is_spam=False,
        deleted_by_author=False,
        reply_count=0,
        rank=0,
        pinned_at=None,
    )
    name = authors.get(unit.tx, comment.author_id).name if comment.author_id else candidate.name
    return _submitted(unit.site, first, name, locale)


def _submitted(site: Site, comment: Comment, name: str, locale: str) -> Submitted:
    token = author_token(site, comment.guest_id) if comment.guest_id else None
    return Submitted(Node.for_author(comment, name), token, locale)
