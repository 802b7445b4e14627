"""What every source is read into, and the two ways in which reading fails."""

from typing import Literal, NamedTuple

from vetka.domain.errors import SetupError

SourceStatus = Literal["approved", "pending", "rejected", "spam", "deleted"]
Section = Literal["comments", "threads", "authors"]

MAX_TEXT_LENGTH = 1_000_000
MAX_VALUE_BYTES = 16 * 1024 * 1024
MAX_NESTING = 100


class BadFile(SetupError):
    """The file, the profile or an option cannot be used. Raised before anything is written."""


class BadRow(Exception):
    """One row cannot be imported. It is reported, and the rest go in."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Row(NamedTuple):
    """A reader's output: the fields that the profile asks for, as text."""

    section: Section
    number: int
    """The line in CSV and XML, the record's count elsewhere."""
    fields: dict[str, str]
    enclosing_thread: str = ""
    """Links a thread to the comments nested in it, whose rows are complete before its own."""
    defect: BadRow | None = None


class Thread(NamedTuple):
    key: str
    """How the file's comments refer to this thread."""
    source_id: str = ""
    guid: str = ""
    """What stays the same when the page's URL changes, and differs from site to site."""
    site: str = ""
    url: str = ""
    commentable_type: str = ""
    commentable_id: str = ""
    title: str = ""
    unpublished: bool = False
    closed: bool = False


class Author(NamedTuple):
    key: str
    name: str
    email: str


class Comment(NamedTuple):
    row: int
    thread_key: str
    external_id: str
    parent_external_id: str
    author_key: str
    name: str
    email: str
    user_id: str
    body: str
    created_at: int
    status: SourceStatus
