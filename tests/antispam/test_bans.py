import pytest

from tests.antispam.helpers import fate, reasons, stored
from tests.support.api import as_staff, as_user, ok, refused
from vetka.actions import bans
from vetka.actions.review import undo_step
from vetka.domain import clock
from vetka.domain.actors import OPERATOR


@pytest.fixture
def api(start):
    api = start()
    api.open_up()
    return api


@pytest.fixture
def travel(monkeypatch):
    real_now = clock.now
    return lambda days: monkeypatch.setattr(clock, "now", lambda: real_now() + days * clock.DAY)


def ban(api, kind, **form):
    return ok(api.admin("POST", "/bans", {"kind": kind, **form}, role="manager"), 201)


def at(address):
    return {"X-Forwarded-For": address}


def test_a_banned_user_is_not_told_and_a_lifted_ban_ends(api):
    made = ban(api, "user", comment_id=api.comment(headers=as_user("7", "Sample Seven")))["data"]
    assert ok(api.admin("GET", "/bans", role="editor"))["data"] == [made]
    assert (made["label"], made["expires_at"]) == ("Sample Seven", None)
    answer = ok(api.submit(headers=as_user("7")), 201)["data"]
    assert (answer["status"], fate(api, answer["id"])) == ("pending", "spam")
    assert reasons(api, answer["id"]) == ["The user is banned."]
    assert fate(api, api.comment(headers=as_user("8"))) == "approved"

    ok(api.admin("DELETE", f"/bans/{made['id']}"), 204)
    assert fate(api, api.comment(headers=as_user("7"))) == "approved"
    refused(api.admin("DELETE", f"/bans/{made['id']}"), 404, "NOT_FOUND")
    assert [entry["action"] for entry in ok(api.admin("GET", "/audit"))["data"][:2]] == [
        "ban.lifted",
        "ban.created",
    ]


def test_a_user_can_be_banned_before_their_first_comment(api):
    assert ban(api, "user", value="9", mark_as_spam=True)["meta"] == {"marked_as_spam": 0}
    assert fate(api, api.comment(headers=as_user("9"))) == "spam"


def test_a_ban_on_an_address_spares_the_user_who_owns_it(api):
    ban(api, "email", comment_id=api.comment(guest_email="Name@example.org"))
    assert fate(api, api.comment(guest_email="name@EXAMPLE.org")) == "spam"
    assert (
        fate(api, api.comment(headers=as_user(email="name@example.org", email_verified=True))) == "approved"
    )


def test_a_network_ban_covers_the_subscribers_range_and_names_no_address(api):
    assert ban(api, "network", value="2001:DB8:0:1::1")["data"]["label"] is None
    assert fate(api, api.comment(headers=at("2001:db8:0:1::2"))) == "spam"
    assert fate(api, api.comment(headers=at("2001:db8:0:1::2") | as_user())) == "spam"
    assert fate(api, api.comment(headers=at("2001:db8:0:1::2") | as_staff())) == "approved"
    assert fate(api, api.comment(headers=at("2001:db8:0:2::1"))) == "approved"


def test_a_timed_ban_replaces_the_last_and_runs_out(api, travel):
    ban(api, "email", value="guest@example.org")
    ban(api, "email", value="guest@example.org", days=2)
    travel(days=1)
    assert fate(api, api.comment()) == "spam"
    travel(days=3)
    assert fate(api, api.comment()) == "approved"
    assert ok(api.admin("GET", "/bans"))["data"] == []


def test_marking_all_as_spam_does_what_the_preview_said(api):
    theirs = [api.comment(headers=at("192.0.2.1")) for _ in range(4)]
    api.decide(theirs[0], "pending")
    api.decide(theirs.pop(), "deleted")
    spared = [api.comment(headers=at("192.0.2.2")), api.comment(headers=at("192.0.2.1") | as_staff())]
    whom = {"kind": "network", "comment_id": theirs[0]}

    preview = ok(api.admin("POST", "/bans/preview", whom))["data"]
    assert (preview["counts"], preview["latest_comment_ids"]) == ({"approved": 2, "pending": 1}, theirs[::-1])
    assert api.count() == 4

    assert ban(api, **whom, mark_as_spam=True)["meta"] == {"marked_as_spam": 3}
    assert [fate(api, each) for each in theirs + spared] == ["spam"] * 3 + ["approved"] * 2
    assert api.count() == 2


def test_network_hashes_go_after_30_days_unless_banned(api, travel):
    ids = [api.comment(headers=at(f"192.0.2.{n}")) for n in (1, 2, 3)]
    ban(api, "network", comment_id=ids[0])
    ban(api, "network", comment_id=ids[1], days=40)
    for days, kept in [(29, [True, True, True]), (31, [True, True, False]), (41, [True, False, False])]:
        travel(days)
        bans.expire_bans_and_networks(api.site)
        assert [bool(stored(api, each).network_hash) for each in ids] == kept


def test_a_ban_that_names_nobody_is_refused(api):
    guests, staffs = api.comment(), api.comment(headers=as_staff())
    for form, field in [
        ({"kind": "user"}, "value"),
        ({"kind": "user", "value": "\x00 "}, "value"),
        ({"kind": "email", "value": "a@example.org", "comment_id": guests}, "value"),
        ({"kind": "email", "value": "nobody"}, "value"),
        ({"kind": "network", "value": "192.0.2.0/24"}, "value"),
        ({"kind": "user", "comment_id": guests}, "kind"),
        ({"kind": "user", "comment_id": staffs}, "comment_id"),
        ({"kind": "user", "value": "1", "days": 0}, "days"),
    ]:
        assert list(refused(api.admin("POST", "/bans", form), 422, "VALIDATION_ERROR")["errors"]) == [field]
    refused(api.admin("POST", "/bans", {"kind": "user", "comment_id": "x"}), 404, "COMMENT_NOT_FOUND")
    refused(api.admin("POST", "/bans", {"kind": "user", "value": "1"}, role="editor"), 403, "FORBIDDEN")
    assert ok(api.admin("GET", "/bans"))["data"] == []


def test_marking_settles_reports_and_is_undone_in_one_step(api):
    theirs = [api.comment(headers=as_user("7")) for _ in range(2)]
    ok(api.post(f"/api/v1/comments/{theirs[0]}/report", json={"reason": "Spam"}), 201)

    def state():
        return api.count(), len(ok(api.admin("GET", "/reports", status="open"))["data"])

    bans.ban(api.site, OPERATOR, bans.Whom("user", value="7"), mark_as_spam=True)
    assert state() == (0, 0)
    undo_step(api.site, OPERATOR)
    assert state() == (2, 1)


@pytest.mark.parametrize(("kind", "value"), [("user", "7"), ("network", "192.0.2.7")])
def test_a_banned_persons_votes_seem_to_count_and_do_not(api, kind, value):
    path = f"/api/v1/comments/{api.comment()}"
    banned = as_user("7") | at("192.0.2.7")
    ban(api, kind, value=value)
    assert ok(api.put(f"{path}/vote", headers=banned))["data"] == {"votes": 1, "voted": True}
    assert ok(api.put(f"{path}/vote", headers=as_user("8")))["data"]["votes"] == 1
    assert ok(api.put(f"{path}/vote", headers=as_staff() | at("192.0.2.7")))["data"]["votes"] == 2
