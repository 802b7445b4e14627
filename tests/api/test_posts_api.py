"""The posts API's acceptance criteria, then its continuations and writes."""

import base64
import json
from uuid import UUID, uuid4

import pytest

from tests.support.api import ARTICLE, POST, POST_ID, as_user, ok, refused
from tests.support.planting import chain, plant

URL = f"/api/v1/posts/{POST_ID}/comments"


def ids(nodes):
    return [node["commentId"] for node in nodes]


def flat(nodes):
    return [found for node in nodes for found in (node, *flat(node["children"]))]


def cursor_of(fields):
    return base64.urlsafe_b64encode(json.dumps(fields).encode()).decode()


def test_first_page_has_30_roots_in_order_with_their_children_depth_first(api):
    planted = plant(api.site, POST, [None] * 35 + [0, 0, 35])
    page = ok(api.post_tree())
    assert ids(page["items"]) == planted[:30]
    assert ids(flat(page["items"][:1])) == [planted[0], planted[35], planted[37], planted[36]]
    assert page["hasMore"] is True
    cursor = json.loads(base64.urlsafe_b64decode(page["nextCursor"] + "=="))
    last = page["items"][-1]
    assert cursor == {"ContractVersion": 1, "LastRootCreatedAt": last["createdAt"], "LastRootId": planted[29]}
    rest = ok(api.post_tree(cursor=page["nextCursor"]))
    assert (ids(rest["items"]), rest["hasMore"], rest["nextCursor"]) == (planted[30:35], False, None)


def test_a_branch_ignores_the_cursor(api):
    planted = plant(api.site, POST, [None, None, 1, 2])
    page = ok(api.post_tree(rootCommentId=planted[1].upper(), cursor="not a cursor"))
    assert ids(flat(page["items"])) == planted[1:]
    assert (page["nextCursor"], page["hasMore"]) == (None, False)


def test_placeholders_keep_their_children_and_hide_text_and_author(api):
    api.open_up(POST)
    hidden = api.comment("hidden words", POST)
    deleted = api.comment("deleted words", POST, as_user(), parent_id=hidden)
    kept = api.comment("kept", POST, parent_id=deleted)
    api.decide(hidden, "rejected")
    ok(api.delete(f"/api/v1/comments/{deleted}", headers=as_user()), 204)
    nodes = flat(ok(api.post_tree(lang="ru"))["items"])
    assert [
        (n["commentId"], n["status"], n["statusLabel"], n["body"], n["authorDisplayName"]) for n in nodes
    ] == [
        (hidden, "HiddenByModerator", "Скрыто модератором", None, None),
        (deleted, "DeletedByAuthor", "Удалено автором", None, None),
        (kept, "Visible", None, "kept", "Sample Guest"),
    ]


@pytest.mark.parametrize("status", ["draft", "unpublished", "archived", "deleted"])
def test_a_post_that_is_not_published_looks_like_one_that_does_not_exist(api, status):
    [root] = plant(api.site, POST, [None])
    ok(api.post_tree())
    api.register(POST, status=status)
    problem = refused(api.post_tree(lang="ru"), 404, "NEWS_POST_NOT_FOUND")
    assert problem["detail"] == "Пост не найден"
    assert problem == api.post_tree(str(uuid4()), lang="ru").json()
    refused(api.post_tree(), 404, "NEWS_POST_NOT_FOUND")
    refused(api.post_tree(rootCommentId=root), 404, "NEWS_POST_NOT_FOUND")
    refused(api.post(URL, json={"body": "x"}, headers=as_user()), 404, "NEWS_POST_NOT_FOUND")


def test_a_broken_cursor_is_refused_and_the_first_page_still_works(api):
    plant(api.site, POST, [None])
    good = {"ContractVersion": 1, "LastRootCreatedAt": "2020-01-01T00:00:00+03:00", "LastRootId": POST_ID}
    assert len(ok(api.post_tree(cursor=cursor_of(good)))["items"]) == 1
    changes = [
        {"ContractVersion": 2},
        {"ContractVersion": True},
        {"LastRootId": "x"},
        {"LastRootCreatedAt": None},
    ]
    for cursor in ["%%%", "я", "AAAA", cursor_of([]), *(cursor_of(good | change) for change in changes)]:
        problem = refused(api.post_tree(cursor=cursor, lang="ru"), 400, "NEWS_COMMENT_CURSOR_INVALID")
        assert problem["detail"] == "Курсор устарел — обновите обсуждение"
    assert len(ok(api.post_tree())["items"]) == 1


