"""Writes single pieces of Markdown: prose, emphasis, links, code, quotes.

White space is tidied as the pieces are joined. Where it matters it travels as two control characters,
which no stored text holds, until `finish`.
"""

import re
from urllib.parse import quote

CODE_BREAK = "\x01"
KEPT_SPACE = "\x02"
_KEPT_TAB = "\x03"

_RESTORED = {CODE_BREAK: "\n", KEPT_SPACE: " ", _KEPT_TAB: "\t"}
_KEPT = {ord(plain): kept for kept, plain in _RESTORED.items()}
_SPACES = re.compile(r"[ \t]{2,}|\t")
_EMPTY_LINES = re.compile("\n\n\n+")
_URL = re.compile(r"(https?://\S+)")
_MAYBE_SYNTAX = re.compile(r"[*_`\\~\]]")
# At a line's start, the faces >_< and - -, a prompt >>> and a reference >>12 are no quote or list.
_ALWAYS_SYNTAX = re.compile(r"\\(?=[!-/:-@\[-`{-~\n]|$)|\](?=\()|(?m:^(?:>(?=[_>])|-(?= -)))")
# These are syntax only in pairs. A lone `*`, `snake_case` and `a * b` stay as they are.
_PAIRED_SYNTAX = [
    re.compile(pattern)
    for pattern in (r"(?<=\S)\*|\*(?=\S)", r"(?<![^\W_])_(?=\S)|(?<=\S)_(?![^\W_])", "`", "~(?=~)")
]
_ENDS_ADDRESS = re.compile(r"[\x00-\x20()<>\\`\"]")
# What makes a line a quote or a list item, and then its words.
_LINE = re.compile(rf"^((?:[^\S\n]|{KEPT_SPACE}|(?:>|-|\d+\.)(?=[ {KEPT_SPACE}])|>$)*+)(.*\S)?", re.MULTILINE)
_LINKABLE = re.compile(r"(?:https?:)?//|mailto:", re.IGNORECASE)


def prose(text: str, *, beside_code: bool = False) -> str:
    """Text that shows as it is. Where code may stand beside it, even a lone backtick would find a pair."""
    if not _MAYBE_SYNTAX.search(text) and "- -" not in text and ">>" not in text:
        return text
    parts = _URL.split(text)  # a bare URL becomes a link as it stands
    words = [_ALWAYS_SYNTAX.sub(r"\\\g<0>", part) for part in parts[::2]]
    for syntax in _PAIRED_SYNTAX:
        if sum(len(syntax.findall(part)) for part in words) > (
            0 if beside_code and syntax.pattern == "`" else 1
        ):
            words = [syntax.sub(r"\\\g<0>", part) for part in words]
    parts[::2] = words
    return "".join(parts)


def emphasis(mark: str, content: str) -> str:
    """Marks go round each line's words, as Markdown allows no space or empty line just inside them."""
    if CODE_BREAK in content:
        return content
    if content[:1].isalpha() and content[-1].isalnum() and "\n" not in content:
        return f"{mark}{content}{mark}"
    return _LINE.sub(lambda line: f"{line[1]}{mark}{line[2]}{mark}" if line[2] else line[0], content)


def link(label: str, address: str) -> str:
    before, words, after = _padding(label)
    address = address.strip()
    if not _LINKABLE.match(address):
        # We link only to whole addresses. A relative one stays as text, and scripts and anchors go.
        is_relative = address and address != words and not re.match(r"#|[\w+.\s-]+:", address)
        return f"{label} ({prose(address)})" if is_relative and label else address if is_relative else label
    address = _ENDS_ADDRESS.sub(lambda found: quote(found[0]), address)
    if address.startswith("//"):
        address = f"https:{address}"
    if not words or words == address:
        return f"{before}{address}{after}" if label[-1:].isspace() else f"{before}<{address}>"
    if "\n\n" in words or CODE_BREAK in words or "](" in words or "<http" in words:
        return f"{label} <{address}>"
    if "[" in words or "]" in words:
        words = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", words)
    return f"{before}[{words}]({address}){after}"


def span(code: str) -> str:
    before, words, after = _padding(code)
    if not words:
        return code
    ticks, gap = _ticks(words, 1), " " * ("`" in words)
    return f"{before}{ticks}{gap}{words.translate(_KEPT)}{gap}{ticks}{after}"


def fenced(code: str) -> str:
    code = code.strip("\n").rstrip()
    ticks = _ticks(code, 3)
    return "\n\n" + f"{ticks}\n{code}\n{ticks}".translate(_KEPT) + "\n\n" if code else ""


def indented(content: str, first: str, rest: str) -> str:
    """A quote or a list item: `first` before its first line, and `rest` before the others."""
    rest = rest.translate(_KEPT)
    lines = _tidy(content).replace("\n", f"\n{rest}").replace(CODE_BREAK, CODE_BREAK + rest)
    return first + lines.replace(f"{rest}\n", f"{rest.rstrip(KEPT_SPACE)}\n") if lines else ""


def finish(text: str) -> str:
    return restore(_tidy(text))


def restore(text: str) -> str:
    for kept, plain in _RESTORED.items():  # several times quicker than `translate` outside ASCII
        text = text.replace(kept, plain)
    return text


def _tidy(text: str) -> str:
    if "  " in text or "\t" in text:
        text = _SPACES.sub(" ", text)
    text = text.strip()
    if "\n" not in text:
        return text
    text = text.replace(" \n", "\n").replace("\n ", "\n")
    return _EMPTY_LINES.sub("\n\n", text) if "\n\n\n" in text else text


def _padding(text: str) -> tuple[str, str, str]:
    words = text.strip()
    before = text[: len(text) - len(text.lstrip())]
    return before, words, text[len(before) + len(words) :]


def _ticks(code: str, least: int) -> str:
    return "`" * max(least, max(map(len, re.findall("`+", code)), default=0) + 1)
