"""Finds Markdown code spans and fences in typed text, in linear time."""

import re
from collections.abc import Iterator
from itertools import groupby

_MASK = "\x00"
_FENCE = re.compile(r"(?P<quote>[ \t>]*+)(?:(?:[-*+]|\d{1,9}[.)]) ++)?(?P<marks>`{3,}+(?!.*`)|~{3,}+)")
_BACKTICKS = re.compile(r"(?<!\\)(?P<slashes>\\*+)(?P<ticks>`++)")


def mask_code(text: str) -> str:
    """The text with its code blanked out, and every other character at its old position."""
    if "`" not in text and "~~~" not in text:
        return text
    blocks = groupby(_mask_fences(text.split("\n")), key=lambda line: bool(line.strip(_MASK + " \t")))
    return "\n".join(_mask_spans("\n".join(lines)) for _, lines in blocks)


def _mask_fences(lines: list[str]) -> Iterator[str]:
    marks, is_quoted = "", False
    for line in lines:
        if marks and is_quoted and not line.lstrip().startswith(">"):
            marks = ""  # a fence ends with the quotation that holds it
        if marks:
            content = line.lstrip(" \t>" if is_quoted else " \t").rstrip()
            if content.startswith(marks) and not content.strip(marks[0]):
                marks = ""
        elif fence := _FENCE.match(line):
            marks, is_quoted = fence["marks"], ">" in fence["quote"]
        else:
            yield line
            continue
        yield _MASK * len(line)


def _mask_spans(paragraph: str) -> str:
    runs = list(_BACKTICKS.finditer(paragraph))
    last_of_length = {len(run["ticks"]): run.start() for run in runs}
    pieces, position, open_length = [], 0, 0
    for run in runs:
        if not open_length:
            length = len(run["ticks"]) - len(run["slashes"]) % 2  # a backslash escapes one backtick
            if last_of_length.get(length, -1) > run.start():
                pieces.append(paragraph[position : run.end()])
                position, open_length = run.end(), length
        elif len(run["ticks"]) == open_length:
            pieces.append(_MASK * (run.end() - position))
            position, open_length = run.end(), 0
    return "".join(pieces) + paragraph[position:]
