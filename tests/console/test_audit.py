"""The audit log, in words."""

import re
from pathlib import Path

import vetka
from tests.support.api import ok
from vetka.actions.closing import set_closed
from vetka.domain.actors import OPERATOR
from vetka.domain.targets import TargetKey
from vetka.web.console.audit_wording import ACTIONS


def lines(console, **query):
    rows = console.open("/audit", **query).html.xpath("//ul[contains(@class, 'rows')]/li/div")
    return [" ".join(row.text_content().split()) for row in rows]


def test_entries_are_worded_in_the_readers_language(console, api):
    comment_id = api.comment()
    console.decide("spam", comment_id)
    api.configure("post", guest_allowed=False)
    api.configure(max_depth=None)
    ok(api.admin("PUT", "/word-lists", {"block": ["one", "two"]}))
    set_closed(api.site, OPERATOR, TargetKey("article", "1"), closed=True)
    short = f"…{comment_id[-6:]}"
    assert lines(console)[:5] == [
        "Operator · Discussion closed: article:1",
        "host:staff-admin · Word list changed: Reject as spam (entries: 2)",
        "host:staff-admin · Setting changed: Deepest reply level (now: Inherited)",
        "host:staff-admin · Setting changed: Let guests comment (page type: post, now: Off)",
        f"host:staff-admin · Comment rejected: {short} (previous status: Pending, marked as spam)",
    ]
    russian = lines(console, lang="ru")[:5]
    assert russian[0] == "Оператор · Обсуждение закрыто: article:1"
    assert not re.search("[a-z]", re.sub(f"host:staff-admin|article|post|{short}", "", " ".join(russian)))


def test_every_action_in_the_source_has_its_words():
    source = "".join(path.read_text("utf-8") for path in Path(vetka.__file__).parent.rglob("*.py"))
    calls = re.findall(r"unit\.audit\(\w+, (\"[^,]+),", source)
    named = {code for call in calls for code in re.findall(r'"([\w.]+)"', call)}
    assert {"import", "comment.unpinned"} <= named <= ACTIONS.keys()
