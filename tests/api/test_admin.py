from uuid import uuid4

import pytest

from tests.support.api import ARTICLE, POST, as_user, ok, refused, where
from tests.support.planting import plant
from vetka.domain import clock
from vetka.store import outbox


def every(api, path, **params):
    rows, cursor = [], ""
    while cursor is not None:
        page = ok(api.admin("GET", path, cursor=cursor, limit=3, **params))
        rows += page["data"]
        cursor = page["meta"]["next_cursor"]
    return rows


def take_events(api, kind):
    """The payloads of one kind of event, since the last call."""

    def take(tx):
        events = outbox.due(tx, outbox.EVENTS, clock.LATEST, 10_000)
        outbox.remove(tx, events)
        return [event.payload for event in events if event.kind == kind]

    return api.site.db.write(take)


def report(api, comment_id, reason="Rude", **headers):
    return api.post(f"/api/v1/comments/{comment_id}/report", json={"reason": reason}, headers=headers)


def test_a_stale_version_conflicts_and_deletion_is_final(api):
    api.register()
    comment = api.comment()
    put = lambda **form: api.admin("PUT", f"/comments/{comment}", form)  # noqa: E731
    assert ok(put(status="approved", lock_version=1))["data"]["lock_version"] == 2
    refused(put(status="rejected", lock_version=1), 409, "VERSION_CONFLICT")
    refused(put(status="approved", is_spam=True, lock_version=2), 422, "VALIDATION_ERROR")
    ok(put(status="deleted", lock_version=2))
    assert (
        "already been deleted"
        in refused(put(status="approved", lock_version=3), 409, "COMMENT_DELETED")["detail"]
    )
    assert [node["status"] for node in api.thread()["data"]] == ["deleted"]
    row = ok(put(status="deleted", is_spam=True, lock_version=3))["data"]
    assert (row["status"], row["is_spam"], api.thread()["data"]) == ("deleted", True, [])
    refused(api.admin("GET", f"/comments/{uuid4()}"), 404, "COMMENT_NOT_FOUND")


def test_bulk_gives_an_outcome_for_each_item(api):
    good, stale, gone = plant(api.site, ARTICLE, [None] * 3, status="pending")
    api.decide(gone, "deleted")
    items = [{"id": i, "lock_version": v} for i, v in ((good, 1), (stale, 9), (gone, 2), ("nothing", 1))]
    outcomes = ok(api.admin("POST", "/comments/bulk", {"status": "approved", "items": items}, "manager"))[
        "data"
    ]
    assert [o["code"] for o in outcomes] == [None, "VERSION_CONFLICT", "COMMENT_DELETED", "COMMENT_NOT_FOUND"]
    assert api.count() == 1
    refused(
        api.admin("POST", "/comments/bulk", {"status": "deleted", "items": items}, "manager"),
        403,
        "FORBIDDEN",
    )
    refused(
        api.admin("POST", "/comments/bulk", {"status": "approved", "items": items * 126}),
        422,
        "VALIDATION_ERROR",
    )


def test_lists_filter_and_page(api):
    pending = plant(api.site, ARTICLE, [None] * 7, status="pending", step=0)
    rejected, spam, approved = plant(api.site, POST, [None] * 3)
    api.decide(rejected, "rejected")
    api.decide(spam, "rejected", is_spam=True)
    listed = lambda **params: sorted(row["id"] for row in every(api, "/comments", **params))  # noqa: E731
    assert listed(status="pending") == sorted(pending)
    assert listed(status="rejected") == [rejected, spam]
    assert listed(commentable_type="post") == [rejected, spam, approved]
    assert listed(commentable_type="article", commentable_id="1", q="planted 6") == [pending[6]]
    assert listed(commentable_type="article", commentable_id="2") == []
    assert len(listed()) == 10


def test_reports_count_once_for_each_person_and_are_limited(api):
    comments = plant(api.site, ARTICLE, [None] * 7)
    for _ in range(7):
        ok(report(api, comments[0]), 201)
    ok(report(api, comments[0], **as_user("9")), 201)
    by_user, by_guest = every(api, "/reports", status="open")
    assert (by_user["reporter_user_id"], by_guest["reason"]) == ("9", "Rude")
    ok(api.admin("PUT", f"/reports/{by_guest['id']}", {"status": "dismissed"}))
    assert every(api, "/reports", status="open") == [by_user]
    refused(report(api, comments[1], "x" * 501), 422, "VALIDATION_ERROR")
    for comment in comments[1:5]:
        ok(report(api, comment), 201)
    refused(report(api, comments[5]), 422, "RATE_LIMITED")


def test_a_banned_persons_report_is_taken_and_reaches_nobody(api):
    [comment] = plant(api.site, ARTICLE, [None])
    ok(api.admin("POST", "/bans", {"kind": "user", "value": "9"}), 201)
    ok(api.admin("POST", "/bans", {"kind": "network", "value": "192.0.2.1"}), 201)
    for headers in (as_user("9"), {"X-Forwarded-For": "192.0.2.1"}):
        assert ok(report(api, comment, **headers), 201) == ok(report(api, comment, **headers), 201)
    assert (every(api, "/reports", status="open"), take_events(api, "CommentReported")) == ([], [])
    ok(report(api, comment), 201)
    assert len(every(api, "/reports", status="open")) == len(take_events(api, "CommentReported")) == 1


