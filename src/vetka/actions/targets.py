"""Registering targets."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from vetka.actions.batches import batches, perform_in_turn
from vetka.actions.unit import Unit
from vetka.domain.actors import Actor, Permission
from vetka.domain.comments import Comment
from vetka.domain.fields import BLANK_AS_NONE, Email, Form, Link
from vetka.domain.targets import MAX_TITLE_LENGTH, Target, TargetKey, TargetStatus
from vetka.domain.text import clean_name
from vetka.site import Site
from vetka.store import targets

_BATCH_SIZE = 100

Details = Mapping[str, Any]
"""Any of `status`, `title`, `url`, `owner_email` and `closed`. What is left out keeps its value."""


class TargetDetails(Form):
    """What a host may say of a target. A field that is left out keeps its value."""

    status: TargetStatus = "published"
    title: Annotated[str, Field(max_length=MAX_TITLE_LENGTH), AfterValidator(clean_name)] | None = None
    url: Annotated[Link | None, BLANK_AS_NONE] = None
    owner_email: Annotated[Email | None, BLANK_AS_NONE] = None
    closed: bool = False

    def given(self) -> Details:
        return self.model_dump(include=set(TargetDetails.model_fields), exclude_unset=True)


Items = Iterable[tuple[TargetKey, Details]]


def put_targets(site: Site, actor: Actor, items: Items) -> list[Target]:
    """Each target as it now stands."""
    actor.require(Permission.SYNC)
    return [new for _, new in _put_all(site, items)]


def register_targets(site: Site, actor: Actor, items: Items) -> dict[str, int]:
    """As `put_targets`, but it keeps only counts: read, and of those created, updated and unchanged."""
    actor.require(Permission.SYNC)
    counts = dict.fromkeys(("read", "created", "updated", "unchanged"), 0)
    for old, new in _put_all(site, items):
        counts["read"] += 1
        counts["created" if old is None else "unchanged" if new == old else "updated"] += 1
    return counts


def _put_all(site: Site, items: Items) -> Iterator[tuple[Target | None, Target]]:
    """Many take several writes, so that comments are not kept waiting. A repeat after a failure is safe."""
    for batch in batches(items, _BATCH_SIZE):
        yield from perform_in_turn(site, partial(_put_batch, batch))


def _put_batch(batch: list[tuple[TargetKey, Details]], unit: Unit) -> list[tuple[Target | None, Target]]:
    """Each target before and after."""
    known = targets.find_many(unit.tx, [key for key, _ in batch])
    latest: dict[int, Target] = {}  # one target may come twice, also under an alias
    changes = []
    for key, details in batch:
        old = known.get(key)
        old = old and latest.get(old.id, old)
        new = known[key] = _put(unit, key, old, details)
        latest[new.id] = new
        changes.append((old, new))
    return changes


def put_target(unit: Unit, key: TargetKey, details: Details) -> Target:
    return _put(unit, key, targets.find(unit.tx, key), details)


def fill_title(unit: Unit, comment: Comment) -> None:
    """A visitor's word for the page's title is taken only with their approved comment."""
    if comment.page_title and comment.is_approved:
        target = targets.get(unit.tx, comment.target_id)
        if not target.title:
            put_target(unit, target.key, {"title": comment.page_title})


def _put(unit: Unit, key: TargetKey, old: Target | None, details: Details) -> Target:
    if old is None:
        new = targets.create(unit.tx, key, unit.now, details)
    elif (new := old._replace(**details)) == old:
        return old
    else:
        if (old.closed and not new.closed) or (new.is_published and old.status == "draft"):
            new = new._replace(opened_at=unit.now)
        targets.describe(unit.tx, new)
    unit.touch(new.id)
    return new
