"""The console's queues: cards with all that a decision needs, counts, and the overview."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from functools import cache, partial
from typing import Any, Literal, NamedTuple

from vetka.domain import clock
from vetka.domain.actors import HOST, Actor, Permission
from vetka.domain.comments import Comment, email_key
from vetka.domain.errors import Code, Refusal
from vetka.domain.targets import parse_target
from vetka.reading.paging import Listing, keyset_page
from vetka.reading.queue import StaffComment, with_context
from vetka.site import Site
from vetka.store import authors, comments, people, queue, queue_facts, reports, tallies, targets
from vetka.store.queue import Filter
from vetka.store.reports import Report
from vetka.store.sql import Tx
from vetka.store.tallies import Tally

QueueName = Literal["pending", "reported", "approved", "rejected", "spam", "deleted", "all"]

_QUEUES: dict[QueueName, Filter] = {
    "pending": Filter("pending"),
    "reported": Filter(reported=True),
    "approved": Filter("approved"),
    "rejected": Filter("rejected", is_spam=False),
    "spam": Filter("rejected", is_spam=True),
    "deleted": Filter("deleted"),
    "all": Filter(),
}


@dataclass(frozen=True)
class Search:
    """A queue and its filters, as a moderator gives them. Dates are whole days in UTC."""

    queue: QueueName = "pending"
    q: str = ""
    target: str = ""
    author: str = ""
    since: date | None = None
    until: date | None = None
    order: Literal["newest", "oldest"] = "newest"

    @property
    def is_narrowed(self) -> bool:
        return any((self.q, self.target, self.author, self.since, self.until))


class Card(NamedTuple):
    row: StaffComment
    answered: StaffComment | None
    reports: list[Report]
    history: Counter[str] | None
    """The author's latest other comments, by queue. None if nothing tells who wrote it."""


class Matches(NamedTuple):
    size: int
    before_seq: int


class Overview(NamedTuple):
    days: dict[date, Tally]
    oldest_pending_at: int | None


def queue_sizes(site: Site, actor: Actor) -> dict[str, int]:
    actor.require(Permission.VIEW)
    with site.db.peek() as tx:
        total = tallies.total(tx)
        return {**total._asdict(), "reported": reports.reported_count(tx), "all": sum(total)}


def list_cards(site: Site, actor: Actor, search: Search, cursor: str | None, limit: int) -> Listing[Card]:
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        fetch = partial(queue.page, tx, _filter(tx, search), oldest=search.order == "oldest")
        page = keyset_page(search.order, cursor, limit, fetch)
        return Listing(_cards(tx, page.items), page.next_cursor)


def get_card(site: Site, actor: Actor, comment_id: str) -> Card:
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        if comment := comments.get(tx, comment_id):
            return _cards(tx, [comment])[0]
    raise Refusal(Code.COMMENT_NOT_FOUND)


def count_matches(site: Site, actor: Actor, search: Search) -> Matches:
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        return Matches(queue.count(tx, _filter(tx, search)), comments.next_seq(tx))


def counted_matches(site: Site, actor: Actor, search: Search, before_seq: int) -> Filter:
    """What an earlier `count_matches` counted, without the comments that have come since."""
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        return replace(_filter(tx, search), before_seq=before_seq)


def read_overview(site: Site, actor: Actor, days: int) -> Overview:
    actor.require(Permission.VIEW)
    first = clock.now() // clock.DAY - days + 1
    with site.db.read() as tx:
        known = tallies.since(tx, first)
        by_date = {
            clock.to_datetime(day * clock.DAY).date(): known.get(day, Tally())
            for day in range(first, first + days)
        }
        return Overview(by_date, queue_facts.oldest_pending_at(tx))


def _filter(tx: Tx, search: Search) -> Filter:
    """A target or an author that is not known becomes the id 0, which matches nothing."""
    wanted = replace(_QUEUES[search.queue], text=search.q or None, **_person(tx, search.author))
    if search.target:
        target = targets.find(tx, parse_target(search.target))
        wanted = replace(wanted, target_id=target.id if target else 0)
    until = _midnight(search.until) + clock.DAY if search.until else None
    return replace(wanted, since=_midnight(search.since) if search.since else None, until=until)


def _person(tx: Tx, who: str) -> dict[str, Any]:
    """`who` is a host's user id, `issuer:subject`, or an address: a guest's if any has it, else a user's."""
    if not who:
        return {}
    issuer, _, subject = who.partition(":")
    if author := authors.find(tx, HOST, who) or authors.find(tx, issuer, subject):
        return {"author_id": author.id}
    if queue_facts.history(tx, email_key(who)):
        return {"email_key": email_key(who)}
    return {"author_id": min(people.authors_with_address(tx, [email_key(who)]), default=0)}


def _midnight(day: date) -> int:
    return clock.from_datetime(datetime.combine(day, time(), UTC))


def _cards(tx: Tx, rows: list[Comment]) -> list[Card]:
    answered_ids = {row.answered_id or "" for row in rows}
    known = {each.comment.id: each for each in with_context(tx, rows + comments.by_ids(tx, answered_ids))}
    reported = reports.open_by_comment(tx, [row.id for row in rows])
    history_of = cache(partial(queue_facts.history, tx))

    def card(row: Comment) -> Card:
        history = None
        if who := row.author_id or row.guest_email_key:
            others = [name for comment_id, name in history_of(who).items() if comment_id != row.id]
            history = Counter(others[: queue_facts.HISTORY_LENGTH])
        answered = known.get(row.answered_id or "")
        return Card(known[row.id], answered, reported.get(row.id, []), history)

    return list(map(card, rows))
