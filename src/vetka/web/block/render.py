"""Props in, HTML out."""

import re
import zlib
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import cast

from jinja2 import Environment
from markupsafe import Markup

from vetka.domain.markup import render_markdown
from vetka.domain.nodes import display_name
from vetka.i18n import translations
from vetka.i18n.dates import date_filters
from vetka.i18n.templates import new_environment
from vetka.web.block.props import Card, Look, Props

_HUES = 6
_WORD_START = re.compile(r"(?<![\w'’])[^\W_]")
_MEMO_CARDS = 1024
_MEMO_TEXT_LENGTH = 2000


def render(template: str, locale: str, **values: object) -> str:
    return _environment(locale).get_template(template).render(values)


def render_props(template: str, props: Props) -> str:
    return render(template, props.locale, props=props, base=props.base)


def macro(template: str, name: str, locale: str) -> Callable[..., Markup]:
    return cast(Callable[..., Markup], getattr(_environment(locale).get_template(template).module, name))


def initials(name: str) -> str:
    return "".join(letter.upper()[0] for letter in _WORD_START.findall(name)[:2]) or name[:1]


def _article(locale: str, card: Card, look: Look) -> Markup:
    return macro("comment.html", "article", locale)(card, look)


_remembered_article = lru_cache(_MEMO_CARDS)(_article)


def _quick_article(locale: str, card: Card, look: Look) -> Markup:
    """A write changes one or two comments of a page, so the page's other comments need no rendering."""
    draw = _remembered_article if len(card.body or "") <= _MEMO_TEXT_LENGTH else _article
    return draw(locale, card, look)


@cache
def _environment(locale: str) -> Environment:
    environment = new_environment("vetka.web.block", locale)
    environment.globals.update(
        article=partial(_quick_article, locale),
        display_name=partial(display_name, translate=translations(locale).gettext),
    )
    environment.filters.update(
        markdown=lambda text: Markup(render_markdown(text)),  # escaped and sanitised there
        initials=initials,
        hue=lambda name: zlib.crc32(name.encode()) % _HUES,
        **date_filters(locale),
    )
    return environment
