"""What every console route shares: sign-in, permission, the origin check, and refusals as sentences."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response

from vetka.auth import accounts, bearer
from vetka.domain.actors import Actor, Permission
from vetka.domain.errors import Code, Refusal
from vetka.web.call import Call
from vetka.web.console.page import SESSION_COOKIE, Page
from vetka.web.identity import identify
from vetka.web.lanes import Lane
from vetka.web.origins import require_known_origin, require_own_origin
from vetka.web.problems import as_refusal, refusal_locale

Handler = Callable[[Page], Response]
"""It runs in a thread, so it calls actions and reads directly."""

_LaneName = Literal["reads", "writes", "public_writes", "outside"]


class Routes:
    def __init__(self) -> None:
        self.router = APIRouter(prefix="/admin")

    def page(self, path: str, needs: Permission | None) -> Callable[[Handler], Handler]:
        """With `needs` None, it is open to anyone."""
        return self._add("GET", path, needs, None, lane="reads", from_host=False)

    def action(
        self,
        path: str,
        needs: Permission | None,
        retry: Handler | None = None,
        *,
        lane: _LaneName = "writes",
        from_host: bool = False,
    ) -> Callable[[Handler], Handler]:
        """A form post. If it is refused, `retry` shows the form as typed; with none, the browser goes back.

        `Lanes` says which `lane` suits what may wait on others. `from_host` admits the host's own pages.
        """
        return self._add("POST", path, needs, retry, lane=lane, from_host=from_host)

    def _add(
        self,
        method: str,
        path: str,
        needs: Permission | None,
        retry: Handler | None,
        *,
        lane: _LaneName,
        from_host: bool,
    ) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            async def endpoint(request: Request) -> Response:
                page = Page(request)
                threads: Lane = getattr(page.call.lanes, lane)
                try:
                    await _admit(page, needs, from_host=from_host)
                    if method == "GET":
                        return await threads.run(handler, page)
                    return await threads.run(_act, page, handler, retry)
                except Exception as error:
                    return await _refused(page, as_refusal(error))

            self.router.add_api_route(path, endpoint, methods=[method], name=f"console_{handler.__name__}")
            return handler

        return register


async def _admit(page: Page, needs: Permission | None, *, from_host: bool) -> None:
    call = page.call
    page.actor = await identify(page.request)
    if secret := page.request.cookies.get(SESSION_COOKIE):
        known = await _resume(call, secret) or page.actor
        page.actor = replace(page.actor, user=known.user, role=known.role)
    await page.load()
    if needs:
        if page.actor.role is None:  # a host's ordinary reader may have a console account as well
            raise Refusal(Code.UNAUTHENTICATED)
        page.actor.require(needs)
    if from_host:
        require_known_origin(call)
    elif not call.only_reads:
        # Stricter than the public forms: a site that may embed comments may not moderate them.
        require_own_origin(call)


async def _resume(call: Call, secret: str) -> Actor | None:
    """Among the reads, where a flood of sign-ins cannot hold up those who are already in."""
    try:
        found = await call.read(accounts.resume, call.site, secret)
        if isinstance(found, Actor):
            return found
        return await call.lanes.outside.run(bearer.authenticate, call.site, found)
    except Refusal as refusal:
        if refusal.code is Code.UNAUTHENTICATED:
            return None
        raise


def _act(page: Page, handler: Handler, retry: Handler | None) -> Response:
    try:
        return handler(page)
    except Refusal as refusal:
        if refusal.code is Code.FORBIDDEN or (refusal.status >= 500 and not retry):
            raise
        if retry is None:
            return page.redirect(page.back, page.explain(refusal), warning=True)
        page.refusal = refusal
        return retry(page)


async def _refused(page: Page, refusal: Refusal) -> Response:
    if refusal.code is Code.UNAUTHENTICATED and page.call.only_reads and page.path != "/sign-in":
        return RedirectResponse(page.url("/sign-in", back=page.here, lang=page["lang"]), 303)
    fallback = await refusal_locale(page.call, refusal)
    page.locale, page.refusal = page.locale or fallback, refusal
    return page.render("error.html")
