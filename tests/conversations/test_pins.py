from tests.support.api import ok, refused
from vetka.actions.pins import MAX_PINNED
from vetka.domain.ids import NIL


def pin(api, comment_id, method="PUT", role="manager"):
    return api.admin(method, f"/comments/{comment_id}/pin", role=role)


def pinned(api, **params):
    return [node["id"] for node in api.thread(**params)["meta"]["pinned"]]


def test_pinned_comments_come_apart_and_keep_their_places(api):
    api.open_up()
    first, second = api.comment(), api.comment()
    reply = api.comment(parent_id=first)
    assert pinned(api) == []
    for comment_id in (second, reply, second):
        assert ok(pin(api, comment_id))["data"] == {"pinned": True}
    page = api.thread()
    assert [(node["id"], node["pinned"]) for node in page["data"]] == [(first, False), (second, True)]
    assert pinned(api) == [reply, second]
    assert pinned(api, cursor=api.thread(limit=1)["meta"]["next_cursor"]) == []
    assert ok(pin(api, reply, "DELETE"))["data"] == {"pinned": False}
    assert pinned(api) == [second]
    actions = [entry["action"] for entry in ok(api.admin("GET", "/audit"))["data"]]
    assert (actions.count("comment.pinned"), actions.count("comment.unpinned")) == (2, 1)


def test_a_hidden_comment_loses_its_pin_and_takes_none(api):
    api.open_up()
    comment = api.comment()
    ok(pin(api, comment))
    api.decide(comment, "rejected")
    assert pinned(api) == []
    refused(pin(api, comment), 422, "VALIDATION_ERROR")
    api.decide(comment, "approved")
    assert pinned(api) == []


def test_a_thread_has_only_so_many_pins(api):
    api.open_up()
    *allowed, extra = (api.comment() for _ in range(MAX_PINNED + 1))
    for comment_id in allowed:
        ok(pin(api, comment_id))
    assert "up to 5" in refused(pin(api, extra), 422, "VALIDATION_ERROR")["detail"]
    ok(pin(api, allowed[0]))
    ok(pin(api, allowed[0], "DELETE"))
    ok(pin(api, extra))


def test_pinning_takes_a_moderator_and_a_comment(api):
    api.open_up()
    comment = api.comment()
    refused(api.put(f"/api/v1/admin/comments/{comment}/pin"), 401, "UNAUTHENTICATED")
    refused(pin(api, comment, role="editor"), 403, "FORBIDDEN")
    refused(pin(api, NIL), 404, "COMMENT_NOT_FOUND")
