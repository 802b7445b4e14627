"""All that is held on one person."""

from collections.abc import Mapping
from typing import Any

from vetka.actions.batches import batches
from vetka.actions.privacy.people import find_person, require_say_over
from vetka.domain.actors import Actor, Permission
from vetka.domain.clock import with_readable_times
from vetka.domain.comments import Comment
from vetka.domain.people import Selector
from vetka.domain.targets import Target
from vetka.site import Site
from vetka.store import comments, targets, traces

_SHOWN = (
    "id",
    "parent_id",
    "created_at",
    "status",
    "body",
    "guest_name",
    "guest_email",
    "locale",
    "target_id",
)
_MODERATION = ("is_spam", "held_reasons", "decided_at", "network_hash")


def export_person(site: Site, actor: Actor, selector: Selector) -> dict[str, list[dict[str, Any]]]:
    """Lists of JSON values: `comments`, and one for each table in `store.traces`."""
    require_say_over(actor, selector)
    # Self-service must not become a way to test the spam filter or the bans.
    for_staff = actor.can(Permission.MANAGE)
    with site.db.read() as tx:
        person = find_person(tx, selector)
        rows = [row for ids in batches(person.comment_ids) for row in comments.by_ids(tx, ids)]
        held = traces.held(tx, person.marks(site))
        followed = {row["target_id"] for row in held["subscriptions"]}
        threads = targets.by_ids(tx, followed.union(row.target_id for row in rows))
    if not for_staff:
        del held["bans"]
    rows.sort(key=lambda row: (row.created_at, row.id))
    held = {"comments": [_comment(row, for_staff) for row in rows], **held}
    return {name: [_readable(row, threads) for row in found] for name, found in held.items()}


def _comment(comment: Comment, for_staff: bool) -> dict[str, Any]:
    if comment.is_spam and comment.status == "rejected" and not for_staff:
        comment = comment._replace(status="pending")
    names = _SHOWN + _MODERATION if for_staff else _SHOWN
    return {name: getattr(comment, name) for name in names}


def _readable(row: dict[str, Any], threads: Mapping[int, Target]) -> dict[str, Any]:
    """With dates for times, and a thread's name for its row number."""
    if target := threads.get(row.pop("target_id", 0)):
        row |= {"commentable_type": target.key.type, "commentable_id": target.key.id, "url": target.link}
    return with_readable_times(row)
