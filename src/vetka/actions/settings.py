"""Changing run-time settings."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from vetka.actions.batches import BATCH_SIZE, perform_in_turn
from vetka.actions.unit import Unit, perform
from vetka.domain.actors import Actor, Permission
from vetka.domain.events import thread_changed
from vetka.domain.fields import refusing_invalid
from vetka.domain.settings import ALL_TYPES, Settings, SettingsBook, readers_can_tell
from vetka.domain.targets import POST, check_type
from vetka.site import Site
from vetka.store import site as stored
from vetka.store import targets


def change_settings(
    site: Site, actor: Actor, values: Mapping[str, object], commentable_type: str = ALL_TYPES
) -> Settings:
    """Set the given keys, site-wide or for one type. None puts a key back to what it would inherit."""
    actor.require(Permission.MANAGE)
    if commentable_type:
        check_type(commentable_type)
    with refusing_invalid():
        known = Settings.model_fields
        checked = Settings.model_validate(
            {k: v for k, v in values.items() if v is not None or k not in known}
        )
    changes = {key: None if value is None else getattr(checked, key) for key, value in values.items()}

    def store(unit: Unit) -> tuple[_Change, str | None]:
        old = _book(unit)
        stored.save_settings(unit.tx, commentable_type, changes)
        for key, value in changes.items():
            shown = {} if key == "owner_email" else {"value": value}
            unit.audit(actor, "setting.changed", key, commentable_type=commentable_type or None, **shown)
        change = _Change(commentable_type, old, _book(unit))
        return change, change.announce(unit, after=None) if change.is_public else None

    change, last = perform(site, store)
    while last:
        last = perform_in_turn(site, partial(change.announce, after=last))
    return change.new.of(commentable_type)


def _book(unit: Unit) -> SettingsBook:
    """Not the site's own book, which must never hold a change that may yet be rolled back."""
    return SettingsBook(0, stored.stored_settings(unit.tx))


class _Change(NamedTuple):
    commentable_type: str
    old: SettingsBook
    new: SettingsBook

    @property
    def is_public(self) -> bool:
        return any(map(self._shows_in, {POST, self.commentable_type, *self.new.stored}))

    def announce(self, unit: Unit, after: str | None) -> str | None:
        """Tell hosts of a batch of the threads that now look different. Gives where to go on from."""
        prefix = self.commentable_type and f"{self.commentable_type}:"
        batch = targets.page(unit.tx, prefix, after, BATCH_SIZE)
        for target in batch:
            if target.is_published and self._shows_in(target.commentable_type):
                unit.emit(thread_changed(target.key))
        return str(batch[-1].key) if len(batch) == BATCH_SIZE else None

    def _shows_in(self, commentable_type: str) -> bool:
        return readers_can_tell(self.old.of(commentable_type), self.new.of(commentable_type))
