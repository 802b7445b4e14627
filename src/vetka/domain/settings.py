"""Run-time settings: their defaults, their limits, and how overrides by type stack up."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from vetka.domain.fields import Email, Link
from vetka.domain.paths import MAX_DEPTH
from vetka.domain.targets import POST

ALL_TYPES = ""

Locale = Literal["en", "ru"]
_Rate = Annotated[int, Field(ge=1, le=1_000_000_000)]
_Days = Annotated[int, Field(ge=0, le=36_500)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    enabled: bool = True
    public_submission_enabled: bool = True
    premoderation_enabled: bool = True
    guest_allowed: bool = True
    max_depth: Annotated[int, Field(ge=0, le=MAX_DEPTH)] = 3
    rate_limit_per_minute: _Rate = 3
    report_rate_limit_per_minute: _Rate = 5
    max_body_length: Annotated[int, Field(ge=1, le=100_000)] = 2000
    rejected_retention_days: _Days = 90
    spam_filter_enabled: bool = True
    spam_max_links: Annotated[int, Field(ge=0, le=1000)] = 2
    trust_after_approved: Annotated[int, Field(ge=0, le=10_000)] = 0
    auto_close_days: _Days = 0
    votes_enabled: bool = True
    vote_rate_limit_per_minute: _Rate = 30
    live_updates_enabled: bool = True
    owner_email: Email | None = None
    privacy_policy_url: Link | None = None
    shared_cache_seconds: Annotated[int, Field(ge=0, le=31_536_000)] = 0
    site_feed_enabled: bool = False
    default_locale: Locale = "en"


_SHOWN_TO_READERS = (
    *("enabled", "public_submission_enabled", "guest_allowed", "max_depth", "max_body_length"),
    *("auto_close_days", "votes_enabled", "live_updates_enabled", "privacy_policy_url"),
    *("site_feed_enabled", "default_locale"),
)


def readers_can_tell(old: Settings, new: Settings) -> bool:
    """Whether a public page may look different under the new settings."""
    return any(getattr(old, key) != getattr(new, key) for key in _SHOWN_TO_READERS)


def invalid_keys(values: Mapping[str, object]) -> list[str]:
    try:
        Settings.model_validate(values)
    except ValidationError as error:
        return [str(fault["loc"][0]) for fault in error.errors()]
    return []


_TYPE_DEFAULTS: dict[str, dict[str, object]] = {POST: {"max_depth": 6}}


class SettingsBook:
    """The settings of every type at one version. Later wins: defaults, site-wide values, the type's."""

    def __init__(self, version: int, stored: Mapping[str, Mapping[str, object]]) -> None:
        self.version = version
        self.stored = stored
        site_wide = stored.get(ALL_TYPES, {})
        self._by_type = {
            name: Settings.model_validate(
                {**_TYPE_DEFAULTS.get(name, {}), **site_wide, **stored.get(name, {})}
            )
            for name in {ALL_TYPES, *_TYPE_DEFAULTS, *stored}
        }

    def of(self, commentable_type: str = ALL_TYPES) -> Settings:
        return self._by_type.get(commentable_type) or self._by_type[ALL_TYPES]
