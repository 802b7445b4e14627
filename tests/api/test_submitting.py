import time

import pytest

from tests.support.api import ARTICLE, POST, SITE, as_staff, as_user, ok, refused, where
from vetka.domain import clock


@pytest.fixture
def api(api):
    api.register()
    return api


@pytest.fixture
def later(monkeypatch):
    """`later(seconds)` moves the server's clock on."""
    return lambda seconds: monkeypatch.setattr(clock, "now", lambda: int((time.time() + seconds) * 1e6))


def from_address(address):
    return {"X-Forwarded-For": address}


def test_a_guests_comment_is_hidden_until_approved_and_their_address_never_shows(api):
    answer = ok(api.submit("hello"), 201)
    assert answer["data"]["status"] == "pending"
    assert "awaiting moderation" in answer["meta"]["message"]
    assert (api.thread()["data"], api.count()) == ([], 0)
    api.decide(answer["data"]["id"], "approved")
    assert api.thread()["data"] == [answer["data"] | {"status": "approved"}]
    assert answer["data"]["author"] == {"name": "Sample Guest", "is_guest": True, "is_staff": False}
    assert "guest@example.org" not in api.read().text


def test_staff_are_exempt_from_premoderation_and_the_rate_limit(api):
    for _ in range(5):
        node = ok(api.submit(headers=as_staff("editor")), 201)["data"]
        assert (node["status"], node["author"]["is_staff"]) == ("approved", True)


def test_a_guest_who_types_a_users_address_and_name_gains_nothing(api):
    api.comment(headers=as_user("7", "Member", email="member@example.org", email_verified=True))
    row = api.row(api.comment(guest_name="Member", guest_email="member@example.org"))
    assert (row["user_id"], row["is_staff"], row["status"]) == (None, False, "pending")


def test_each_bad_field_is_named_and_nothing_is_used_up(api):
    cases = {
        "guest_name": ["", "<script>x</script>", "n" * 101, None],
        "guest_email": [
            "",
            "nobody",
            "A <a@example.org>",
            "<script>@example.org",
            "a@example.org\nBcc: b@c.d",
        ],
        "body": [" \n", "<img src=x onerror=alert(1)>", 5],
        "status": ["approved"],
        "commentable_id": ["", "a\0b", "x" * 256, True],
    }
    for field, values in cases.items():
        for value in values:
            problem = refused(api.submit(**{field: value}), 422, "VALIDATION_ERROR")
            assert all(name.startswith(field) for name in problem["errors"]), problem
    ok(api.submit(), 201)


def test_text_is_cleaned_on_saving(api):
    row = api.row(
        api.comment("<script>alert(1)</script>a\0 < b\r\nList<String> ", guest_name="<script>x</script>O'B")
    )
    assert (row["body"], row["guest_name"]) == ("a < b\nList<String>", "O'B")


def test_length_is_in_code_points_and_text_is_never_cut(api):
    body = "😀" * 1000 + "\r\n" + "я" * 999
    assert len(api.row(api.comment(body))["body"]) == 2000
    problem = refused(api.submit(body + "!"), 422, "BODY_TOO_LONG")
    assert "2000" in problem["errors"]["body"][0]


def test_a_reply_needs_an_approved_parent_in_the_same_thread(api):
    pending = api.comment()
    api.open_up(POST)
    foreign, deleted = api.comment(target=POST), api.comment()
    api.decide(deleted, "deleted")
    for parent in (pending, foreign, deleted, "nonsense", "\0"):
        refused(api.submit(parent_id=parent), 422, "PARENT_NOT_FOUND")


@pytest.mark.parametrize(("target", "max_depth"), [(ARTICLE, 3), (POST, 6)])
def test_a_reply_at_the_depth_limit_is_flattened(api, target, max_depth):
    api.open_up(target)
    ids = [None]
    for _ in range(max_depth + 1):
        ids.append(api.comment(target=target, parent_id=ids[-1]))
    node = ok(api.submit(target=target, parent_id=ids[-1]), 201)["data"]
    assert (node["depth"], node["parent_id"], node["reply_to_id"]) == (max_depth, ids[-2], ids[-1])
    api.configure(target[0], max_depth=0)
    node = ok(api.submit(target=target, parent_id=ids[-1]), 201)["data"]
    assert (node["depth"], node["parent_id"], node["reply_to_id"]) == (0, None, ids[-1])


def test_the_honeypot_stores_spam_that_looks_pending(api):
    honest = ok(api.submit(), 201)
    api.open_up()
    trapped = ok(api.submit(subject="cheap pills"), 201)
    assert (trapped["data"]["status"], trapped["meta"]["message"]) == ("pending", honest["meta"]["message"])
    row = api.row(trapped["data"]["id"])
    assert (row["status"], row["is_spam"], api.count()) == ("rejected", True, 0)
    token = {"X-Author-Token": trapped["meta"]["author_token"]}
    [own] = ok(api.get("/api/v1/comments/mine", params=where(ARTICLE), headers=token))["data"]
    assert own == trapped["data"]


def test_the_rate_limit_counts_by_user_or_network_and_slides(api, later):
    for index in range(3):
        api.comment(headers=from_address(f"2001:db8::{index}"), guest_email=f"{index}@example.org")
        api.comment(headers=as_user() | from_address(f"192.0.2.{index}"))
    response = api.submit(headers=from_address("2001:db8::ffff"))
    refused(response, 422, "RATE_LIMITED")
    assert 0 < int(response.headers["Retry-After"]) <= 60
    refused(api.submit(headers=as_user()), 422, "RATE_LIMITED")
    api.comment(headers=from_address("2001:db8:0:1::1"))
    api.comment(headers=as_user("2"))
    later(61)
    api.comment(headers=from_address("2001:db8::ffff"))


