"""An import profile is typed by hand, so any value may stand in any place."""

import random
import re
from contextlib import suppress
from importlib import resources

import pytest

from tests.importing.samples import Staging, saved
from tests.importing.test_files import EXPORTS
from vetka.importing.records import BadFile

TEXTS = [
    "",
    " ",
    ".",
    "..",
    "/",
    "a//b",
    "*",
    "@",
    "{",
    "{}",
    "{0}",
    "[",
    "%",
    "%Y %Y",
    r"\u0000",
    "я",
    "rot13",
]
TEXTS += ["hex", "utf-16", "../x", "Europe", "csv", "json", "xml", "vk", "sqlite", "isso", "wordpress", "id"]
VALUES = ["1", "true", "[]", "{}", "[[]]", '[""]', *(f'"{text}"' for text in TEXTS)]
OPTIONS = ["otherwise", "root", "date_format", "timezone", "encoding"]


def damaged(profile, rng):
    lines = profile.splitlines()
    at = rng.choice([at for at, line in enumerate(lines) if line and not line.startswith("#")])
    value = rng.choice(VALUES)
    parts = list(re.finditer(r'"[^"]*"', lines[at]))
    match rng.randrange(4):
        case 0:
            option = rng.choice(OPTIONS)
            lines = [f"{option} = {value}", *(line for line in lines if not line.startswith(option))]
        case 1 if parts:
            part = rng.choice(parts)
            lines[at] = lines[at][: part.start()] + value + lines[at][part.end() :]
        case 2:
            lines[at] = f"{lines[at].partition('=')[0]}= {value}"
        case _:
            del lines[at]
    return "\n".join(lines)


@pytest.mark.parametrize("source", EXPORTS)
def test_a_damaged_profile_is_used_or_refused_and_never_crashes(source, tmp_path):
    name = {"json": "csv", "isso": "isso-json"}.get(source, source)
    profile = (resources.files("vetka.importing") / f"profiles/{name}.toml").read_text()
    profile = profile.replace('format = "csv"', f'format = "{source}"')
    export = saved(tmp_path, EXPORTS[source])
    assert Staging(str(saved(tmp_path, profile, "sound.toml")), export).comments
    rng = random.Random(source)
    for _ in range(150):
        with suppress(BadFile):
            got = Staging(str(saved(tmp_path, damaged(profile, rng), "damaged.toml")), export)
            assert got.report.skipped == len(got.problems)
