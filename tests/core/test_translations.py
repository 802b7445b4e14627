import re
from collections import defaultdict
from pathlib import Path

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

import vetka

PACKAGE = Path(vetka.__file__).parent
SOURCES = [("**.py", "python"), ("**/templates/**", "jinja2.ext:babel_extract")]
KEYWORDS = {"N_": None, "_": None, "gettext": None, "ngettext": (1, 2), "pgettext": ((1, "c"), 2)}


def singular(message):
    return message if isinstance(message, str) else message[0]


def russian():
    found = defaultdict(set)
    for path in (PACKAGE / "i18n/ru").glob("*.po"):
        with path.open("rb") as file:
            for message in read_po(file, locale="ru"):
                if message.id:
                    found[singular(message.id)].add(
                        message.string if message.pluralizable else (message.string,)
                    )
    return found


def test_russian_has_every_message_and_no_others():
    extracted = extract_from_dir(PACKAGE, SOURCES, keywords=KEYWORDS, directory_filter=lambda _: True)
    used = {singular(message) for _, _, message, _, _ in extracted}
    assert sorted(used ^ set(russian())) == []


def test_each_message_has_one_translation_with_its_placeholders():
    for english, translations in russian().items():
        [forms] = translations
        for form in forms:
            assert form, english
            assert set(re.findall(r"%\(\w+\)\w", form)) <= {
                "%(num)d",
                "%(num)s",
                *re.findall(r"%\(\w+\)\w", english),
            }
