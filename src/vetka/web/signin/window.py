"""The sign-in window. It is on our origin, so the host's page never sees a password or a code.

It ends by posting the token to the page that opened it. The browser delivers that only to the origin
that we name, and we name only an allowed one. No cookie of ours is needed inside the host's page.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from urllib.parse import urlencode

from fastapi import APIRouter, Request
from itsdangerous import URLSafeTimedSerializer
from starlette.responses import HTMLResponse, Response

from vetka.auth.providers import provider_names
from vetka.config import origin_of
from vetka.domain.errors import N_, Code, Refusal
from vetka.i18n import translations
from vetka.site import Site
from vetka.web.call import Call, call_of, form_fields
from vetka.web.lanes import Lane
from vetka.web.origins import require_own_origin
from vetka.web.problems import as_refusal, refusal_headers, refusal_locale
from vetka.web.signin.rendering import render

router = APIRouter(include_in_schema=False)

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'self'; script-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}
_UNKNOWN_SITE = N_("This site is not allowed to use these comments. Sign in from a page that shows them.")


class _Lanes(dict[str, Lane]):
    """Threads for each way. On the shared ones, a server that hangs would hold up every check of a token."""

    def __init__(self, site: Site) -> None:
        super().__init__({way: Lane(way, threads=4, queue=32) for way in site.config.sign_in_methods})


@dataclass
class Window:
    request: Request
    call: Call
    template: str
    """The page to show, also after a refusal."""
    origin: str = ""
    """Where the token may go. Empty until it has been checked."""
    locale: str = "en"
    typed: dict[str, str] = field(default_factory=dict)

    def open_for(self, origin: str) -> None:
        # Our own origin shows the block too: the demo does, and a host that has mounted us. With no public
        # URL it is whatever the browser calls us, such as `localhost` for a server bound to 127.0.0.1.
        is_ours = not self.call.site.config.public_url and origin == origin_of(str(self.request.base_url))
        if not (is_ours or self.is_configured(origin)):
            raise Refusal(Code.FORBIDDEN, _UNKNOWN_SITE)
        self.origin = origin

    def is_configured(self, origin: str) -> bool:
        """Whether the owner has named this origin. Any other comes from `Host`, which the visitor chooses."""
        config = self.call.site.config
        return origin in config.allowed_origins or bool(
            config.base_url and origin == origin_of(config.base_url)
        )

    async def wait_on[**P, T](
        self, method: str, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work`, which talks to the mail server or the provider behind `method`."""
        return await self.call.site.part(_Lanes)[method].run(work, *args, **kwargs)

    def require_method(self, method: str) -> None:
        if method not in self._methods:
            raise Refusal(Code.NOT_FOUND)

    @property
    def _methods(self) -> dict[str, str]:
        config = self.call.site.config
        return provider_names(config) | ({"mail": ""} if config.mail_sign_in else {})

    def signer(self, purpose: str) -> URLSafeTimedSerializer:
        return URLSafeTimedSerializer(self.call.site.secret, purpose)

    def show(self, template: str = "", refusal: Refusal | None = None, **values: object) -> Response:
        html = render(
            (template or self.template) if self.origin else "window.html",
            self.locale,
            root=self.call.root,
            origin=self.origin,
            query=urlencode({"origin": self.origin, "lang": self.locale}),
            methods=self._methods,
            typed=self.typed,
            error=refusal.detail(translations(self.locale).gettext) if refusal else "",
            **values,
        )
        if refusal:
            return HTMLResponse(html, refusal.status, _HEADERS | refusal_headers(refusal))
        return HTMLResponse(html, headers=_HEADERS)

    def hand_over(self, token: str, kind: str = "reader") -> Response:
        return self.show("done.html", token=token, kind=kind)


Step = Callable[[Window], Awaitable[Response]]


def step(
    on: APIRouter, method: str, path: str, template: str, *, opens: bool = True
) -> Callable[[Step], Step]:
    """A page of the window. Without `opens`, the handler finds the origin itself and calls `open_for`."""

    def register(handler: Step) -> Step:
        async def endpoint(request: Request) -> Response:
            call = call_of(request)
            window = Window(request, call, template)
            try:
                window.locale = await call.locale()
                if opens:
                    window.open_for(call.query.get("origin", ""))
                if method == "POST":
                    require_own_origin(call)
                    window.typed = await form_fields(request)
                return await handler(window)
            except Exception as error:
                refusal = as_refusal(error)
                await refusal_locale(call, refusal)  # counts it
                return window.show(refusal=refusal)

        on.add_api_route(f"/sign-in{path}", endpoint, methods=[method], name=f"sign_in_{handler.__name__}")
        return handler

    return register


@step(router, "GET", "", "choose.html")
async def choose(window: Window) -> Response:
    return window.show()
