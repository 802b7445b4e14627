"""Changing run-time settings."""

from collections.abc import Mapping

from pydantic import ValidationError

from vetka.actions.unit import Unit, perform
from vetka.domain.actors import Actor, Permission
from vetka.domain.fields import refusal_for
from vetka.domain.settings import ALL_TYPES, Settings
from vetka.domain.targets import check_type
from vetka.site import Site
from vetka.store import site as stored


def change_settings(
    site: Site, actor: Actor, values: Mapping[str, object], commentable_type: str = ALL_TYPES
) -> Settings:
    """Set the given keys, site-wide or for one type. None puts a key back to what it would inherit."""
    actor.require(Permission.MANAGE)
    if commentable_type:
        check_type(commentable_type)
    try:
        known = Settings.model_fields
        checked = Settings.model_validate(
            {k: v for k, v in values.items() if v is not None or k not in known}
        )
    except ValidationError as error:
        raise refusal_for(error) from None
    changes = {key: None if value is None else getattr(checked, key) for key, value in values.items()}

    def store(unit: Unit) -> None:
        stored.save_settings(unit.tx, commentable_type, changes)
        for key, value in changes.items():
            shown = {} if key == "owner_email" else {"value": value}
            unit.audit(actor, "setting.changed", key, commentable_type=commentable_type or None, **shown)

    perform(site, store)
    return site.settings(commentable_type)
