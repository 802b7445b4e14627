import random

import pytest

from tests.support.api import POST, as_user, ok, refused


def all_pages(api, sort, limit):
    found, cursor = [], ""
    while cursor is not None:
        page = api.thread(POST, sort=sort, limit=limit, cursor=cursor)
        found += [node["id"] for node in page["data"]]
        cursor = page["meta"]["next_cursor"]
    return found


def upvote(api, comment_id, times):
    for voter in range(times):
        ok(api.put(f"/api/v1/comments/{comment_id}/vote", headers=as_user(str(voter))))


@pytest.fixture
def roots(api):
    """Each root's votes, oldest first, with many ties."""
    api.open_up(POST)
    rng = random.Random(7)
    votes = {api.comment(target=POST): rng.randrange(4) for _ in range(14)}
    for comment_id, times in votes.items():
        upvote(api, comment_id, times)
    return votes


def test_every_sort_gives_each_root_once_whatever_the_page_size(api, roots):
    orders = {
        "oldest": list(roots),
        "newest": list(reversed(roots)),
        "top": sorted(roots, key=lambda comment_id: -roots[comment_id]),
    }
    for sort, expected in orders.items():
        for limit in (1, 3, 14, 50):
            assert all_pages(api, sort, limit) == expected
    cursor = api.thread(POST, sort="top", limit=1)["meta"]["next_cursor"]
    refused(api.read(POST, sort="oldest", cursor=cursor), 422, "CURSOR_INVALID")


def test_votes_and_pins_reorder_neither_replies_nor_the_posts_api(api, roots):
    last = list(roots)[-1]
    replies = [api.comment(target=POST, parent_id=last) for _ in range(2)]
    upvote(api, last, 5)
    upvote(api, replies[1], 2)
    ok(api.admin("PUT", f"/comments/{last}/pin"))
    for sort in ("top", "newest"):
        first = api.thread(POST, sort=sort)["data"][0]
        assert (first["id"], [reply["id"] for reply in first["replies"]]) == (last, replies)
    assert [item["commentId"] for item in ok(api.post_tree(sort="top"))["items"]] == list(roots)
