"""What a Python host can plug in."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from vetka.domain.actors import Actor, User
from vetka.domain.events import Event
from vetka.domain.notices import NotificationChannel
from vetka.domain.spam import SpamFilter
from vetka.domain.targets import TargetInfo

if TYPE_CHECKING:
    from starlette.requests import Request

TargetResolver = Callable[[str], TargetInfo | None]
"""Given a target's id, what the host knows of it now, or None if there is no such thing."""

CurrentUser = Callable[["Request"], User | Actor | Awaitable[User | Actor | None] | None]
"""Who is signed in to the host. Return an `Actor` to give them a staff role."""

Subscriber = Callable[[Event], object]
"""Hears of each event after its commit, at least once. It may be `async`. If it raises, it is retried."""


@dataclass(frozen=True)
class Hooks:
    resolvers: Mapping[str, TargetResolver] = field(default_factory=dict)
    """By `commentable_type`. Asked on every request, before the cache."""
    current_user: CurrentUser | None = None
    spam_filter: SpamFilter | None = None
    subscribers: Sequence[Subscriber] = ()
    notification_channels: Sequence[NotificationChannel] = ()
