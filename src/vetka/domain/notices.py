"""What people are told about, and the protocol of whatever tells them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True, kw_only=True)
class Notice:
    """A new comment or a report, as it stands at the time of sending. Its texts are plain and unescaped."""

    kind: Literal["comment", "report"]
    comment_id: str
    commentable_type: str
    commentable_id: str
    status: str
    author: str
    is_guest: bool
    body: str
    locale: str
    """The `default_locale` of the target's type."""
    reason: str | None = None
    title: str | None = None
    link: str | None = None
    """To the comment, on its page."""
    owner_email: str | None = None


class NotificationChannel(Protocol):
    @property
    def name(self) -> str:
        """Stored with waiting notices, so it should stay the same from one start to the next."""

    def send(self, notices: Sequence[Notice]) -> object:
        """Deliver one notice, or a burst of them as one digest. Raise to have it tried again."""
