"""The facts that Vetka tells others of. A class's name is the event's type, and its fields the payload."""

from dataclasses import dataclass

from vetka.domain.targets import TargetKey


@dataclass(frozen=True)
class CommentSubmitted:
    comment_id: str
    commentable_type: str
    commentable_id: str
    status: str


@dataclass(frozen=True)
class CommentApproved:
    comment_id: str


@dataclass(frozen=True)
class CommentRejected:
    comment_id: str


@dataclass(frozen=True)
class CommentDeleted:
    comment_id: str


@dataclass(frozen=True)
class CommentReported:
    comment_id: str
    reason: str


@dataclass(frozen=True)
class ThreadChanged:
    commentable_type: str
    commentable_id: str
    cache_tag: str


Event = (
    CommentSubmitted | CommentApproved | CommentRejected | CommentDeleted | CommentReported | ThreadChanged
)


def thread_changed(key: TargetKey) -> ThreadChanged:
    return ThreadChanged(key.type, key.id, key.cache_tag)