def test_only_what_a_trusted_proxy_saw_is_believed(api, start):
    api.configure(rate_limit_per_minute=1)
    api.comment(headers=from_address("198.51.100.1, 192.0.2.7, 127.0.0.1"))
    refused(api.submit(headers=from_address("198.51.100.2, 192.0.2.7:4711")), 422, "RATE_LIMITED")
    direct = start(trusted_proxies="192.0.2.1")
    direct.comment(headers=from_address("198.51.100.3"))
    refused(direct.submit(headers=from_address("198.51.100.4")), 422, "RATE_LIMITED")


def test_a_repeat_with_its_key_gets_the_first_answer(api, later):
    key = {"Idempotency-Key": "k1"}
    first = ok(api.submit("once", headers=key), 201)
    api.decide(first["data"]["id"], "approved")
    for _ in range(4):
        assert ok(api.submit("once", headers=key), 201) == first
    refused(api.submit("another", headers=key), 422, "IDEMPOTENCY_KEY_REUSED")
    assert api.comment("once", headers=key | as_user()) != first["data"]["id"]
    assert api.comment("once", headers={"Idempotency-Key": "k2"}) != first["data"]["id"]
    later(24 * 3600 + 1)
    assert api.comment("once", headers=key) != first["data"]["id"]


def test_the_same_text_is_a_duplicate_for_five_minutes_unless_deleted(api, later):
    first = api.comment("same")
    for _ in range(4):
        refused(api.submit("same ", guest_email="GUEST@example.org"), 409, "COMMENT_DUPLICATE")
    api.decide(first, "deleted")
    api.comment("same")
    later(301)
    api.comment("same")


def test_the_switches(api):
    api.open_up()
    kept = api.comment()
    api.configure(guest_allowed=False)
    refused(api.submit(), 401, "UNAUTHENTICATED")
    api.configure(public_submission_enabled=False)
    refused(api.submit(headers=as_user()), 403, "SUBMISSION_DISABLED")
    api.decide(kept, "approved")
    assert api.count() == 1
    api.configure(public_submission_enabled=True, enabled=False)
    refused(api.submit(headers=as_user()), 403, "SUBMISSION_DISABLED")
    assert (api.thread()["data"], api.count(), ok(api.post_tree())["items"]) == ([], 0, [])
    api.configure(enabled=True)
    assert [node["id"] for node in api.thread()["data"]] == [kept]


def test_a_closed_thread_is_readable_and_takes_nothing(api, later):
    api.register(closed=True)
    refused(api.submit(), 403, "THREAD_CLOSED")
    api.register(closed=False)
    api.configure(auto_close_days=2)
    assert api.thread()["meta"]["closed"] is False
    later(2 * 24 * 3600)
    assert api.thread()["meta"]["closed"] is True
    refused(api.submit(), 403, "THREAD_CLOSED")


def test_a_page_of_our_site_needs_no_registration(api):
    page = ("url", f"{SITE}/я/")
    assert api.thread(page)["data"] == []
    assert ok(api.admin("GET", "/targets", commentable_type="url"))["data"] == []
    first = api.comment(
        target=("url", "http://WWW.example.org//%D1%8F/index.html?fbclid=1#top"), page_title="Title"
    )
    titles = lambda: [t["title"] for t in ok(api.admin("GET", "/targets", commentable_type="url"))["data"]]  # noqa: E731
    assert titles() == [None]
    api.decide(first, "approved")
    assert (titles(), api.count(page)) == (["Title"], 1)
    api.register(page, closed=True)
    refused(api.submit(target=("url", f"{SITE}////я")), 403, "THREAD_CLOSED")
    elsewhere = ("url", "https://elsewhere.example/")
    assert refused(api.read(elsewhere), 404, "TARGET_NOT_FOUND") == api.submit(target=elsewhere).json()


def test_authors_delete_only_their_own_comments(api):
    api.open_up()
    answer = ok(api.submit(), 201)
    token = {"X-Author-Token": answer["meta"]["author_token"]}
    first, second, users = answer["data"]["id"], api.comment(headers=token), api.comment(headers=as_user())

    def mine(headers):
        return ok(api.get("/api/v1/comments/mine", params=where(ARTICLE), headers=headers))["data"]

    assert [node["id"] for node in mine(token)] == [second, first]
    assert [node["id"] for node in mine(as_user())] == [users]
    url = f"/api/v1/comments/{first}"
    refused(api.delete(url), 401, "UNAUTHENTICATED")
    refused(api.delete(url, headers={"X-Author-Token": f"{first}.{'0' * 32}"}), 401, "UNAUTHENTICATED")
    refused(api.delete(url, headers=as_user()), 403, "FORBIDDEN")
    refused(api.delete(f"/api/v1/comments/{users}", headers=token), 403, "FORBIDDEN")
    for _ in range(2):
        ok(api.delete(url, headers=token), 204)
        assert api.count() == 2
    row = api.row(first)
    assert (row["status"], row["body"], row["guest_name"], row["guest_email"]) == (
        "deleted",
        None,
        None,
        None,
    )
    assert [node["id"] for node in mine(token)] == [second]
