"""Turns other systems' HTML and Markdown into our Markdown subset, with no word lost.

Comments are not documents: a bare line break counts, `List<String>` is text, and the result is read as
plain text too, so it is escaped only where it would otherwise change. General converters fail at all three.
"""

import re
import threading
from collections.abc import Mapping

from lxml import etree

from vetka.domain.text import clean_text
from vetka.domain.text_code import mask_code
from vetka.importing import markdown_pieces as pieces
from vetka.importing.markdown_pieces import CODE_BREAK, KEPT_SPACE

_TAGS = {
    "**": "b strong",
    "*": "i em",
    "~~": "s del strike",
    "heading": "h1 h2 h3 h4 h5 h6 summary caption",
    "code": "code tt kbd samp",
    "media": "img embed iframe video audio source",
    "block": "p div hr table dl address center figure figcaption details section article aside footer",
    "line": "tr dt dd",
    "cell": "td th",
    "list": "ol ul",
    "hidden": "script style",
    "plain": "thead tbody tfoot u ins sub sup span font small big mark abbr acronym cite dfn var time "
    "wbr nobr ruby rb rp rt bdi bdo spoiler picture object param",
    **{tag: tag for tag in ("a", "br", "pre", "blockquote", "li", "q")},
}
_KINDS = {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}
# A tag, a comment, or else a `<` that is text. `a <b and c> d` has no `=`, so it is text.
_ANGLE = re.compile(
    r"<(?:(?P<closing>/?)(?P<name>[a-zA-Z0-9]++)"
    r"""(?:\s*+/?|\s[^<>="']*+=(?:[^<>"']++|"[^"]*+"|'[^'<]*+'|')*+)>|(?P<comment>!--[^<>]*-->))?"""
)
# Most tags need no mending, and passing over them spares a call for each.
_DOUBTFUL_ANGLE = re.compile(
    r'<(?!/?(?:p|a|b|i|br|em|strong|code|li)>|a(?: [a-z]++="[^"<>]*+")++>)' + _ANGLE.pattern.removeprefix("<")
)
_TYPE_ARGUMENT = re.compile(r"(?<=\w)<[A-Z][a-z]{2,}>")
_BREAK = re.compile(r"<[bB][rR]\s*+/?>[ \t]*+\n")
_STARTS_AS_HTML = re.compile(r"<(?:p|div|blockquote|pre|[uo]l)[ >]")
_ENTITY = re.compile(r"&#?\w+;")
_IMAGE = re.compile(r"!\[([^\[\]]*+)\](?=\(([^\s()]++))")
_INDENTED = re.compile(r"(?<=\n\n)(?:(?: {4}|\t).*+\n*+)++")
_LIST_ITEM = re.compile(r"^ {0,3}(?:[-+*] |\d+[.)] |```|~~~)", re.MULTILINE)
_MARKERS = bytes(range(9))
_CODE = ("code", "pre")
_MAX_OPEN = 24
_MAX_QUOTES = 8
_MAX_TAGS = 5000  # the parser takes quadratic time over tags that are never closed
_MASKED = re.compile(r"\0(?:\n*+\0)*+")
_SHIELD = {ord(each): code for code, each in enumerate("<&!\n\t ", 0xFDD0)}  # Unicode's non-characters
_UNSHIELD = {shield: each for each, shield in _SHIELD.items()}
# A whole tag, or the start of one that goes on past a line break or a link.
_TAG_IN_TEXT = re.compile(r"(\w?)(?:(<[^<>\n]*+>)|(<[a-zA-Z]++)(?=(\s[^<>]*+|\Z)))")


def from_html(source: str) -> str:
    source = _without_markers(source)
    if "<" in source or "&" in source:
        return _convert(source, is_markdown=False)
    return pieces.finish(pieces.prose(source))


