"""A node in the comments API's snake_case form."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal, NotRequired, TypedDict

from vetka.domain.clock import to_datetime
from vetka.domain.cursors import encode_cursor
from vetka.domain.markup import render_markdown
from vetka.domain.nodes import Node

Format = Literal["text", "html"]


class NodeAuthor(TypedDict):
    name: str
    is_guest: bool
    is_staff: bool


class NodeJson(TypedDict):
    id: str
    parent_id: str | None
    reply_to_id: str | None
    depth: int
    status: Literal["approved", "pending", "rejected", "deleted", "hidden"]
    author: NodeAuthor | None
    body: str | None
    body_html: NotRequired[str | None]
    created_at: datetime
    votes: int
    pinned: bool
    replies: list[NodeJson]
    replies_count: int
    has_more_replies: bool
    replies_cursor: str | None


def node_json(node: Node, translate: Callable[[str], str], body_format: Format = "text") -> NodeJson:
    body, has_more = node.body, node.has_more_replies
    author: NodeAuthor | None = None
    if body is not None:
        author = {"name": node.display_name(translate), "is_guest": node.is_guest, "is_staff": node.is_staff}
    result: NodeJson = {
        "id": node.id,
        "parent_id": node.parent_id,
        "reply_to_id": node.reply_to_id,
        "depth": node.depth,
        "status": node.status if author or node.status == "deleted" else "hidden",
        "author": author,
        "body": body,
        "created_at": to_datetime(node.created_at),
        "votes": node.votes,
        "pinned": node.pinned,
        "replies": [node_json(reply, translate, body_format) for reply in node.replies],
        "replies_count": node.reply_count,
        "has_more_replies": has_more,
        "replies_cursor": encode_cursor("oldest", node.replies_position) if has_more else None,
    }
    if body_format == "html":
        result["body_html"] = None if body is None else render_markdown(body)
    return result
