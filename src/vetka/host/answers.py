"""What a host's hooks answer comes from its own tables, so it is cleaned as the API's input is.

A flaw in a detail, such as a blank address or an overlong title, must not take a thread or a user down.
"""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, get_args
from urllib.parse import urljoin

from pydantic import TypeAdapter
from starlette.requests import Request

from vetka.domain.actors import Actor, User
from vetka.domain.errors import SetupError
from vetka.domain.fields import Email, Link
from vetka.domain.targets import MAX_TITLE_LENGTH, TargetInfo, TargetStatus
from vetka.domain.text import clean_name
from vetka.hooks import CurrentUser, Hooks, TargetResolver
from vetka.telemetry import log

_MAX_NAME_LENGTH = 255
_FORMS: dict[str, TypeAdapter[str]] = {"url": TypeAdapter(Link), "email": TypeAdapter(Email)}

_Person = User | Actor | None


def cleaning(hooks: Hooks, base_url: str) -> Hooks:
    for name, resolver in hooks.resolvers.items():
        if inspect.iscoroutinefunction(resolver):
            raise SetupError(f"The resolver of {name} is async. It runs in a thread: make it a plain def.")
    resolvers = {name: partial(_resolve, resolver, base_url) for name, resolver in hooks.resolvers.items()}
    return replace(
        hooks, resolvers=resolvers, current_user=hooks.current_user and _asking(hooks.current_user)
    )


def clean_user(user: User) -> User:
    email = _valid("email", user.email)
    return replace(
        user,
        subject=str(user.subject),
        name=_line(user.name, _MAX_NAME_LENGTH),
        email=email,
        email_verified=bool(email and user.email_verified),
    )


def _resolve(resolver: TargetResolver, base_url: str, target_id: str) -> TargetInfo | None:
    info = resolver(target_id)
    if info is None:
        return None
    return TargetInfo(
        info.status if info.status in get_args(TargetStatus) else _unknown_status(),
        title=_line(info.title, MAX_TITLE_LENGTH) if info.title else None,
        url=_valid("url", info.url and urljoin(base_url, str(info.url))),
        owner_email=_valid("email", info.owner_email),
        closed=bool(info.closed),
    )


def _unknown_status() -> TargetStatus:
    _warn_once(f"A resolver gave a status outside {get_args(TargetStatus)}, so its thread is hidden.")
    return "unpublished"


def _asking(hook: CurrentUser) -> Callable[[Request], Any]:
    """The wrapper is async only if the hook is, since that decides whether it gets a thread."""

    async def awaited(answer: Awaitable[_Person]) -> _Person:
        return _person(await answer)

    def in_thread(request: Request) -> Any:
        answer = hook(request)
        return awaited(answer) if inspect.isawaitable(answer) else _person(answer)

    async def on_loop(request: Request) -> Any:
        return await in_thread(request)

    return on_loop if inspect.iscoroutinefunction(hook) else in_thread


def _person(found: _Person) -> _Person:
    if isinstance(found, Actor):
        return replace(found, user=found.user and clean_user(found.user))
    return found and clean_user(found)


def _line(text: object, length: int) -> str:
    return clean_name(str(text)[:length])


def _valid(form: str, text: str | None) -> str | None:
    try:
        return _FORMS[form].validate_python(text) if text else None
    except ValueError:
        _warn_once(f"A malformed {form} from the host was ignored. A url may be a path if public_url is set.")
        return None


@lru_cache
def _warn_once(hint: str) -> None:
    log.warning("hook_answer_mended", hint=hint)
