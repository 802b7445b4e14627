"""The Markdown subset of a comment, as HTML that is safe to put in any page."""

import re
from functools import cache
from html import escape
from typing import Any

import nh3
from linkify_it import LinkifyIt  # type: ignore[import-untyped]
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_core import StateCore

from vetka.domain.targets import MAX_URL_LENGTH

_LINK_SCHEMES = ("http", "https", "mailto")
_MAX_NESTING = 12
_MEMO_CHARACTERS = 2_000_000

# Most comments hold none of these, and then paragraphs and line breaks are all their markup.
_MAYBE_MARKUP = re.compile(r"[*_`\[<\\~\x00\r]|://|mailto:", re.IGNORECASE)
_MAYBE_BLOCK = re.compile(r"[-+>]|\d+[.)]|\s")
_FULL_WIDTH_PUNCTUATION = re.compile("[，。、；：！？（）【】「」『』《》〈〉]")

_sanitizer = nh3.Cleaner(
    tags={"p", "br", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li", "a"},
    attributes={"a": {"href"}, "ol": {"start"}, "li": {"value"}, "*": set()},
    url_schemes=set(_LINK_SCHEMES),
    link_rel="nofollow ugc noopener",
    # A long line of code scrolls sideways, and the keyboard has to be able to scroll it.
    set_tag_attribute_values={"pre": {"tabindex": "0"}},
)


def render_markdown(text: str) -> str:
    """Emphasis, code, quotes, lists, links and line breaks. Anything else, HTML included, stays as typed."""
    return _memo.get(text) or _memo.keep(text, _render_plain(text) or _render_parsed(text))


def _render_plain(text: str) -> str | None:
    """What the parser would give, at a fraction of the cost, or None if the text may hold markup."""
    if _MAYBE_MARKUP.search(text) or "\xa0" in text:
        return None
    if any(line and (_MAYBE_BLOCK.match(line) or line[-1].isspace()) for line in text.split("\n")):
        return None
    paragraphs = (part.strip("\n") for part in escape(text, quote=False).split("\n\n"))
    return "".join("<p>" + part.replace("\n", "<br>\n") + "</p>\n" for part in paragraphs if part)


def _render_parsed(text: str) -> str:
    return _sanitizer.clean(_parser().render(text))


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """A refused link stays as the text that was typed. Relative ones would point into the host's site."""
        scheme, colon, _ = url.partition(":")
        return bool(colon) and scheme.lower() in _LINK_SCHEMES

    def normalizeLinkText(self, link: str) -> str:
        """Decoded for reading, unless it is not UTF-8, holds control characters or reverses the text."""
        decoded = super().normalizeLinkText(link)
        return decoded if decoded.isprintable() and "\ufffd" not in decoded else link


class _Linkifier(LinkifyIt):  # type: ignore[misc]
    """Chinese and Japanese put no space after punctuation, so a bare URL has to end at the mark itself."""

    def match(self, text: str) -> Any:
        return super().match(_FULL_WIDTH_PUNCTUATION.sub(" ", text))

    def match_at_start(self, text: str) -> Any:
        # The text is all the rest of the paragraph. Searching it whole for each link would be quadratic.
        mark = _FULL_WIDTH_PUNCTUATION.search(text, 0, MAX_URL_LENGTH)
        return super().match_at_start(text[: mark.start()] if mark else text)


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("js-default", {"linkify": True, "breaks": True, "maxNesting": _MAX_NESTING + 4})
    # Each of these would hide or restyle ordinary typing: `#1`, `[1]: note`, `&lt;`, an indented line.
    parser.disable(["heading", "lheading", "hr", "table", "reference", "code", "image", "entity"])
    parser.block.ruler.before("fence", "too_deep", _paragraph_when_too_deep)
    parser.core.ruler.push("typed_numbers", _keep_typed_numbers)
    parser.linkify = _Linkifier(
        options={"fuzzy_link": False, "fuzzy_email": False}
    )  # `main.py` is not an address
    return parser


def _paragraph_when_too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The parser drops whatever lies past its nesting limit, so stop nesting just before that."""
    return state.level >= _MAX_NESTING and paragraph(state, start, end, silent)


def _keep_typed_numbers(state: StateCore) -> None:
    """`2.` and then `5.` answer those points, or are ordinals. Only a repeated number means "the next"."""
    last_typed: dict[int, int] = {}  # by the level of each open list
    for token in state.tokens:
        if token.type == "ordered_list_close":
            del last_typed[token.level + 1]
        elif token.type == "list_item_open" and token.info:
            number = int(token.info)
            if number - last_typed.get(token.level, number) not in (0, 1):
                token.attrSet("value", number)
            last_typed[token.level] = number


class _Memo(dict[str, str]):
    """Rendered texts, bounded by size rather than by count. A thread is rebuilt after every write."""

    size = 0

    def keep(self, text: str, html: str) -> str:
        self.size += len(text) + len(html) + 100
        if self.size > _MEMO_CHARACTERS:
            self.clear()
            self.size = 0
        else:
            self[text] = html
        return html


_memo = _Memo()