def from_markdown(source: str) -> str:
    """Rewrites what our subset would show as typed: images, indented code, HTML and entities."""
    if _STARTS_AS_HTML.match(source):
        return from_html(source)
    source = _without_markers(source)
    if not _LIST_ITEM.search(source):  # under a list item, an indent is not code
        source = _INDENTED.sub(lambda found: pieces.fenced(re.sub(r"(?m)^( {4}|\t)", "", found[0])), source)
        source = pieces.restore(source)
    if "<" not in source and "![" not in source and not _ENTITY.search(source):
        return source
    # Code is set aside, so that the HTML parser sees none of it.
    shielded = _MASKED.sub(
        lambda code: source[code.start() : code.end()].translate(_SHIELD), mask_code(source)
    )
    shielded = _IMAGE.sub(lambda found: f"[{found[1] or found[2]}]", shielded)
    return _convert(shielded, is_markdown=True).translate(_UNSHIELD)


def _without_markers(source: str) -> str:
    """And without lone surrogates, which the parser refuses."""
    source = source.replace("\r\n", "\n") if "\r" in source else source
    return source.encode(errors="ignore").translate(None, _MARKERS).decode()


def _convert(source: str, *, is_markdown: bool) -> str:
    if source.count("<") > _MAX_TAGS:
        source = _ANGLE.sub(_without_formatting, source)
    source = _BREAK.sub("<br>", source)
    if _DOUBTFUL_ANGLE.search(source):
        source = _mended(source)
    writer, parser = _tools.pair
    writer.begin(is_markdown)
    return str(etree.fromstring(f"<body>{source}".encode(), parser))


def _mended(source: str) -> str:
    """HTML in which every `<` opens a tag that we know, and no tag swallows text."""
    lowered = source.lower()
    closed = {name for name in ("script", "style") if lowered.rfind(f"</{name}>") > lowered.rfind(f"<{name}")}

    def mend(found: re.Match[str]) -> str:
        name = (found["name"] or "").lower()
        if found["comment"]:
            return ""
        if name not in _KINDS or _TYPE_ARGUMENT.match(found.string, found.start()):
            return found[0].replace("<", "&lt;")
        # An element of these three that is left open would swallow the rest of the text.
        if name in ("script", "style") and name not in closed:
            return ""
        if name == "iframe":
            return "" if found["closing"] else f"<embed{found[0][len('<iframe') :]}</embed>"
        return found[0]

    return _DOUBTFUL_ANGLE.sub(mend, source)


def _without_formatting(found: re.Match[str]) -> str:
    kind = _KINDS.get((found["name"] or "").lower())
    return found[0] if kind in (None, "hidden") else "\n" if kind in ("br", "block", "li", "line") else " "


