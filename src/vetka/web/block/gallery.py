"""Sample props for every state of the block. They touch no database."""

from dataclasses import replace
from itertools import count
from typing import Any
from uuid import UUID

from vetka.domain import clock
from vetka.domain.errors import N_, Code, Refusal
from vetka.domain.nodes import Node
from vetka.domain.settings import Settings
from vetka.domain.targets import TargetKey
from vetka.i18n import translations
from vetka.reading.block import Excerpt
from vetka.web.block.props import Props, Typed

_FIRST_TIME = 1_750_000_000 * clock.SECOND
_CODE = "result = [transform(row) for row in rows if row.is_visible and row.depth <= settings.max_depth]"


class _Samples:
    def __init__(self, base: str, locale: str) -> None:
        self.base = base
        self.locale = locale
        self.say = translations(locale).gettext
        self.numbers = count(1)

    def node(self, name: str | None, body: str | None, *replies: Node, **changes: Any) -> Node:
        number = next(self.numbers)
        node = Node(
            seq=number,
            id=str(UUID(int=number)),
            parent_id=None,
            reply_to_id=None,
            depth=0,
            status="approved",
            created_at=_FIRST_TIME,
            reply_count=len(replies),
            votes=0,
            pinned_at=None,
            body=body and self.say(body),
            name=name and self.say(name),
            is_guest=False,
            is_staff=False,
            deleted_by_author=False,
            replies=list(replies),
        )
        return replace(node, **changes)

    def question(self, *replies: Node, **changes: Any) -> Node:
        body = N_("Does this work with **JavaScript turned off**?")
        return self.node(N_("Sample Reader"), body, *replies, **changes)

    def props(self, *nodes: Node, typed: Typed | None = None, **changes: Any) -> Props:
        key = TargetKey("sample", str(next(self.numbers)))
        total = sum(1 + node.reply_count for node in nodes)
        view = Excerpt(key=key, settings=Settings(), total=total, nodes=list(nodes))
        return Props(replace(view, **changes), self.base, self.locale, typed=typed or Typed())


def states(base: str, locale: str) -> list[tuple[str, Props]]:
    """Each state's name, and props that show it."""
    samples = _Samples(base, locale)
    node, question, props = samples.node, samples.question, samples.props
    staff, guest = N_("Sample Editor"), N_("Sample Guest")
    thanks = N_("Thanks, that helps.")

    answer = node(
        staff, N_("It does: reading, replying and reporting are plain forms."), is_staff=True, depth=1
    )
    flattened = node(guest, thanks, is_guest=True, depth=3, reply_to_id=answer.id)
    pinned = node(staff, N_("Please be kind to each other."), is_staff=True, pinned_at=_FIRST_TIME)
    too_often = Refusal(Code.RATE_LIMITED, seconds=40).detail(samples.say)
    return [
        (
            N_("A thread: marks, votes, a pinned comment and more to load"),
            props(
                question(answer, flattened, votes=12, reply_count=7),
                pinned=[pinned],
                answered={answer.id: answer},
                next_cursor="sample",
            ),
        ),
        (N_("Empty"), props()),
        (N_("One's own comment, awaiting moderation"), props(question(status="pending"), total=0)),
        (
            N_("Closed, with placeholders and an erased author"),
            props(
                node(None, None, node(None, thanks, depth=1), status="deleted"),
                node(None, None, status="rejected"),
                closed=True,
                total=1,
            ),
        ),
        (N_("The kill switch"), props(question(), settings=Settings(public_submission_enabled=False))),
        (N_("Guests are off"), replace(props(settings=Settings(guest_allowed=False)), sign_in_url="#")),
        (
            N_("An error, and the consent line"),
            props(
                typed=Typed(body=samples.say(thanks), error=too_often),
                settings=Settings(privacy_policy_url="https://example.org/privacy"),
            ),
        ),
        (
            N_("Markdown, long words and right-to-left text"),
            props(
                node(guest, f"> *a* **b** `c`\n\n1. one\n2. https://example.org\n\n```\n{_CODE}\n```"),
                node("W" * 100, "long" * 60),
                node("قارئ تجريبي", "مرحبا API!"),
                closed=True,
            ),
        ),
    ]
