"""Applies a profile to a reader's rows, giving clean records."""

import html
import re
from collections.abc import Callable
from functools import lru_cache
from typing import get_args

from vetka.domain.text import MAX_ADDRESS_LENGTH, clean_name, clean_text
from vetka.importing.dates import DateReader
from vetka.importing.fields import Getter, field_name, getter, names_in
from vetka.importing.markdown import from_html, from_markdown
from vetka.importing.profile import Profile, Table
from vetka.importing.records import MAX_TEXT_LENGTH, Author, BadRow, Comment, Row, SourceStatus, Thread

MAX_ID_LENGTH = 255
MAX_NAME_LENGTH = 1000

_CONVERTERS: dict[str, Callable[[str], str]] = {"plain": str, "markdown": from_markdown, "html": from_html}
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,31});")
_clean_address = lru_cache(maxsize=2048)(clean_name)
_FALSE = frozenset({"", "0", "false", "no", "f", "n"})


class Mapper:
    def __init__(self, profile: Profile, dates: DateReader) -> None:
        self.found_texts = False
        self._text_fields = set(map(field_name, names_in(profile.comments.body)))
        self._dates = dates
        self._convert = _CONVERTERS[profile.text]
        self._comment = _getters(profile.comments)
        naming = ("site", "url", "commentable_type", "commentable_id", "thread_id")
        self._thread_name = [self._comment[key] for key in naming if getattr(profile.comments, key)]
        self._thread = _getters(profile.threads) if profile.threads else {}
        self._author = _getters(profile.authors) if profile.authors else {}
        self._statuses: dict[str, SourceStatus] = {"": "approved"}
        self._statuses |= {status: status for status in get_args(SourceStatus)}
        self._statuses |= {value.casefold(): status for value, status in profile.statuses.items()}

    def ignores(self, row: Row) -> bool:
        """Whether the row is no comment at all, such as a file's metadata."""
        return bool(self._comment["ignore"](row.fields))

    def external_id(self, row: Row) -> str:
        return _identifier(self._comment["external_id"](row.fields))

    def comment(self, row: Row, thread_key: str) -> Comment:
        get, fields = self._comment, row.fields
        if row.defect:
            raise row.defect
        if kind := get["skip"](fields):
            raise BadRow("NOT_A_COMMENT", f"It is a {kind[:40]!r} record, not a comment.")
        if not (external_id := self.external_id(row)):
            raise BadRow("ID_MISSING", "It has no id.")
        user_id = _identifier(get["user_id"](fields))
        if len(external_id) > MAX_ID_LENGTH or len(user_id) > MAX_ID_LENGTH:
            raise BadRow("ROW_INVALID", f"An id in it is longer than {MAX_ID_LENGTH} characters.")
        written_status = get["status"](fields)
        if (status := self._statuses.get(written_status.casefold())) is None:
            known = ", ".join(filter(None, self._statuses))
            raise BadRow("STATUS_UNKNOWN", f"The status {written_status[:40]!r} is none of {known}.")
        return Comment(
            row.number,
            thread_key,
            external_id,
            _identifier(get["parent_external_id"](fields)),
            get["author_key"](fields),
            _name(get["author"](fields)),
            _address(get["email"](fields)),
            user_id,
            self._body(fields),
            self._dates.read(get["created_at"](fields), row.number),
            status,
        )

    def thread_key(self, row: Row) -> str:
        get, fields = self._comment, row.fields
        if key := row.enclosing_thread or get["thread_key"](fields):
            return key
        return "\n".join([read(fields) for read in self._thread_name])

    def thread(self, row: Row) -> Thread:
        """The thread of a thread's row, or what a comment's own row says of its thread."""
        fields = row.fields
        if row.section == "threads":
            get = self._thread
            key, source_id = get["key"](fields) or row.enclosing_thread, get["id"](fields)
        else:
            get = self._comment
            key, source_id = self.thread_key(row), get["thread_id"](fields)
        return Thread(
            key,
            _identifier(source_id),
            get["guid"](fields),
            get["site"](fields).partition(",")[0],
            get["url"](fields),
            get["commentable_type"](fields),
            _identifier(get["commentable_id"](fields)),
            _name(get["title"](fields)),
            get["unpublished"](fields).lower() not in _FALSE,
            get["closed"](fields).lower() not in _FALSE,
        )

    def author(self, row: Row) -> Author:
        get, fields = self._author, row.fields
        return Author(get["key"](fields), _name(get["author"](fields)), _address(get["email"](fields)))

    def _body(self, fields: dict[str, str]) -> str:
        markdown = self._comment["markdown"](fields)
        text = markdown or self._comment["body"](fields)
        self.found_texts = self.found_texts or bool(text) or not self._text_fields.isdisjoint(fields)
        if len(text) > MAX_TEXT_LENGTH:
            raise BadRow("BODY_TOO_LONG", f"Its text is longer than {MAX_TEXT_LENGTH:,} characters.")
        return clean_text(from_markdown(text) if markdown else self._convert(text))


def _getters(table: Table) -> dict[str, Getter]:
    return {key: getter(source) for key, source in table if key not in Table.model_fields}


def _identifier(text: str) -> str:
    """A column of numbers with gaps comes out of data tools as `7.0`."""
    if not text.isprintable():
        text = clean_name(text)
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def _name(text: str) -> str:
    if len(text) > MAX_NAME_LENGTH:
        text = text[:MAX_NAME_LENGTH]
    return _decoded_name(text)


@lru_cache(maxsize=2048)
def _decoded_name(text: str) -> str:
    return clean_name(_ENTITY.sub(lambda found: html.unescape(found[0]), text))


def _address(text: str) -> str:
    """An odd address is kept: it is never mailed, and a request to be forgotten may name it."""
    return _clean_address(text) if "@" in text and len(text) <= MAX_ADDRESS_LENGTH else ""
