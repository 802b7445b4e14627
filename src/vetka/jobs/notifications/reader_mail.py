"""Mail to users who follow a thread, or the replies to their comments in it."""

from collections.abc import Iterator, Sequence
from functools import partial

from vetka.actions.resolving import ask_resolvers_about
from vetka.actions.subscriptions import offers_subscriptions, unsubscribe_token, verified_address
from vetka.domain.comments import Comment
from vetka.domain.events import CommentApproved
from vetka.jobs import fan_out
from vetka.jobs.channel import Channel
from vetka.jobs.notifications import wording
from vetka.jobs.notifications.mail import send_mail
from vetka.jobs.notifications.notices import SUBMITTED, about, read_notices
from vetka.site import Site
from vetka.store import authors, comments, outbox, subscriptions, targets
from vetka.store.outbox import Job
from vetka.store.sql import Tx

AUDIENCE = "subscriptions"
MAIL = "reader-mail"

PAGE = 300


def channels(site: Site) -> Iterator[Channel]:
    """Two steps, since a thread may have more subscribers than one short write can address."""
    if offers_subscriptions(site):
        yield Channel(AUDIENCE, lambda jobs: site.db.write(partial(_address, job=jobs[0])), _pick_published)
        yield Channel(MAIL, partial(_mail, site))


def _pick_published(tx: Tx, events: Sequence[Job]) -> list[Job]:
    published = {
        event.payload["comment_id"]: event
        for event in events
        if event.kind == CommentApproved.__name__
        or (event.kind == SUBMITTED and event.payload["status"] == "approved")
    }
    public = [comment for comment in comments.by_ids(tx, published) if comment.is_approved]
    fresh = subscriptions.announce(tx, [comment.id for comment in public])
    followed = subscriptions.followed(tx, {comment.target_id for comment in public})
    wanted = fresh & {comment.id for comment in public if comment.target_id in followed}
    return [about(event, None) for comment_id, event in published.items() if comment_id in wanted]


def _address(tx: Tx, job: Job) -> None:
    """Swap the job for one page of subscribers' mail, in one write, so that a crash doubles nothing."""
    comment = comments.get(tx, job.payload["comment_id"])
    if not outbox.remove(tx, [job]) or comment is None:
        return
    answered = _answered_author(tx, comment)
    page = subscriptions.of_thread(tx, comment.target_id, job.payload.get("after", 0), PAGE)
    mails = [
        job._replace(
            kind="Reply" if reader.author_id == answered else "Comment",
            payload={"comment_id": comment.id, "author_id": reader.author_id},
            recipient=f"{reader.target_id}:{reader.author_id}",
        )
        for reader in page
        if reader.author_id != comment.author_id and (reader.mode == "thread" or reader.author_id == answered)
    ]
    fan_out.queue(tx, MAIL, mails)
    if len(page) == PAGE:
        fan_out.queue(tx, AUDIENCE, [job._replace(payload={**job.payload, "after": page[-1].author_id})])


def _answered_author(tx: Tx, comment: Comment) -> int | None:
    answered = comments.get(tx, comment.answered_id) if comment.answered_id else None
    return answered.author_id if answered else None


def _mail(site: Site, jobs: Sequence[Job]) -> None:
    """One reader's digest of one thread, if they still want it and the public can still read it."""
    author_id, comment_id = jobs[0].payload["author_id"], jobs[0].payload["comment_id"]
    ask_resolvers_about(site, comment_id)
    with site.db.read() as tx:
        comment = comments.get(tx, comment_id)
        wish = subscriptions.find(tx, comment.target_id, author_id) if comment else None
        if wish is None:
            return
        target, author = targets.get(tx, wish.target_id), authors.get(tx, author_id)
        is_public = target.is_published and site.settings_book(tx).of(target.commentable_type).enabled
        wanted = [job for job in jobs if wish.mode == "thread" or job.kind == "Reply"]
        told = [notice for notice in read_notices(site, tx, wanted) if notice.status == "approved"]
    if told and is_public and (address := verified_address(author)):
        link = f"{site.config.base_url}/unsubscribe/{unsubscribe_token(site, target.id, author)}"
        message = wording.for_reader(told, wish.locale, link, replies=all(j.kind == "Reply" for j in wanted))
        one_click = {"List-Unsubscribe": f"<{link}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
        send_mail(site, address, *message, one_click)