def test_only_a_visible_comment_can_be_reported(api):
    deleted, visible = plant(api.site, ARTICLE, [None] * 2)
    api.decide(deleted, "deleted")
    for comment in (deleted, api.comment(), uuid4(), "nonsense"):
        refused(report(api, comment), 404, "COMMENT_NOT_FOUND")
    api.register(status="draft")
    refused(report(api, visible), 404, "COMMENT_NOT_FOUND")
    assert api.count() == 0


def test_an_omitted_target_field_keeps_its_value(api):
    api.register(title="First", url="https://example.org/a", closed=True)
    target = api.register(title=None, status="archived")
    assert (target["title"], target["url"], target["closed"]) == (None, "https://example.org/a", True)
    for details in ({"url": "javascript:alert(1)"}, {"status": "gone"}, {"owner_email": "x"}):
        refused(api.admin("PUT", "/targets/article/1", details), 422, "VALIDATION_ERROR")


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_hosts_blank_columns_mean_none(api):
    api.register(url="https://example.org/a", owner_email="owner@example.org")
    target = api.register(url="", owner_email="")
    assert (target["url"], target["owner_email"]) == (None, None)
    assert ok(api.admin("PUT", "/authors/1", {"display_name": "A", "email": ""}))["data"]["email"] is None


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_refusal_of_authors_in_bulk_names_its_cause(api):
    def problem(item):
        items = [{"id": 1, "display_name": "A"}, item]
        return refused(api.admin("POST", "/authors/bulk", {"items": items}), 422, "VALIDATION_ERROR")

    assert "Author 77 " in problem({"id": 77})["detail"]
    assert problem({"id": 1.5, "display_name": "B"})["errors"] == {"items.1.id": ["Give a text."]}
    assert list(api.submit(target=("article", True)).json()["errors"]) == ["commentable_id"]


def test_targets_in_bulk_are_all_or_nothing(api):
    items = [{"commentable_type": "item", "commentable_id": number} for number in range(1000)]
    broken = [*items[:5], {"commentable_type": "url", "commentable_id": "nowhere"}]
    problem = refused(api.admin("POST", "/targets/bulk", {"items": broken}), 422, "VALIDATION_ERROR")
    assert list(problem["errors"]) == ["items.5.commentable_id"]
    assert every(api, "/targets") == []
    ok(api.admin("POST", "/targets/bulk", {"items": items[:7]}))
    assert [target["commentable_id"] for target in every(api, "/targets")] == list("0123456")
    assert len(ok(api.admin("POST", "/targets/bulk", {"items": items}))["data"]) == 1000
    ok(api.submit(target=("item", 999)), 201)


def test_a_target_named_twice_in_bulk_gets_both_changes(api):
    items = [where(ARTICLE) | details for details in ({"title": "First"}, {"closed": True})]
    ok(api.admin("POST", "/targets/bulk", {"items": items}))
    [target] = every(api, "/targets")
    assert (target["title"], target["closed"]) == ("First", True)


def test_a_types_settings_override_the_sites(api):
    assert (api.configure()["max_depth"], api.configure("post")["max_depth"]) == (3, 6)
    api.configure(max_body_length=10)
    assert api.configure("post", guest_allowed=False)["max_body_length"] == 10
    assert api.configure("post", max_body_length=20)["max_body_length"] == 20
    assert api.configure("post", max_body_length=None)["max_body_length"] == 10
    assert ok(api.admin("GET", "/settings"))["data"]["guest_allowed"] is True


def test_a_setting_that_readers_can_see_tells_hosts_to_purge_the_threads_it_reaches(api):
    articles = [("article", str(number)) for number in range(5)]
    for target in (*articles, POST):
        api.register(target)
    api.register(("article", "draft"), status="draft")

    def purged(commentable_type="", **values):
        take_events(api, "ThreadChanged")
        api.configure(commentable_type, **values)
        return [(e["commentable_type"], e["commentable_id"]) for e in take_events(api, "ThreadChanged")]

    assert purged(enabled=True, rate_limit_per_minute=9) == []
    assert purged(max_depth=3) == [POST]
    assert purged(guest_allowed=False) == [*articles, POST]
    assert purged("post", enabled=False) == [POST]
    assert purged(enabled=False) == articles
    assert purged(enabled=None) == articles
    assert purged("post", enabled=None) == [POST]


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_bad_setting_changes_nothing(api):
    for bad in ({"max_depth": -1}, {"enabled": "no"}, {"colour": None}, {"default_locale": "xx"}):
        refused(api.admin("PUT", "/settings", {"guest_allowed": False} | bad), 422, "VALIDATION_ERROR")
    assert ok(api.admin("GET", "/settings"))["data"]["guest_allowed"] is True


def test_the_audit_log_says_who_did_what_and_holds_no_text(api):
    api.register()
    comment = api.comment("private words")
    api.decide(comment, "approved")
    api.configure(owner_email="owner@example.org")
    entries = every(api, "/audit")
    assert [(e["actor"], e["action"], e["subject"]) for e in entries] == [
        ("host:staff-admin", "setting.changed", "owner_email"),
        ("host:staff-admin", "comment.approved", comment),
    ]
    assert "private" not in str(entries)
    assert "owner@" not in str(entries)