def test_a_bad_limit_or_id_is_a_validation_error(api):
    api.register(POST)
    for limit in (0, 51, -1, "x", 10**30):
        problem = refused(api.post_tree(limit=limit, lang="ru"), 400, "VALIDATION_ERROR")
        assert problem["detail"] == "Некорректные параметры запроса"
    for post_id in (UUID(int=0), "42"):
        refused(api.post_tree(post_id), 400, "VALIDATION_ERROR")
    assert ok(api.post_tree(POST_ID.upper(), limit=50))["items"] == []


def test_the_cursor_is_checked_first_and_the_post_last(api):
    refused(api.post_tree("42", cursor="!", limit=0), 400, "NEWS_COMMENT_CURSOR_INVALID")
    refused(api.post_tree(limit=0), 400, "VALIDATION_ERROR")


def test_a_root_from_elsewhere_gives_no_items(api):
    api.register(POST)
    [foreign] = plant(api.site, ARTICLE, [None])
    pending = api.comment(target=POST)
    for root in (foreign, pending, str(uuid4())):
        assert ok(api.post_tree(rootCommentId=root)) == {"items": [], "nextCursor": None, "hasMore": False}


def test_a_branch_deeper_than_six_stops_there_and_goes_on_by_its_last_node(api):
    planted = plant(api.site, POST, chain(15))
    nodes = flat(ok(api.post_tree())["items"])
    assert [node["depth"] for node in nodes] == list(range(7))
    assert [node["hasMoreChildren"] for node in nodes] == [False] * 6 + [True]
    assert nodes[-1]["childrenCount"] == 1
    deeper = flat(ok(api.post_tree(rootCommentId=planted[6]))["items"])
    assert [node["depth"] for node in deeper] == list(range(6, 13))
    assert deeper[-1]["hasMoreChildren"] is True


def test_a_wide_branch_goes_on_after_a_reply_even_one_that_has_left_the_tree(api):
    root, *replies = plant(api.site, POST, [None] + [0] * 560)
    [node] = ok(api.post_tree())["items"]
    assert (ids(node["children"]), node["childrenCount"], node["hasMoreChildren"]) == (
        replies[:50],
        560,
        True,
    )
    api.decide(replies[49], "rejected", is_spam=True)
    [node] = ok(api.post_tree(rootCommentId=root, after=replies[49]))["items"]
    assert (ids(node["children"]), node["hasMoreChildren"]) == (replies[50:550], True)
    [node] = ok(api.post_tree(rootCommentId=root, after=replies[549]))["items"]
    assert (ids(node["children"]), node["hasMoreChildren"]) == (replies[550:], False)
    refused(api.post_tree(rootCommentId=root, after=root), 400, "VALIDATION_ERROR")


def test_roots_of_one_instant_each_come_once(api):
    planted = plant(api.site, POST, [None] * 100, step=0)
    seen, cursor = [], ""
    while cursor is not None:
        page = ok(api.post_tree(limit=7, cursor=cursor))
        seen += ids(page["items"])
        cursor = page["nextCursor"]
    assert seen == sorted(planted)


def test_posting_needs_a_user_and_waits_for_a_moderator(api):
    api.register(POST)
    refused(api.post(URL, json={"body": "hello"}), 401, "UNAUTHENTICATED")
    node = ok(api.post(URL, json={"body": "hello"}, headers=as_user()), 201)
    assert (node["status"], node["body"], node["isGuest"]) == ("Pending", "hello", False)
    assert UUID(node["commentId"]).version == 7
    assert ok(api.post_tree())["items"] == []
    reply = {"body": "a reply", "parentCommentId": node["commentId"]}
    problem = refused(api.post(URL, json=reply, headers=as_user()), 422, "PARENT_NOT_FOUND")
    assert list(problem["errors"]) == ["parentCommentId"]
    api.decide(node["commentId"], "approved")
    assert ok(api.post_tree())["items"] == [node | {"status": "Visible"}]
    for form in ({"body": " "}, {"body": "x", "status": "Visible"}):
        refused(api.post(URL, json=form, headers=as_user()), 400, "VALIDATION_ERROR")
