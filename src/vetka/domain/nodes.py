"""A comment as readers see it. Both APIs and the block are projections of this."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Self

from vetka.domain.comments import Comment, Status
from vetka.domain.cursors import START, Position
from vetka.domain.errors import N_

DELETED_NAME = N_("Deleted")
ANONYMOUS_NAME = N_("Anonymous")


@dataclass(slots=True)
class Node:
    """A placeholder never holds a text or a name: the query that reads it leaves them out."""

    seq: int
    id: str
    parent_id: str | None
    reply_to_id: str | None
    depth: int
    status: Status
    created_at: int
    reply_count: int
    votes: int
    pinned_at: int | None
    body: str | None
    name: str | None
    """None when the author was erased, and empty when an import gave no name."""
    is_guest: bool
    is_staff: bool
    deleted_by_author: bool
    replies: list[Node] = field(default_factory=list)

    @classmethod
    def for_author(cls, comment: Comment, name: str | None) -> Self:
        """A comment as its own author sees it. Spam looks pending, so that a spammer learns nothing."""
        return cls(
            seq=comment.seq,
            id=comment.id,
            parent_id=comment.parent_id,
            reply_to_id=comment.reply_to_id,
            depth=comment.depth,
            status="pending" if comment.is_spam else comment.status,
            created_at=comment.created_at,
            reply_count=comment.reply_count,
            votes=-comment.rank,
            pinned_at=comment.pinned_at,
            body=comment.body,
            name=name,
            is_guest=comment.author_id is None,
            is_staff=comment.is_staff,
            deleted_by_author=comment.deleted_by_author,
        )

    @property
    def answered_id(self) -> str | None:
        """The comment that it replies to. That is its parent, unless it was too deep to hang there."""
        return self.reply_to_id or self.parent_id

    @property
    def is_placeholder(self) -> bool:
        return self.body is None

    @property
    def pinned(self) -> bool:
        return self.pinned_at is not None

    @property
    def has_more_replies(self) -> bool:
        return len(self.replies) < self.reply_count

    @property
    def position(self) -> Position:
        return Position(self.created_at, self.id, self.votes)

    @property
    def replies_position(self) -> Position:
        """Where its direct replies go on from."""
        return self.replies[-1].position if self.replies else START

    def display_name(self, translate: Callable[[str], str]) -> str:
        return display_name(self.name, translate)


def display_name(name: str | None, translate: Callable[[str], str]) -> str:
    return name or translate(DELETED_NAME if name is None else ANONYMOUS_NAME)


def attach(parents: Iterable[Node], descendants: Iterable[Node]) -> None:
    """Hang `descendants`, which come in depth-first order, under `parents`."""
    known: dict[str | None, Node] = {node.id: node for node in parents}
    for node in descendants:
        known[node.parent_id].replies.append(node)
        known[node.id] = node
