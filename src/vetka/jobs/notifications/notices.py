"""Telling owners and moderators of comments and reports.

A job holds only the comment's id. Text, names and addresses are read when it is delivered, so what has
been deleted, erased or found to be spam in the meantime is never sent.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from vetka.domain.comments import email_key
from vetka.domain.events import CommentReported, CommentSubmitted
from vetka.domain.ids import NIL
from vetka.domain.links import comment_link
from vetka.domain.notices import Notice, NotificationChannel
from vetka.i18n import translations
from vetka.jobs.channel import Channel
from vetka.jobs.notifications import chat, wording
from vetka.jobs.notifications.mail import can_mail, mailer_of, send_mail
from vetka.jobs.subscribers import HostLoop
from vetka.site import Site
from vetka.store import authors, comments, reports, targets
from vetka.store.outbox import Job
from vetka.store.sql import Tx
from vetka.telemetry import log

OWNER_MAIL = "mail"
SUBMITTED, REPORTED = CommentSubmitted.__name__, CommentReported.__name__


def channels(site: Site) -> Iterator[Channel]:
    if can_mail(site):
        mailer_of(site)  # a wrong setting stops the start, and not the first mail
        probe = partial(mail_sample, site)
        yield Channel(OWNER_MAIL, partial(_mail_owners, site), partial(_pick_for_owners, site), probe)
    for service in chat.services(site):
        yield _for_moderators(site, service.name, service)
    for hook in site.hooks.notification_channels:
        yield _for_moderators(site, f"host:{hook.name}", hook)


def log_notices(site: Site, events: Sequence[Job]) -> None:
    """The fallback where no channel is configured."""
    if not (can_mail(site) or site.config.notify_urls or site.hooks.notification_channels):
        for job in _news(events):
            log.info("notification", type=job.kind, comment_id=job.payload["comment_id"])


def read_notices(site: Site, tx: Tx, jobs: Sequence[Job]) -> list[Notice]:
    """What these jobs still have to tell."""
    found = {c.id: c for c in comments.by_ids(tx, {job.payload["comment_id"] for job in jobs})}
    threads = targets.by_ids(tx, {comment.target_id for comment in found.values()})
    users = authors.by_ids(tx, {comment.author_id for comment in found.values() if comment.author_id})
    book, base_url = site.settings_book(tx), site.config.base_url
    told = []
    for job in jobs:
        comment = found.get(job.payload["comment_id"])
        if comment is None or comment.status not in ("pending", "approved"):
            continue
        reason = reports.open_reason(tx, comment.id, job.created_at) if job.kind == REPORTED else None
        if not reason and (job.kind == REPORTED or comment.anonymised_at):
            continue
        target = threads[comment.target_id]
        settings = book.of(target.commentable_type)
        notice = Notice(
            kind="report" if reason else "comment",
            comment_id=comment.id,
            commentable_type=target.commentable_type,
            commentable_id=target.commentable_id,
            status=comment.status,
            author=users[comment.author_id].name if comment.author_id else comment.guest_name or "",
            is_guest=comment.guest_name is not None,
            body=comment.body,
            locale=settings.default_locale,
            reason=reason,
            title=target.title,
            link=comment_link(base_url, target, comment.id) if target.link or base_url else None,
            owner_email=target.owner_email or settings.owner_email,
        )
        told.append(notice)
    return told


def about(event: Job, recipient: str | None) -> Job:
    """The event, cut down to the comment's id."""
    return event._replace(payload={"comment_id": event.payload["comment_id"]}, recipient=recipient)


def _news(events: Iterable[Job]) -> list[Job]:
    """Spam is stored as rejected, and is no news."""
    return [
        e for e in events if e.kind == REPORTED or (e.kind == SUBMITTED and e.payload["status"] != "rejected")
    ]


def _for_moderators(site: Site, name: str, channel: NotificationChannel) -> Channel:
    def send(told: Sequence[Notice]) -> None:
        if told:
            site.part(HostLoop).finish(channel.send(told))

    return Channel(
        name,
        deliver=lambda jobs: send(_read_now(site, jobs)),
        pick=lambda _, events: [about(event, "moderators") for event in _news(events)],
        probe=lambda: send([_sample(site)]),
    )


def _read_now(site: Site, jobs: Sequence[Job]) -> list[Notice]:
    with site.db.read() as tx:
        return read_notices(site, tx, jobs)


def _pick_for_owners(site: Site, tx: Tx, events: Sequence[Job]) -> Iterator[Job]:
    submitted = {event.payload["comment_id"]: event for event in _news(events) if event.kind == SUBMITTED}
    for notice in read_notices(site, tx, list(submitted.values())) if submitted else ():
        if notice.owner_email:
            yield about(submitted[notice.comment_id], site.digest("owner", email_key(notice.owner_email)))


def _mail_owners(site: Site, jobs: Sequence[Job]) -> None:
    """There is one owner, unless a target has changed hands since the jobs were made."""
    by_owner: dict[str, list[Notice]] = {}
    for notice in _read_now(site, jobs):
        if notice.owner_email:
            by_owner.setdefault(email_key(notice.owner_email), []).append(notice)
    for told in by_owner.values():
        send_mail(site, told[0].owner_email or "", *wording.for_staff(site, told))


def mail_sample(site: Site, to: str | None = None) -> None:
    to = to or site.settings().owner_email or mailer_of(site).sender.addr_spec
    send_mail(site, to, *wording.for_staff(site, [_sample(site)]))


def _sample(site: Site) -> Notice:
    locale = site.settings().default_locale
    _ = translations(locale).gettext
    return Notice(
        kind="comment",
        comment_id=NIL,
        commentable_type="test",
        commentable_id="test",
        status="approved",
        author="Vetka",
        is_guest=False,
        body=_("This is a test. Notifications reach you."),
        locale=locale,
        title=_("Test"),
    )
