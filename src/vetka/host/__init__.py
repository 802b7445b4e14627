"""Vetka inside, or beside, a Python site. All of these are also `vetka.<name>`."""

from vetka.domain.actors import Actor, Role, User
from vetka.domain.errors import Refusal, SetupError
from vetka.domain.events import (
    CommentApproved,
    CommentDeleted,
    CommentRejected,
    CommentReported,
    CommentSubmitted,
    Event,
    ThreadChanged,
)
from vetka.domain.notices import Notice, NotificationChannel
from vetka.domain.spam import Candidate, SpamFilter, Verdict
from vetka.domain.targets import TargetInfo
from vetka.hooks import Hooks
from vetka.host.app import App, create_app
from vetka.host.comments import AuthorFields, Comments, TargetFields, connect

__all__ = [
    "Actor",
    "App",
    "AuthorFields",
    "Candidate",
    "CommentApproved",
    "CommentDeleted",
    "CommentRejected",
    "CommentReported",
    "CommentSubmitted",
    "Comments",
    "Event",
    "Hooks",
    "Notice",
    "NotificationChannel",
    "Refusal",
    "Role",
    "SetupError",
    "SpamFilter",
    "TargetFields",
    "TargetInfo",
    "ThreadChanged",
    "User",
    "Verdict",
    "connect",
    "create_app",
]
