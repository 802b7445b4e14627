import re

import pytest

from tests.signin.helpers import (
    PASSWORD,
    STAFF,
    add_staff,
    as_block_staff,
    by_mail,
    error_in,
    mine,
    send_form,
)
from tests.support.api import ARTICLE, as_staff, ok, refused, where
from vetka.actions.accounts import remove_account, set_password
from vetka.domain import clock
from vetka.domain.actors import OPERATOR


def pending(api, headers, target=ARTICLE):
    return api.get("/embed/moderation", params=where(target), headers=headers)


def decide(api, headers, comment_id, seen, status, target=ARTICLE):
    form = {"seen": seen, "status": status}
    return api.put(f"/embed/moderation/{comment_id}", params=where(target), json=form, headers=headers)


def test_staff_reply_with_their_mark_and_approve_and_hide(api):
    staff = as_block_staff(api, "manager")
    api.configure(premoderation_enabled=True)
    comment = api.comment("Waiting")
    api.comment("Spam", subject="filled")
    queue = pending(api, staff)
    assert [each["id"] for each in ok(queue)["comments"]] == [comment]
    assert "guest@example.org" not in queue.text

    ok(decide(api, staff, comment, "pending", "approved"), 204)
    refused(decide(api, staff, comment, "pending", "rejected"), 409, "VERSION_CONFLICT")
    api.comment(headers=staff, parent_id=comment)
    [root] = api.thread()["data"]
    assert root["replies"][0]["author"] == {"name": "Sample Editor", "is_guest": False, "is_staff": True}
    ok(decide(api, staff, comment, "approved", "rejected"), 204)
    assert api.thread()["data"][0]["status"] == "hidden"
    assert ok(api.admin("GET", "/audit"))["data"][0]["actor"].startswith("staff:")


def test_only_what_the_block_shows_can_be_decided(api):
    staff, other = as_block_staff(api), ("article", "2")
    api.register(other)
    comment, spam = api.comment(), api.comment(subject="filled")
    refused(decide(api, staff, comment, "approved", "deleted"), 422, "VALIDATION_ERROR")
    refused(decide(api, staff, spam, "rejected", "approved"), 422, "VALIDATION_ERROR")
    refused(decide(api, staff, spam, "pending", "approved"), 409, "VERSION_CONFLICT")
    refused(decide(api, staff, comment, "approved", "rejected", other), 404, "COMMENT_NOT_FOUND")
    api.register(status="draft")
    refused(pending(api, staff), 404, "TARGET_NOT_FOUND")
    refused(decide(api, staff, comment, "approved", "rejected"), 404, "COMMENT_NOT_FOUND")


def test_an_editor_only_looks_and_a_reader_sees_nothing(api, mailbox):
    editor, reader = as_block_staff(api, "editor"), by_mail(api, mailbox)
    api.configure(premoderation_enabled=True)
    comment = api.comment()
    assert "Approve" not in ok(pending(api, editor))["bar"]
    assert "Approve" in ok(pending(api, as_staff("manager")))["bar"]
    refused(pending(api, reader), 403, "FORBIDDEN")
    refused(pending(api, None), 401, "UNAUTHENTICATED")
    for headers in (editor, reader):
        refused(decide(api, headers, comment, "pending", "approved"), 403, "FORBIDDEN")


def test_a_thread_that_has_no_row_yet_shows_nobody_elses_queue(api):
    api.configure(premoderation_enabled=True)
    api.comment()
    assert ok(pending(api, as_staff(), ("url", "https://example.org/new")))["comments"] == []


def test_an_admins_token_opens_no_admin_route_and_not_the_console(api):
    staff, comment = as_block_staff(api), api.comment()
    paths = ok(api.get("/openapi.json"))["paths"]
    routes = [(method, path) for path in paths if "/admin/" in path for method in paths[path]]
    assert len(routes) > 20
    for method, path in [
        *routes,
        ("get", "/metrics"),
        ("get", "/api/v1/me/data"),
        ("delete", "/api/v1/me/data"),
    ]:
        answer = api.request(method, re.sub(r"{.*?}", comment, path), json={}, headers=staff)
        assert answer.status_code == 403, (method, path)

    token = staff["Authorization"].removeprefix("Bearer ")
    assert "Comment number" in api.get("/admin/comments/" + comment, headers=as_staff()).text
    for headers in (staff, {"Cookie": f"vetka_console={token}"}):
        assert "Comment number" not in api.get("/admin/comments/" + comment, headers=headers).text
    assert api.post("/admin/enter", data={"token": token}, headers={"Origin": api.url}).status_code == 403


@pytest.mark.parametrize("end", ["password", "removal", "sign-out", "time"])
def test_the_token_ends(api, monkeypatch, end):
    staff = as_block_staff(api, "manager")
    ok(mine(api, staff))
    if end == "password":
        set_password(api.site, OPERATOR, STAFF, "another long sample password")
    elif end == "removal":
        remove_account(api.site, OPERATOR, STAFF)
    elif end == "sign-out":
        ok(api.delete("/api/v1/me/session", headers=staff), 204)
    else:
        now = clock.now
        monkeypatch.setattr(clock, "now", lambda: now() + clock.HOUR)
    refused(pending(api, staff), 401, "UNAUTHENTICATED")


def test_guessing_a_password_is_limited(api):
    add_staff(api)
    for _ in range(5):
        assert "wrong" in error_in(send_form(api, "staff", email=STAFF, password="wrong"), 401)
    assert "Too many" in error_in(send_form(api, "staff", email=STAFF, password=PASSWORD), 422)
