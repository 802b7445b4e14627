"""One request to the console: what was sent, who sent it, and the ways to answer."""

import re
from functools import cache, cached_property
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from itsdangerous import BadData, URLSafeSerializer
from jinja2 import Environment
from pydantic import TypeAdapter
from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from vetka.domain import links
from vetka.domain.actors import Actor, Permission
from vetka.domain.errors import N_, Code, Refusal
from vetka.domain.fields import refusing_invalid
from vetka.i18n import known_locale, translations
from vetka.i18n.templates import new_environment
from vetka.web.assets import StaticFiles
from vetka.web.call import call_of
from vetka.web.console import wording
from vetka.web.origins import Proxies, is_own_origin

STATIC = StaticFiles("vetka.web.console", "base.css", "pages.css", "console.js", "icon.svg")
PAGE_SIZE = 50
SESSION_COOKIE = "vetka_console"
_LANGUAGE_COOKIE = "vetka_console_language"
_MESSAGE_COOKIE = "vetka_console_message"

_MAX_FIELDS = 1000
_PLACE = re.compile(r"(/[a-z0-9-]+)*(\?[!-~]{0,4000})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "same-origin",  # `no-referrer` would blank our own forms' Origin
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex",
}


@cache
def _environment(locale: str) -> Environment:
    environment = new_environment("vetka.web.console", locale)
    environment.globals.update(asset=STATIC.get, wording=wording, links=links, Permission=Permission)
    environment.filters.update(wording.filters(locale))
    return environment


class Page:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.call = call_of(request)
        self.site = self.call.site
        self.actor = Actor()
        self.fields: ImmutableMultiDict[str, str] = ImmutableMultiDict()
        """The query and the form together."""
        self.refusal: Refusal | None = None
        """Set when a page is shown again because its form was refused."""
        self._asked_locale = known_locale(self.call.query.get("lang"))
        self.locale = self._asked_locale or known_locale(request.cookies.get(_LANGUAGE_COOKIE)) or ""

    async def load(self) -> None:
        sent = b"&".join((self.request.scope["query_string"], await self.request.body()))
        try:
            pairs = parse_qsl(sent.decode(), keep_blank_values=True, max_num_fields=_MAX_FIELDS)
        except ValueError:
            raise Refusal(Code.VALIDATION_ERROR) from None
        self.fields = ImmutableMultiDict([(name, value.replace("\0", "")) for name, value in pairs])
        self.locale = self.locale or await self.call.locale()

    def __getitem__(self, name: str) -> str:
        """A field, or the empty text."""
        return self.fields.get(name, "")

    def parse[T](self, shape: TypeAdapter[T]) -> T:
        """The fields that are filled in, checked as `shape`."""
        with refusing_invalid():
            return shape.validate_python({k: v.strip() for k, v in self.fields.items() if v.strip()})

    def say(self, message: str, **values: object) -> str:
        return translations(self.locale).gettext(message) % values

    def explain(self, refusal: Refusal) -> str:
        return refusal.detail(translations(self.locale).gettext)

    def error(self, field: str) -> str | None:
        errors = self.refusal.field_errors(translations(self.locale).gettext) if self.refusal else {}
        return errors[field][0] if field in errors else None

    def url(self, place: str = "", **query: object) -> str:
        """`place` is a path within the console."""
        given = urlencode({name: value for name, value in query.items() if value})
        return f"{self.call.root}/admin{place}{given and '?'}{given}"

    @property
    def path(self) -> str:
        return self.call.path.removeprefix("/admin").rstrip("/")

    @cached_property
    def here(self) -> str:
        """The place to come back to after a form on this page."""
        if not self.call.only_reads:
            return self.back
        query = urlencode({name: value for name, value in self.call.query.items() if name != "lang"})
        return f"{quote(self.path)}{query and '?'}{query}"

    @property
    def back(self) -> str:
        """The place that a form names. Whatever it says, it lies within the console."""
        return self["back"] if _PLACE.fullmatch(self["back"]) else ""

    def render(self, template: str, **values: Any) -> Response:
        message = self._message()
        values |= {"page": self, "message": message, "proxy_ignored": self.site.part(Proxies).saw_untrusted}
        html = _environment(self.locale).get_template(template).render(values)
        response = HTMLResponse(html, self.refusal.status if self.refusal else 200, _HEADERS)
        if self.refusal and self.refusal.retry_after:
            response.headers["Retry-After"] = str(self.refusal.retry_after)
        if message:
            self.set_cookie(response, _MESSAGE_COOKIE, "", 0)
        if self._asked_locale:
            self.set_cookie(response, _LANGUAGE_COOKIE, self._asked_locale, 365 * 24 * 3600)
        return response

    def confirm(self, title: str, text: str, button: str = N_("Confirm")) -> Response:
        """Ask first. The answer posts the same form again, with `confirmed` set."""
        return self.render("confirm.html", title=title, text=text, button=button)

    def redirect(self, place: str, text: str = "", **more: object) -> Response:
        """`text` shows once, on the next page. `more` can give `undo`, `focus` and `warning`."""
        response = RedirectResponse(self.url(place), 303)
        if text:
            self.set_cookie(response, _MESSAGE_COOKIE, self._signer.dumps({"text": text, **more}), 60)
        return response

    def set_cookie(self, response: Response, name: str, value: str, seconds: int) -> None:
        # Behind a proxy that ends TLS, only the public URL or our own form's Origin tells of it.
        own_origin = self.call.header("origin") if is_own_origin(self.call) else None
        signs = self.request.scope["scheme"], self.site.config.base_url, own_origin or ""
        secure = any(sign.startswith("https") for sign in signs)
        response.set_cookie(
            name, value, seconds, path=self.url(), secure=secure, httponly=True, samesite="lax"
        )

    @property
    def _signer(self) -> URLSafeSerializer:
        return URLSafeSerializer(self.site.secret, "console message")

    def _message(self) -> dict[str, Any]:
        try:
            return dict(self._signer.loads(self.request.cookies.get(_MESSAGE_COOKIE, "")))
        except BadData:
            return {}
