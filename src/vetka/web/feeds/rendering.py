"""Entries as Atom, as JSON and as HTML."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple
from uuid import UUID

from jinja2 import Environment

from vetka.domain.links import comment_link
from vetka.domain.markup import render_markdown
from vetka.domain.settings import Settings
from vetka.i18n.dates import date_filters
from vetka.i18n.templates import new_environment
from vetka.reading.latest import Entry
from vetka.web.answers import View
from vetka.web.nodes_json import Format, node_json

# Texts are stored without these, but a link's `%01` is shown decoded, and one would spoil the whole feed.
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Item(NamedTuple):
    """An entry as the templates see it."""

    id: str
    answers: str | None
    author: str
    is_guest: bool
    is_staff: bool
    created_at: int
    html: str
    """Safe HTML, as a plain string so that Atom escapes it once more."""
    title: str | None
    link: str


def feed_id(view: View, name: str) -> str:
    """The same after the site moves to another address, so that feed readers see no new feed."""
    return UUID(view.site.digest("feed", name), version=4).urn


def entry_json(
    view: View, entry: Entry, translate: Callable[[str], str], body_format: Format
) -> dict[str, object]:
    node = node_json(entry.node, translate, body_format)
    target = entry.target
    return {
        **{name: value for name, value in node.items() if "replies" not in name},
        "commentable_type": target.commentable_type,
        "commentable_id": target.commentable_id,
        "title": target.title,
        "url": comment_link(view.base_url, entry.target, entry.node.id),
    }


def render(template: str, view: View, settings: Settings, entries: list[Entry], **values: object) -> bytes:
    translate = view.translator(settings)
    items = [_item(view, entry, translate) for entry in entries]
    page = _environment(view.locale(settings)).get_template(template)
    return _NOT_IN_XML.sub("\ufffd", page.render(values, items=items, base=view.base_url)).encode()


def _item(view: View, entry: Entry, translate: Callable[[str], str]) -> Item:
    node = entry.node
    return Item(
        id=node.id,
        answers=node.answered_id,
        author=node.display_name(translate),
        is_guest=node.is_guest and node.name is not None,
        is_staff=node.is_staff,
        created_at=node.created_at,
        html=render_markdown(node.body or ""),
        title=entry.target.title,
        link=comment_link(view.base_url, entry.target, entry.node.id),
    )


@cache
def _environment(locale: str) -> Environment:
    environment = new_environment("vetka.web.feeds", locale)
    environment.filters.update(date_filters(locale))
    return environment
