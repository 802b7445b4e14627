"""Cleaning of what people type, before it is stored.

Output is always escaped, so this is a second line of defence, for hosts that print a `body` carelessly.
An HTML sanitiser cannot do the job: typed text is not HTML, and a sanitiser eats `List<String>`.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator

from vetka.domain.text_code import mask_code

MAX_ADDRESS_LENGTH = 254

# Control characters, and the code points that UTF-8 or XML cannot carry.
_UNSTORABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_BLANK = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\ufeff"
_INVISIBLE = _BLANK + "\u00ad\u115f\u1160\u200c\u200d\u200e\u200f\u2060\u2800\u3164\uffa0"
_LINE_BREAKS = re.compile("[\r\n\t\u2028\u2029]+")
_DIRECTION_OVERRIDES = re.compile("[\u202d\u202e]")

# Every alternative gives up at the next unquoted `<`, which keeps a scan linear.
_TAG = re.compile(
    r"""<(?P<closing>/?)(?P<name>[a-zA-Z][^\s/<>"']*+)
    (?: (?:[^<>"']++|"[^"]*+"|'[^']*+')*+>
      | [^<>]*+>
      | (?P<unfinished>(?:[\s/]++[\w:-]++=(?:"[^"<]*+"|'[^'<]*+'|[^\s<]*+))++)
    )""",
    re.VERBOSE,
)
# A tag as a browser reads it: on past any `<`, to a `>` outside a quoted value or to the end of the text.
_LOOSE_TAG = re.compile(
    r"""<(?P<name>[a-zA-Z][^\s/>]*+)
    (?: [\s/]++ | [^\s/>][^\s/>=]*+ (?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))? )*+
    (?:>|(?P<unfinished>\Z))""",
    re.VERBOSE | re.ASCII,
)
_HOLDS_CODE = re.compile("script|style")
_RUNS_OR_LOADS = re.compile(
    "script|style|i?frame|frameset|fencedframe|portal|embed|object|applet|param|img|image|picture|svg|math"
    "|video|audio|source|track|bgsound|link|meta|base|form"
)
_EVENT_ATTRIBUTE = re.compile(r"""[\s/"'](?!online\b)on[a-z]{3,}+\s*+=""", re.IGNORECASE)
_LOADING_ATTRIBUTE = re.compile(r"""[\s/"'](?:src|srcset|srcdoc|background)\s*+=""", re.IGNORECASE)
_SCRIPT_URL = re.compile(r"""[<=(]["'`]?(?:(?:java|vb|live)script:|data:[a-z]++/)""", re.IGNORECASE)
_IGNORED_IN_URL = re.compile(r"[\x00-\x20]+")
_DECIMAL_REFERENCE = re.compile(r"&#0*(\d{1,8})\d*")
_TYPE_ARGUMENT = re.compile(r"(?<=\w)<(?!Script|Iframe)[A-Z][a-z]+>")

# Removing a tag can join its neighbours into a new one. Honest text settles in a pass or two.
_MAX_PASSES = 8

_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_LABEL = r"[^\W_](?:(?:[^\W_]|-){0,61}[^\W_])?"
_ADDRESS = re.compile(rf"(?=[^@]{{1,64}}@){_ATOM}(?:\.{_ATOM})*@(?:{_LABEL}\.)+(?!\d+$){_LABEL}")


def clean_text(text: str) -> str:
    """Drop dangerous tags and control characters, and trim. A second cleaning changes nothing."""
    text = _trimmed(_UNSTORABLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n")))
    for _ in range(_MAX_PASSES):
        if "<" not in text:
            return text
        cleaned = _trimmed(_without_dangerous_tags(text))
        if cleaned == text:
            return text
        text = cleaned
    # Tags nested this deep are an attack on the loop above: leave nothing that could open one.
    return _trimmed(text.replace("<", ""))


def clean_name(name: str) -> str:
    """Clean a name or a title: as a text, on one line, and unable to reverse the words after it."""
    return clean_text(_LINE_BREAKS.sub(" ", _DIRECTION_OVERRIDES.sub("", name)))


def is_plain_address(address: str) -> bool:
    """Whether this is one bare `name@example.org`, with no display name, comment, quoting or list."""
    # Mail libraries decode `=?...?=`, which could turn one address into another.
    return len(address) <= MAX_ADDRESS_LENGTH and "=?" not in address and bool(_ADDRESS.fullmatch(address))


def _trimmed(text: str) -> str:
    """Joiners and marks mean something beside a letter, so they go only when there is nothing else."""
    return text.strip(_BLANK) if text.lstrip(_INVISIBLE) else ""


def _without_dangerous_tags(text: str) -> str:
    masked = mask_code(text)
    kept, position = [], 0
    for start, end in list(_dangerous_spans(masked)) or _dangerous_openings(masked):
        kept.append(text[position:start])
        position = end
    return "".join(kept) + text[position:]


def _dangerous_spans(text: str) -> Iterator[tuple[int, int]]:
    tags = [(tag, tag["name"].lower()) for tag in _TAG.finditer(text)]
    last_closed_at = {name: tag.start() for tag, name in tags if tag["closing"]}
    awaiting_close: Counter[str] = Counter()
    code: tuple[str, int] | None = None  # the script or style element that we are inside, and its start
    for tag, name in tags:
        if code:
            if tag["closing"] and name == code[0]:
                yield code[1], tag.end()
                code = None
        elif tag["closing"] and awaiting_close[name]:
            awaiting_close[name] -= 1
            yield tag.span()
        elif _is_dangerous(tag, name):
            is_closed_later = not tag["closing"] and last_closed_at.get(name, -1) > tag.start()
            if is_closed_later and _HOLDS_CODE.fullmatch(name):
                code = name, tag.start()
            else:
                awaiting_close[name] += is_closed_later
                yield tag.span()


def _dangerous_openings(text: str) -> Iterator[tuple[int, int]]:
    """The `<` of what only a browser would take for a tag. The rest may be prose, so it stays."""
    for tag in _LOOSE_TAG.finditer(text):
        if _is_dangerous(tag, tag["name"].lower()):
            yield tag.start(), tag.start() + 1


def _is_dangerous(tag: re.Match[str], name: str) -> bool:
    if _RUNS_OR_LOADS.fullmatch(name) and tag["unfinished"] is None:
        return not _TYPE_ARGUMENT.match(tag.string, tag.start())  # `List<Object>` is no `<object>`
    markup = tag[0]
    if _EVENT_ATTRIBUTE.search(markup) or _LOADING_ATTRIBUTE.search(markup):
        return True
    # References are shortened first, because `unescape` raises on a number of thousands of digits.
    decoded = html.unescape(_DECIMAL_REFERENCE.sub(r"&#\1", markup))
    return bool(_SCRIPT_URL.search(_IGNORED_IN_URL.sub("", decoded)))
