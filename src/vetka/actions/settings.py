"""Changing run-time settings."""

from collections.abc import Mapping, Sequence
from functools import partial

from vetka.actions.batches import BATCH_SIZE, perform_in_turn
from vetka.actions.unit import Unit, perform
from vetka.domain.actors import Actor, Permission
from vetka.domain.events import thread_changed
from vetka.domain.fields import refusing_invalid
from vetka.domain.settings import ALL_TYPES, Settings, SettingsBook, invalid_keys, readers_can_tell
from vetka.domain.targets import POST, check_type
from vetka.site import Site
from vetka.store import outbox, targets
from vetka.store import site as stored
from vetka.store.outbox import Job

CHANNEL = "settings"
"""The jobs that go on announcing a change, where it reaches more threads than one write should."""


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

    def store(unit: Unit) -> Settings:
        old = _book(unit)
        stored.save_settings(unit.tx, commentable_type, changes)
        for key, value in changes.items():
            shown = {} if key == "owner_email" else {"value": value}
            unit.audit(actor, "setting.changed", key, commentable_type=commentable_type or None, **shown)
        new = _book(unit)
        types = {ALL_TYPES, POST, commentable_type, *new.stored}
        shows_in = {name: readers_can_tell(old.of(name), new.of(name)) for name in types}
        if any(shows_in.values()):
            _announce(unit, commentable_type and f"{commentable_type}:", shows_in)
        return new.of(commentable_type)

    return perform(site, store)


def _book(unit: Unit) -> SettingsBook:
    """Not the site's own book, which must never hold a change that may yet be rolled back."""
    by_type = stored.stored_settings(unit.tx)
    for values in by_type.values():
        for key in invalid_keys(values):  # or a damaged value would block its own removal
            del values[key]
    return SettingsBook(0, by_type)


def announce_rest(site: Site, jobs: Sequence[Job]) -> None:
    """The worker's part. Each batch takes its job away as it stores its events and the next job."""

    def store(job: Job, unit: Unit) -> None:
        if outbox.remove(unit.tx, [job]):
            _announce(unit, **job.payload)

    for job in jobs:
        perform_in_turn(site, partial(store, job))


def _announce(unit: Unit, prefix: str, shows_in: Mapping[str, bool], after: str | None = None) -> None:
    """Tell hosts of a batch of the threads that now look different, and leave a job for the rest."""
    batch = targets.page(unit.tx, prefix, after, BATCH_SIZE)
    for target in batch:
        if target.is_published and shows_in.get(target.commentable_type, shows_in[ALL_TYPES]):
            unit.emit(thread_changed(target.key))
    if len(batch) == BATCH_SIZE:
        rest = {"prefix": prefix, "shows_in": shows_in, "after": str(batch[-1].key)}
        outbox.enqueue(unit.tx, CHANNEL, "SettingsChanged", rest, unit.now)
