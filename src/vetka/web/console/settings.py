"""The settings form, for the whole site or for one type."""

from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlencode

from starlette.responses import Response

from vetka.actions.settings import change_settings
from vetka.domain.actors import Permission
from vetka.domain.errors import N_
from vetka.domain.settings import Settings, SettingsBook
from vetka.domain.targets import POST, URL, check_type
from vetka.reading.admin import read_settings
from vetka.web.console.page import Page
from vetka.web.console.routing import Routes
from vetka.web.console.setting_labels import GROUPS

routes = Routes()

_SWITCHES = {
    ("public_submission_enabled", False): N_("Stop accepting new comments?"),
    ("public_submission_enabled", True): N_("Accept new comments again?"),
    ("enabled", False): N_("Hide all comments from readers?"),
}
_DEFAULTS = Settings()


class Input(NamedTuple):
    key: str
    kind: str
    value: str
    """Empty where a type inherits it."""
    inherited: str


@routes.page("/settings", Permission.VIEW)
def settings_form(page: Page) -> Response:
    kind = page["type"].strip() and check_type(page["type"].strip())
    book = read_settings(page.site, page.actor)
    own, inherited = (book.stored.get(kind, {}) if kind else dict(book.of())), _inherited(book, kind)
    inputs = {
        key: Input(key, type(default).__name__, _as_text(own.get(key)), _as_text(getattr(inherited, key)))
        for key, default in _DEFAULTS
    }
    types = sorted({URL, POST, kind, *(name for name, values in book.stored.items() if values)} - {""})
    return page.render("settings.html", kind=kind, types=types, groups=GROUPS, inputs=inputs)


@routes.action("/settings", Permission.MANAGE, retry=settings_form)
def save_settings(page: Page) -> Response:
    """Only what differs from the form as it was shown, so a colleague's change since then survives."""
    kind = page["type"]
    changes = {
        key: _from_text(page[key].strip(), default)
        for key, default in _DEFAULTS
        if f"was.{key}" in page.fields and page[key].strip() != page[f"was.{key}"]
    }
    if not page["confirmed"] and (question := _switch_question(page, kind, changes)):
        text = N_("It takes effect at once. No comment is deleted, and moderation goes on.")
        return page.confirm(page.say(question), page.say(text))
    if changes:
        change_settings(page.site, page.actor, changes, kind)
    place = f"/settings?{urlencode({'type': kind})}" if kind else "/settings"
    return page.redirect(place, page.say(N_("Saved.") if changes else N_("Nothing was changed.")))


def _switch_question(page: Page, kind: str, changes: dict[str, object]) -> str | None:
    inherited = _inherited(read_settings(page.site, page.actor), kind)
    for (key, state), question in _SWITCHES.items():
        if key in changes and state == (getattr(inherited, key) if changes[key] is None else changes[key]):
            return question
    return None


def _inherited(book: SettingsBook, kind: str) -> Settings:
    return SettingsBook(0, {**book.stored, kind: {}}).of(kind)


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "" if value is None else str(value)


def _from_text(text: str, default: object) -> object:
    """What cannot be read stays text, for the action to refuse in its own words."""
    if isinstance(default, bool):
        return {"on": True, "off": False}.get(text, text or None)
    if isinstance(default, int):
        with suppress(ValueError):
            return int(text)
    return text or None
