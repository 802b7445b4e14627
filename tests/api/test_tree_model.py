"""Random posts, decisions and deletions, checked on every route against a simple model."""

import random
import re
from dataclasses import dataclass, field

import pytest

from tests.support.api import POST, as_user, ok, refused, where
from vetka.reading import threads

MAX_DEPTH = 8


@dataclass(eq=False)
class Model:
    id: str | None
    parent: Model | None = None
    body: str = ""
    status: str = "pending"
    spam: bool = False
    was_public: bool = False
    children: list = field(default_factory=list)

    @property
    def depth(self):
        return self.parent.depth + 1 if self.parent else -1

    @property
    def shown(self):
        return [child for child in self.children if child.in_tree]

    @property
    def in_tree(self):
        left_a_gap = self.status in ("rejected", "deleted") and self.was_public and not self.spam
        return self.status == "approved" or left_a_gap or bool(self.shown)

    def become(self, status, spam=False):
        self.status, self.spam = status, spam
        self.was_public |= status == "approved"

    def expected(self):
        return [
            (c.id, c.depth, c.body if c.status == "approved" else None, len(c.shown), c.expected())
            for c in self.shown
        ]


def by_comments_api(api, rng, nodes=(), parent_id="", cursor=""):
    nodes = list(nodes)
    while cursor is not None:
        sizes = {"limit": rng.randint(1, 5), "replies_limit": rng.randint(0, 5)}
        page = api.thread(POST, parent_id=parent_id, cursor=cursor, **sizes)
        assert page["data"] or not cursor, "a continuation always shows something"
        nodes += page["data"]
        cursor = page["meta"]["next_cursor"]
    return [
        (
            *(node["id"], node["depth"], node["body"], node["replies_count"]),
            by_comments_api(api, rng, node["replies"], node["id"], node["replies_cursor"]),
        )
        for node in nodes
    ]


def by_posts_api(api, rng):
    roots, cursor = [], ""
    while cursor is not None:
        page = ok(api.post_tree(cursor=cursor, limit=rng.randint(1, 5)))
        roots += page["items"]
        cursor = page["nextCursor"]

    def whole(node):
        children, more = list(node["children"]), node["hasMoreChildren"]
        assert more == (len(children) < node["childrenCount"])
        while more:
            after = children[-1]["commentId"] if children else ""
            [part] = ok(api.post_tree(rootCommentId=node["commentId"], after=after))["items"]
            children += part["children"]
            more = part["hasMoreChildren"]
        return (
            node["commentId"],
            node["depth"],
            node["body"],
            node["childrenCount"],
            list(map(whole, children)),
        )

    return list(map(whole, roots))


def post(api, rng, top, comments):
    answered = rng.choice([top, *comments[-3:], *rng.choices(comments or [top], k=2)])
    body = f"text {len(comments)}"
    response = api.submit(body, POST, as_user(), parent_id=answered.id)
    if answered is not top and answered.status != "approved":
        refused(response, 422, "PARENT_NOT_FOUND")
        return
    parent = answered.parent if answered.depth == MAX_DEPTH else answered
    comment = Model(ok(response, 201)["data"]["id"], parent, body)
    parent.children.append(comment)
    comments.append(comment)
    if rng.random() < 0.85:
        api.decide(comment.id, "approved")
        comment.become("approved")


def decide(api, rng, comments):
    chosen = rng.sample(comments, min(len(comments), rng.randint(1, 3)))
    status = rng.choice(["pending", "approved", "approved", "rejected", "rejected", "deleted"])
    spam = status in ("rejected", "deleted") and rng.random() < 0.5
    items = [{"id": comment.id, "lock_version": api.row(comment.id)["lock_version"]} for comment in chosen]
    ok(api.admin("POST", "/comments/bulk", {"status": status, "is_spam": spam, "items": items}))
    for comment in chosen:
        if comment.status != "deleted":
            comment.become(status, spam)
        elif spam or status == "deleted":
            comment.spam = spam


@pytest.mark.parametrize("seed", range(3))
def test_every_route_agrees_with_the_model(api, seed, monkeypatch):
    monkeypatch.setattr(threads, "BRANCH_REPLIES", 3)
    rng = random.Random(seed)
    api.open_up(POST)
    api.configure("post", premoderation_enabled=True, max_depth=MAX_DEPTH)
    top, comments = Model(None), []
    for step in range(1, 161):
        roll = rng.random()
        if roll < 0.85 - step / 400 or not comments:
            post(api, rng, top, comments)
        elif roll < 0.95:
            decide(api, rng, comments)
        else:
            comment = rng.choice(comments)
            ok(api.delete(f"/api/v1/comments/{comment.id}", headers=as_user()), 204)
            comment.become("deleted", comment.spam)
        approved = {comment.body for comment in comments if comment.status == "approved"}
        assert api.count(POST) == len(approved)
        if step % 20 == 0:
            assert by_comments_api(api, rng) == by_posts_api(api, rng) == top.expected()
            assert api.thread(POST)["meta"]["total"] == len(approved)
            in_block = set(re.findall(r"text \d+", api.get("/embed/block", params=where(POST)).text))
            assert {root.body for root in top.shown[:5]} & approved <= in_block <= approved
