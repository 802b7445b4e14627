"""Profiles: TOML files that map a source's fields, statuses and dates to ours."""

import tomllib
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from vetka.importing.fields import Source, names_in
from vetka.importing.records import BadFile, Section, SourceStatus

BUILT_IN = ("wordpress", "disqus", "vk", "isso", "remark42", "commento", "artalk", "csv", "json")

Format = Literal["csv", "json", "xml", "sqlite", "vk"]


class Table(BaseModel):
    """Where one kind of record is (`path` in JSON and XML, `query` in SQLite), and its fields."""

    model_config = ConfigDict(extra="forbid")

    path: str | list[str] = ""
    query: str = ""

    def paths(self) -> list[str]:
        return [self.path] if isinstance(self.path, str) else self.path

    def names(self) -> set[str]:
        """Every field of the source that this table reads."""
        return {name for key, source in self if key not in Table.model_fields for name in names_in(source)}


class PageFields(Table):
    url: Source = []
    site: Source = []
    guid: Source = []
    commentable_type: Source = []
    commentable_id: Source = []
    title: Source = []
    unpublished: Source = []
    closed: Source = []


class Threads(PageFields):
    key: Source = []
    id: Source = []


class Authors(Table):
    key: Source
    author: Source = []
    email: Source = []


class Comments(PageFields):
    external_id: Source
    body: Source
    created_at: Source
    parent_external_id: Source = []
    author: Source = []
    email: Source = []
    user_id: Source = []
    status: Source = []
    markdown: Source = []
    thread_key: Source = []
    thread_id: Source = []
    author_key: Source = []
    skip: Source = []
    ignore: Source = []


class Profile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(min_length=1)
    format: Format
    otherwise: str | None = None
    """A built-in profile for the same source's other kind of file."""
    root: str | None = None
    text: Literal["plain", "markdown", "html"] = "plain"
    date_format: str | None = None
    timezone: str = "UTC"
    encoding: str | None = Field(None, pattern=r"^[\w .:-]*$")
    statuses: dict[str, SourceStatus] = {}
    comments: Comments
    threads: Threads | None = None
    authors: Authors | None = None

    def tables(self) -> Iterator[tuple[Section, Table]]:
        if self.threads:
            yield "threads", self.threads
        if self.authors:
            yield "authors", self.authors
        yield "comments", self.comments


def load_profile(source: str) -> Profile:
    """The built-in profile of that name, or the one in that TOML file."""
    if source == "json":
        # The two general formats share their columns.
        table = built_in_profile("csv")
        return table.model_copy(update={"name": "json", "format": "json"})
    if source in BUILT_IN:
        return built_in_profile(source)
    path = Path(source)
    if not path.is_file():
        choices = ", ".join((*BUILT_IN, "vetka"))
        raise BadFile(f"There is no profile {source!r}. Use one of {choices}, or the path of a TOML file.")
    try:
        return _parse(path.read_text(encoding="utf-8-sig"), path.stem)
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise BadFile(f"The profile {source} is not readable UTF-8 TOML: {error}.") from None
    except ValidationError as error:
        mistakes = {".".join(map(str, each["loc"][:2])): each["msg"] for each in reversed(error.errors())}
        listed = "; ".join(f"{key}: {message}" for key, message in reversed(mistakes.items()))
        raise BadFile(f"The profile {source} is not valid: {listed}.") from None


def built_in_profile(name: str) -> Profile:
    file = resources.files("vetka.importing") / "profiles" / f"{name}.toml"
    if not file.is_file():
        raise BadFile(f"There is no built-in profile {name!r}.")
    return _parse(file.read_text(encoding="utf-8"), name)


def _parse(text: str, name: str) -> Profile:
    return Profile.model_validate({"name": name, **tomllib.loads(text)})
