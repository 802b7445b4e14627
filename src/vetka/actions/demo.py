"""The demo thread."""

from typing import NamedTuple

from vetka.actions import tree
from vetka.actions.authors import remember
from vetka.actions.targets import put_target
from vetka.actions.unit import Unit, perform
from vetka.domain.actors import User
from vetka.domain.clock import MINUTE
from vetka.domain.comments import Comment, Status
from vetka.domain.ids import new_id
from vetka.domain.paths import MAX_DEPTH
from vetka.domain.targets import TargetKey
from vetka.domain.tree import place
from vetka.site import Site
from vetka.store import targets

DEMO = TargetKey("demo", "welcome")

_EDITOR = User("editor", "Demo Editor", issuer="demo")
_MEMBER = User("member", "Sample Member", issuer="demo")


class _Line(NamedTuple):
    depth: int
    minutes_ago: int
    author: User | str
    body: str
    status: Status = "approved"


_SCRIPT = (
    _Line(0, 2900, _EDITOR, "Welcome! This is a live thread: reply to any comment, or start your own below."),
    _Line(1, 2700, "Curious Guest", "Do I need an account to comment?"),
    _Line(2, 2600, _MEMBER, "No. Guests give a name and an address, and the address is *never* shown."),
    _Line(
        3,
        2500,
        "Curious Guest",
        "Good to know. And this reply is on the fourth level, the deepest by default.",
    ),
    _Line(1, 1500, _MEMBER, "It all works with JavaScript switched off, too."),
    _Line(
        0,
        600,
        _MEMBER,
        "Comments take a little Markdown:\n\n- **bold** and *italic*\n- code, such as `List<String>`\n"
        "- links, such as https://example.org\n\n> And quotations.",
    ),
    _Line(1, 320, "Пример гостя", "А ещё интерфейс говорит по-русски: добавьте к адресу `?lang=ru`."),
    _Line(
        0, 45, "Passing Reader", "New comments wait for a moderator. One is in the console's queue right now."
    ),
    _Line(
        0,
        5,
        "Patient Guest",
        "I am waiting for approval. Once I have it, I show on the demo page.",
        "pending",
    ),
)


def seed_demo(site: Site) -> None:
    """Does nothing if the thread is there already."""
    perform(site, _seed)


def _seed(unit: Unit) -> None:
    if targets.find(unit.tx, DEMO):
        return
    target = put_target(unit, DEMO, {"title": "Vetka demo"})
    branch: list[Comment] = []
    for line in _SCRIPT:
        at = unit.now - line.minutes_ago * MINUTE
        draft = Comment(
            new_id(at), target.id, at, line.status, line.body, was_public=line.status == "approved"
        )
        if isinstance(line.author, User):
            draft = draft._replace(author_id=remember(unit, line.author).id, is_staff=line.author is _EDITOR)
        else:
            draft = draft._replace(guest_name=line.author)
        del branch[line.depth :]
        branch.append(tree.apply_one(unit, None, place(draft, branch[-1] if branch else None, MAX_DEPTH)))
