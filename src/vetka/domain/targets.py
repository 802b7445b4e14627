"""Targets: what a thread hangs on."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import quote

from vetka.domain.clock import DAY
from vetka.domain.errors import N_, invalid
from vetka.domain.ids import parse_id
from vetka.domain.urls import normal_url

URL = "url"
POST = "post"
UNPLACED = "unplaced"
"""The type of targets that hide imported comments only because their page is unknown. A move shows them."""
MAX_TITLE_LENGTH = 500
MAX_URL_LENGTH = 2000

TargetStatus = Literal["draft", "published", "unpublished", "archived", "deleted"]

# Wide enough for a class name such as App\Models\Post or shop.Product.
_TYPE = re.compile(r"[A-Za-z0-9_.\\-]{1,100}")
_ID = re.compile(r"[^\x00-\x1f\x7f\ud800-\udfff]{1,255}")


class TargetKey(NamedTuple):
    """A target's name in normal form. Build one from outside input with `target_key`."""

    type: str
    id: str

    def __str__(self) -> str:
        return f"{self.type}:{self.id}"

    @property
    def cache_tag(self) -> str:
        return f"comments:{quote(self.type, safe='')}:{quote(self.id, safe='')}"


def check_type(commentable_type: str) -> str:
    if not _TYPE.fullmatch(commentable_type):
        raise invalid("commentable_type", N_("A type is 1 to 100 Latin letters, digits, dots or dashes."))
    return commentable_type


def target_key(commentable_type: str, commentable_id: str | int) -> TargetKey:
    text = str(commentable_id)
    if check_type(commentable_type) == URL:
        return TargetKey(URL, _page_id(text))
    if not _ID.fullmatch(text):
        raise invalid("commentable_id", N_("An id is 1 to 255 characters on one line."))
    return TargetKey(commentable_type, parse_id(text) or text)


def parse_target(name: str) -> TargetKey:
    """Read `TYPE:ID`, or a bare page URL."""
    if name.lower().startswith(("http://", "https://")):
        return target_key(URL, name)
    commentable_type, _, commentable_id = name.partition(":")
    return target_key(commentable_type, commentable_id)


def _page_id(url: str) -> str:
    try:
        page = normal_url(url)
        if len(page.encode()) <= MAX_URL_LENGTH:
            return page
    except ValueError:
        pass
    raise invalid("commentable_id", N_("Give the page's full http or https address, up to 2,000 bytes."))


@dataclass(frozen=True, slots=True)
class TargetInfo:
    """What a host says of a target."""

    status: TargetStatus = "published"
    title: str | None = None
    url: str | None = None
    owner_email: str | None = None
    closed: bool = False


class Target(NamedTuple):
    id: int
    commentable_type: str
    commentable_id: str
    status: str = "published"
    title: str | None = None
    url: str | None = None
    owner_email: str | None = None
    closed: bool = False
    opened_at: int = 0
    """When it was created or last reopened. Automatic closing counts from here."""
    total: int = 0
    version: int = 0
    """The site's version at the thread's last public change."""

    @property
    def key(self) -> TargetKey:
        return TargetKey(self.commentable_type, self.commentable_id)

    @property
    def is_published(self) -> bool:
        return self.status == "published"

    @property
    def link(self) -> str | None:
        """The page that shows the thread, where that is known."""
        return self.url or (self.commentable_id if self.commentable_type == URL else None)

    def closes_at(self, auto_close_days: int) -> int | None:
        return self.opened_at + auto_close_days * DAY if auto_close_days and self.id else None

    def is_closed(self, auto_close_days: int, now: int) -> bool:
        closes_at = self.closes_at(auto_close_days)
        return self.closed or (closes_at is not None and closes_at <= now)