class _Writer:
    """Receives the parser's events. Each open element collects its content, and is written when it closes."""

    def __init__(self) -> None:
        self._text: list[str] = []
        self.data = self._text.append

    def begin(self, is_markdown: bool) -> None:
        self._is_markdown = is_markdown
        self._kinds: list[str] = []
        self._parts: list[str] = []
        self._outer: list[tuple[Mapping[str, str], list[str]]] = []
        """For each open element, its attributes and what stands before it in the one round it."""
        self._open_code = 0
        self._text.clear()
        self._too_deep = 0
        self._after_punctuation = False
        self._numbers: list[int | None] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if (kind := _KINDS.get(tag, "plain")) == "plain":
            return
        if len(self._kinds) >= _MAX_OPEN:
            self._too_deep += 1
            self._text.append(" ")
            return
        if self._text:
            self._flush()
        self._kinds.append(kind)
        self._outer.append((attributes, self._parts))
        self._parts = []
        if kind in _CODE:
            self._open_code += 1
        elif tag == "ul":
            self._numbers.append(None)
        elif tag == "ol":
            start = attributes.get("start", "")
            self._numbers.append(int(start) if re.fullmatch("[0-9]{1,6}", start) else 1)

    def end(self, tag: str) -> None:
        if _KINDS.get(tag, "plain") == "plain":
            return
        if self._too_deep:
            self._too_deep -= 1
            self._text.append(" ")
            return
        if self._text:
            self._flush()
        kind, content = self._kinds.pop(), "".join(self._parts)
        attributes, self._parts = self._outer.pop()
        if kind in _CODE:
            self._open_code -= 1
        elif kind == "list":
            self._numbers.pop()
        self._parts.append(self._written(kind, attributes, content))

    def close(self) -> str:
        if self._text:
            self._flush()
        while self._outer:
            self._parts[:0] = self._outer.pop()[1]
        return pieces.finish("".join(self._parts))

    def _flush(self) -> None:
        text = "".join(self._text)
        self._text.clear()
        if self._after_punctuation:
            self._after_punctuation = False
            text = f" {text}" if text[:1].isalnum() else text
        if not self._open_code:
            if "\n" in text and text.isspace() and self._between_rows():
                return
            if self._is_markdown:
                text = text.replace("  ", KEPT_SPACE * 2)
            else:
                text = pieces.prose(text, beside_code=True)
            if "<" in text:
                text = _TAG_IN_TEXT.sub(_as_code_if_dangerous, text)
        self._parts.append(text)

    def _between_rows(self) -> bool:
        return not self._parts or self._parts[-1].endswith(("\n", " | "))

    def _written(self, kind: str, attributes: Mapping[str, str], content: str) -> str:
        if kind == "br":
            return "\n"
        if kind == "hidden":
            return ""
        if self._open_code:
            return f"{content}\n" if kind in ("block", "line", "li") else content
        match kind:
            case "block":
                return f"\n\n{content}\n\n"
            case "**" | "*" | "~~":
                return content if kind in self._kinds else self._emphasis(kind, content)
            case "a":
                return pieces.link(content, attributes.get("href", ""))
            case "code" if "\n" not in content.strip():
                return pieces.span(content)
            case "code" | "pre":
                return pieces.fenced(content)
            case "heading":
                return f"\n\n{content if '**' in content else pieces.emphasis('**', content)}\n\n"
            case "blockquote" if self._kinds.count(kind) >= _MAX_QUOTES:
                return f"\n\n{content}\n\n"
            case "blockquote":
                return f"\n\n{pieces.indented(content, '> ', '> ')}\n\n"
            case "media":
                return f" {self._media(attributes)} {content}"
            case "list":
                return self._list(content)
            case "li":
                return self._item(content)
            case "line":
                return content.removesuffix(" | ") + "\n"
            case "cell":
                return content if CODE_BREAK in content else f"{content.strip()} | "
        return f"“{content}”"

    def _emphasis(self, mark: str, content: str) -> str:
        """A mark between punctuation and a letter is text to Markdown, so it gets a space on the outside."""
        written = pieces.emphasis(mark, content)
        self._after_punctuation = _is_punctuation(content[-1:])
        if _is_punctuation(content[:1]):
            enclosing = self._parts, *(parts for _, parts in reversed(self._outer))
            before = next((parts[-1] for parts in enclosing if parts), "")
            return f" {written}" if before[-1:].isalnum() else written
        return written

    def _media(self, attributes: Mapping[str, str]) -> str:
        label = attributes.get("alt") or attributes.get("title") or ""
        if label and "a" in self._kinds:
            return pieces.prose(label)
        return pieces.link(pieces.prose(label), attributes.get("src", ""))

    def _list(self, items: str) -> str:
        if not self._numbers:
            return f"\n\n{items}\n\n"
        return items if self._parts and self._parts[-1].endswith("\n") else f"\n{items}"

    def _item(self, content: str) -> str:
        marker = "- "
        if self._numbers and (number := self._numbers[-1]) is not None:
            marker, self._numbers[-1] = f"{number}. ", number + 1
        return pieces.indented(content, marker, " " * len(marker)) + "\n"


def _is_punctuation(character: str) -> bool:
    return not character.isalnum() and bool(character.strip())


def _as_code_if_dangerous(found: re.Match[str]) -> str:
    """A tag that the old site showed as text stays so: in a code span, where cleaning leaves it alone."""
    whole = found[0] if found[2] else f"{found[0]}{found[4]}>"
    if clean_text(whole) == whole:
        return found[0]
    return found[1] + pieces.span(found[2] or found[3]) + " " * found.string.startswith("<", found.end())


class _Tools(threading.local):
    """One parser for each thread, since making one costs more than parsing a comment."""

    def __init__(self) -> None:
        writer = _Writer()
        self.pair = writer, etree.HTMLParser(target=writer, huge_tree=True, encoding="utf-8")  # type: ignore[call-overload]


_tools = _Tools()
