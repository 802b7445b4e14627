"""Who is behind a request. Handlers take `CurrentActor`, or `needs(permission)` on a staff route."""

import inspect
from dataclasses import replace
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from vetka.auth import bearer
from vetka.auth.api_tokens import BAD_TOKEN
from vetka.auth.guests import guest_id_of, network_hash
from vetka.domain import clock
from vetka.domain.actors import Actor, Permission, User
from vetka.domain.errors import Code, Refusal
from vetka.web.call import Call, call_of
from vetka.web.origins import client_address, require_known_origin


async def identify(request: Request) -> Actor:
    """By bearer token, else by the host's own sign-in, else as a guest."""
    call = call_of(request)
    site = call.site
    known = await _by_token(call) or await _by_host(call, request) or Actor()
    address = client_address(call)
    author_token = call.header("x-author-token")
    return Actor(
        known.user,
        known.role,
        network=network_hash(site, address),
        guest_id=guest_id_of(site, author_token) if author_token else None,
        address=address,
        user_agent=call.header("user-agent"),
        confined=known.confined,
    )


async def _by_token(call: Call) -> Actor | None:
    authorization = call.header("authorization")
    if authorization is None:
        return None
    scheme, _, token = authorization.partition(" ")
    if scheme.lower() == "basic":  # a browser's, for a password-protected proxy in front of us
        return None
    if scheme.lower() != "bearer":
        raise Refusal(Code.UNAUTHENTICATED, BAD_TOKEN)
    token = token.strip()
    if bearer.may_block(call.site, token):
        return await call.lanes.outside.run(bearer.authenticate, call.site, token)
    return bearer.authenticate(call.site, token)


async def _by_host(call: Call, request: Request) -> Actor | None:
    hook = call.site.hooks.current_user
    if hook is None:
        return None
    answer = (
        hook(request) if inspect.iscoroutinefunction(hook) else await call.lanes.outside.run(hook, request)
    )
    found = await answer if inspect.isawaitable(answer) else answer
    if found is None:
        return None
    if not call.only_reads:
        require_known_origin(call)  # the host's sign-in is a cookie, which any site's form would carry
    actor = Actor(found) if isinstance(found, User) else found
    if actor.user and actor.user.issued_at is None:  # the host's word is as of now
        return replace(actor, user=replace(actor.user, issued_at=clock.now()))
    return actor


class _Credentials(HTTPBearer):
    """A dependency that OpenAPI also lists as the route's security scheme."""

    def __init__(self, permission: Permission | None = None, *, guests: bool = False) -> None:
        super().__init__(scheme_name="bearer", description="An API token, or a JWT signed by the host site.")
        self._permission = permission
        self._guests = guests

    async def __call__(self, request: Request) -> Any:  # type: ignore[override]
        actor = await identify(request)
        if actor.user is None and not self._guests:
            raise Refusal(Code.UNAUTHENTICATED)
        if self._permission:
            actor.require(self._permission)
        return actor


def needs(permission: Permission) -> Any:
    """Actions check permission themselves. This does it first, so that 401 and 403 come before 422."""
    return Depends(_Credentials(permission))


CurrentActor = Annotated[Actor, Depends(_Credentials(guests=True))]
CurrentUser = Annotated[Actor, Depends(_Credentials())]
Viewer = Annotated[Actor, needs(Permission.VIEW)]
Moderator = Annotated[Actor, needs(Permission.MODERATE)]
Manager = Annotated[Actor, needs(Permission.MANAGE)]
Syncer = Annotated[Actor, needs(Permission.SYNC)]
