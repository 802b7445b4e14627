"""What the block's templates are given."""

import zlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from vetka.config import Config
from vetka.domain import links
from vetka.domain.cursors import START, encode_cursor
from vetka.domain.nodes import Node
from vetka.reading.block import REPLIES, Excerpt, Part


class Typed(NamedTuple):
    """The state of the form on a page without JavaScript: what was sent, and why it was refused."""

    body: str = ""
    guest_name: str = ""
    guest_email: str = ""
    parent_id: str = ""
    comment_id: str = ""
    """The comment being reported. When it is set, the form is the report form."""
    reason: str = ""
    error: str = ""
    fault: str = "body"
    """The field that gets the focus."""


class Card(NamedTuple):
    """All that one comment's markup depends on, besides its thread's `Look`."""

    id: str
    state: str
    name: str | None
    body: str | None
    is_guest: bool
    is_staff: bool
    created_at: int
    depth: int
    votes: int
    pinned: bool
    has_replies: bool
    answers: tuple[str, str | None] | None
    """The id and the author of the comment that it answers, where that is not its parent."""
    is_copy: bool
    """Shown away from its place in the tree, so with no anchor and no buttons."""


class Look(NamedTuple):
    form_id: str
    votes: bool
    reply_depth: int
    """Comments above this depth can be answered."""
    page_url: str
    """Empty inside a host's page, where a comment's link is an anchor."""

    def permalink(self, comment_id: str) -> str:
        return f"{self.page_url and f'{self.page_url}&comment={comment_id}'}#comment-{comment_id}"


@dataclass(frozen=True)
class Props:
    view: Excerpt
    base: str
    locale: str
    config: Config | None = None
    """Without it, as in the gallery, the block offers no sign-in, mail or live updates."""
    query: Part = field(default_factory=Part)
    typed: Typed = field(default_factory=Typed)
    notice: str = ""
    standalone: bool = False
    viewer_name: str = ""
    """Set only where the answer is not shared between readers."""
    sign_in_url: str = ""

    @cached_property
    def thread_query(self) -> str:
        return links.thread_query(self.view.key)

    @cached_property
    def look(self) -> Look:
        settings = self.view.settings
        return Look(
            form_id=f"vt-{zlib.crc32(self.thread_query.encode()):x}",
            votes=settings.votes_enabled,
            reply_depth=settings.max_depth if self.view.is_open else 0,
            page_url=self.page_url() if self.standalone else "",
        )

    def page_url(self, **params: object) -> str:
        """The values are ids, cursors, numbers and sorts, none of which needs quoting."""
        rest = "".join(f"&{name}={value}" for name, value in params.items())
        return f"{self.base}/embed/page?{self.thread_query}&lang={self.locale}{rest}"

    def card(self, node: Node, *, is_copy: bool = False) -> Card:
        answered = (
            self.view.answered.get(node.reply_to_id or "") if node.reply_to_id != node.parent_id else None
        )
        return Card(
            node.id,
            node.status,
            node.name,
            node.body,
            node.is_guest,
            node.is_staff,
            node.created_at,
            node.depth,
            node.votes,
            node.pinned,
            node.reply_count > 0,
            (answered.id, answered.name) if answered else None,
            is_copy,
        )

    def more_replies(self, node: Node) -> tuple[int, str]:
        """How many of a comment's replies are not shown yet, and the address of the next ones."""
        shown, position = len(node.replies), node.replies_position
        left = node.reply_count - shown
        if node.id in self.view.ancestor_ids:
            shown, position = 0, START
        elif node is self.view.focus:
            # A keyset knows whether more follow, but not how many went before: the link carries that.
            shown += self.query.shown
            left = max(node.reply_count - shown, 1) if self.view.focus_has_more else 0
        return left, self.page_url(parent_id=node.id, cursor=encode_cursor(REPLIES, position), shown=shown)
