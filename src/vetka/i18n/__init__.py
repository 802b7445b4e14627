"""Languages. Messages are written in English; each other language is a folder of gettext catalogues."""

import gettext
import io
from functools import cache, lru_cache
from importlib.resources import files
from typing import get_args

from vetka.domain.settings import Locale

LOCALES: tuple[str, ...] = get_args(Locale)


@cache
def translations(locale: str) -> gettext.NullTranslations:
    """The catalogues of one language, compiled on first use so that no binary copy can go stale."""
    if locale == "en":
        return gettext.NullTranslations()
    from babel.messages import Catalog, mofile, pofile

    merged = Catalog(locale=locale, fuzzy=False)
    for source in sorted((files(__name__) / locale).iterdir(), key=lambda file: file.name):
        for message in pofile.read_po(io.BytesIO(source.read_bytes()), locale=locale):
            if message.id:
                merged[message.id] = message
    compiled = io.BytesIO()
    mofile.write_mo(compiled, merged)
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))


def known_locale(tag: str | None) -> str | None:
    """`ru` for `ru-RU`, and None for a language that we do not have."""
    language = (tag or "").strip().lower().replace("_", "-").partition("-")[0]
    return language if language in LOCALES else None


@lru_cache(maxsize=256)
def preferred_locale(accept_language: str) -> str | None:
    return next(filter(None, map(known_locale, by_preference(accept_language))), None)


def by_preference(header: str) -> list[str]:
    """The choices in an `Accept-*` header, best first, without those that it rules out."""
    weighed = []
    for part in header.split(","):
        choice, _, parameter = part.partition(";")
        try:
            weight = float(parameter.strip().removeprefix("q=") or 1)
        except ValueError:
            continue
        if weight > 0:
            weighed.append((weight, choice.strip().lower()))
    return [choice for _, choice in sorted(weighed, key=lambda pair: -pair[0])]
