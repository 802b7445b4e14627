"""Akismet's second opinion, which a job asks for after the comment has been stored."""

from collections.abc import Mapping

import orjson

from vetka.actions.moderate import change_statuses
from vetka.actions.unit import Unit, perform
from vetka.antispam.akismet import Akismet
from vetka.antispam.akismet_job import unseal
from vetka.domain.actors import OPERATOR
from vetka.domain.clock import rfc3339
from vetka.domain.comments import Change, Comment
from vetka.domain.spam import parse_reasons
from vetka.site import Site
from vetka.store import authors, comments, targets
from vetka.store.sql import Tx


def check_with_akismet(site: Site, payload: Mapping[str, str]) -> None:
    """Safe to repeat. Raises `AkismetError` when there is no verdict, so that the job is retried."""
    config = site.config
    with site.db.read() as tx:
        comment = _undecided(tx, payload["comment_id"])
        if comment is None or not config.akismet_key:
            return
        fields = _described(site, tx, comment) | unseal(site, payload["sealed"])
    if Akismet(config.akismet_url, config.akismet_key).is_spam(fields):
        perform(site, lambda unit: _reject(unit, comment.id))


def _undecided(tx: Tx, comment_id: str) -> Comment | None:
    """The comment, unless a moderator, a deletion or an erasure has settled it."""
    comment = comments.get(tx, comment_id)
    if comment is None or comment.decided_at or comment.anonymised_at:
        return None
    return comment if comment.status in ("pending", "approved") else None


def _described(site: Site, tx: Tx, comment: Comment) -> dict[str, str | None]:
    target = targets.get(tx, comment.target_id)
    author = authors.get(tx, comment.author_id) if comment.author_id else None
    return {
        "blog": next(iter(site.config.sites), site.config.base_url or target.link),
        "permalink": target.link,
        "comment_type": "reply" if comment.parent_id else "comment",
        "comment_author": author.name if author else comment.guest_name,
        "comment_author_email": author.email if author else comment.guest_email,
        "comment_content": comment.body,
        "comment_date_gmt": rfc3339(comment.created_at),
    }


def _reject(unit: Unit, comment_id: str) -> None:
    if old := _undecided(unit.tx, comment_id):  # a moderator may have been quicker than Akismet
        reasons = orjson.dumps([*parse_reasons(old.held_reasons), "akismet"]).decode()
        new = old.with_status("rejected", unit.now, is_spam=True)._replace(held_reasons=reasons)
        change_statuses(unit, OPERATOR, [Change(old, new)])
