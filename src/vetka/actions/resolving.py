"""Finding the target that a public request means. It writes only what a host's resolver has changed."""

from collections.abc import Collection
from dataclasses import asdict

from vetka.actions.targets import put_target
from vetka.actions.unit import perform
from vetka.domain.comments import Comment
from vetka.domain.errors import Code, Refusal
from vetka.domain.settings import Settings
from vetka.domain.targets import URL, Target, TargetKey
from vetka.site import Site
from vetka.store import comments, targets
from vetka.store.sql import Tx


def ask_resolvers(site: Site, keys: Collection[TargetKey]) -> None:
    """Bring our rows into line with what the host says now. Everything else then reads only the rows."""
    resolvers = site.hooks.resolvers
    answers = {key: resolvers[key.type](key.id) for key in keys if key.type in resolvers}
    if not answers:
        return
    with site.db.peek() as tx:
        known = targets.find_many(tx, answers)
    outdated = []
    for key, info in answers.items():
        details = asdict(info) if info else {"status": "unpublished"}
        if (target := known.get(key)) is None:
            if info and info.status == "published":
                outdated.append((key, details))
        elif target.key == key and target._replace(**details) != target:
            outdated.append((key, details))
    if outdated:
        perform(site, lambda unit: [put_target(unit, key, details) for key, details in outdated])


def published(site: Site, key: TargetKey, stored: Target | None) -> Target | None:
    """The target if the public may see it. A page of our own sites needs no row; its `id` is then 0."""
    if stored is None:
        return Target(0, *key) if key.type == URL and site.config.is_our_page(key.id) else None
    return stored if stored.is_published else None


def comment_in_public_thread(site: Site, tx: Tx, comment_id: str) -> tuple[Comment, Target, Settings]:
    """A comment of any status, if its thread can be read. Call `ask_resolvers_about` first."""
    if comment := comments.get(tx, comment_id):
        target = targets.get(tx, comment.target_id)
        settings = site.settings_book(tx).of(target.commentable_type)
        if target.is_published and settings.enabled:
            return comment, target, settings
    raise Refusal(Code.COMMENT_NOT_FOUND)


def ask_resolvers_about(site: Site, comment_id: str) -> None:
    if site.hooks.resolvers:
        with site.db.peek() as tx:
            comment = comments.get(tx, comment_id)
            keys = [targets.get(tx, comment.target_id).key] if comment else []
        ask_resolvers(site, keys)
