"""Signing in, and the pages besides the queues."""

import re

import pytest
from sqlalchemy import insert

from tests.console.support import EMAIL, PASSWORD, Console, Shown, seed
from tests.support.api import ARTICLE, SITE, bearer, ok, refused, user_token
from vetka.actions import accounts, closing
from vetka.domain import clock
from vetka.domain.actors import OPERATOR, User
from vetka.domain.events import ThreadChanged
from vetka.domain.ids import new_id
from vetka.domain.settings import Settings
from vetka.domain.targets import TargetKey
from vetka.hooks import Hooks
from vetka.store import outbox, targets
from vetka.store.tables.outbox import outbox as outbox_table
from vetka.web.console.setting_labels import GROUPS


@pytest.fixture
def database_kind():
    return "sqlite"


@pytest.fixture
def visitor(api):
    accounts.add_account(api.site, OPERATOR, accounts.Newcomer(EMAIL, PASSWORD))
    with Console(api, None) as client:
        yield client


def is_inside(client):
    return client.open().response.url.path == "/admin"


def test_serve_prints_a_link_that_makes_the_first_account(spawn):
    server = spawn()
    with Console(server.api, None) as client:
        assert "There is no account yet" in client.open().text
        form = client.open(re.search(r"/set-up\?key=\S+", server.log)[0]).fields("/set-up")
        short = client.submit("/set-up", **form | {"email": EMAIL, "password": "short"})
        assert short.fields("/set-up")["email"] == [EMAIL]
        client.submit("/set-up", **form | {"email": EMAIL, "password": PASSWORD})
        assert is_inside(client)
        assert (
            client.submit("/set-up", **form | {"email": "b@example.org", "password": PASSWORD}).status == 403
        )


@pytest.mark.parametrize("back", ["//elsewhere.example", "/../x", "https://elsewhere.example", "?a\r\nb: c"])
def test_signing_in_stays_on_our_site(visitor, back):
    landed = visitor.submit("/sign-in", email=EMAIL, password=PASSWORD, back=back)
    assert str(landed.response.url) == f"{visitor.api.url}/admin"


def test_a_session_from_sign_in_to_sign_out(visitor):
    form = visitor.open("/settings", type="post").fields("/sign-in") | {"email": EMAIL}
    wrong = visitor.submit("/sign-in", **form | {"password": "not the password"})
    assert (wrong.status, "not the password" in wrong.response.text) == (401, False)
    landed = visitor.submit("/sign-in", **form | {"password": PASSWORD}).response
    assert landed.url.raw_path == b"/admin/settings?type=post"
    assert re.search("HttpOnly.*Path=/admin; SameSite=lax", landed.history[0].headers["set-cookie"])
    assert landed.headers["cache-control"] == "no-store"
    assert "default-src 'none'" in landed.headers["content-security-policy"]

    with Console(visitor.api, None) as copy:
        copy.cookies.update(visitor.cookies)
        assert visitor.submit("/account", current="a guess", password="a new long password").status == 422
        assert is_inside(copy)
        visitor.submit("/account", current=PASSWORD, password="a new long password")
        assert (is_inside(visitor), is_inside(copy)) == (True, False)
        copy.cookies.update(visitor.cookies)
        visitor.submit("/sign-out")
        assert (is_inside(visitor), is_inside(copy)) == (False, False)


def test_the_hosts_token_lets_staff_in(visitor):
    def enter(**claims):
        return Shown(
            visitor.post("/admin/enter", data={"token": user_token(**claims)}, headers={"Origin": SITE})
        )

    assert (enter().status, enter(vetka_role="admin", exp=1).status) == (403, 401)
    assert not is_inside(visitor)
    assert enter(vetka_role="editor").status == 200
    assert visitor.open("/staff").status == 403


def test_a_reader_who_is_signed_in_to_the_host_can_sign_in_as_staff(start):
    api = start(Hooks(current_user=lambda request: User("7", "Sample Reader")))
    accounts.add_account(api.site, OPERATOR, accounts.Newcomer(EMAIL, PASSWORD))
    with Console(api, None) as client:
        form = client.open().fields("/sign-in")
        client.submit("/sign-in", **form | {"email": EMAIL, "password": PASSWORD})
        assert "Create a token" in client.open("/tokens").text


def test_staff_and_tokens(console, api):
    console.submit("/staff", email=EMAIL, password=PASSWORD, role="editor", name="Sample Editor")
    assert "already an account" in console.submit("/staff", email=EMAIL, password=PASSWORD, role="admin").text
    with Console(api, None) as member:
        member.submit("/sign-in", email=EMAIL, password=PASSWORD)
        assert member.open("/tokens").status == 403
        console.submit("/staff/role", email=EMAIL, role="studio")
        assert "another administrator" in member.submit("/staff/remove", email=EMAIL, confirmed=1).toast
        secret = member.submit("/tokens", role="editor").html.xpath("string(//*[@class='secret'])")
        assert "Sample Editor · API token created" in console.open("/audit").text
        console.confirm(console.submit("/staff/remove", email=EMAIL))
        assert not is_inside(member)
        member.submit("/enter", token=secret)
        assert is_inside(member)
        listed = console.open("/tokens")
        assert secret not in listed.response.text
        console.confirm(console.submit("/tokens/revoke", **listed.fields("/tokens/revoke")))
        assert not is_inside(member)
    refused(api.get("/api/v1/admin/comments", headers=bearer(secret)), 401, "UNAUTHENTICATED")


def stored_settings(api):
    with api.site.db.read() as tx:
        return api.site.settings_book(tx).stored


def test_the_settings_form_saves_only_what_was_changed(console, api):
    assert {key for labels in GROUPS.values() for key in labels} == set(Settings.model_fields)
    before, form = stored_settings(api)[""], console.open("/settings").fields("/settings")
    assert console.submit("/settings", **form).toast == "Nothing was changed."
    api.configure(max_body_length=500)  # a colleague, meanwhile
    bad = console.submit("/settings", **form | {"guest_allowed": "off", "auto_close_days": "-1"})
    assert "This number is too small." in bad.text
    console.submit("/settings", **bad.fields("/settings") | {"auto_close_days": "9"})
    changed = {"max_body_length": 500, "guest_allowed": False, "auto_close_days": 9}
    assert stored_settings(api) == {"": before | changed}
    assert api.site.settings("post").max_depth == 6

    for value, expected in ("on", {"guest_allowed": True}), ("", None):
        form = console.open("/settings", type="post").fields("/settings")
        console.submit("/settings", **form | {"guest_allowed": value})
        assert stored_settings(api).get("post") == expected


def test_the_kill_switch_asks_first_both_ways(console, api):
    for value, before, after in ("off", 201, 403), ("on", 403, 201):
        form = console.open("/settings").fields("/settings") | {"public_submission_enabled": value}
        question = console.submit("/settings", **form)
        assert api.submit().status_code == before
        console.confirm(question)
        assert api.submit().status_code == after


@pytest.mark.parametrize("database_kind", ["sqlite", "postgresql"])
def test_a_thread_closes_by_age_is_announced_once_and_reopens(console, api, monkeypatch):
    api.register(("forum", "1"))
    api.configure(auto_close_days=2)
    api.configure("forum", auto_close_days=0)

    def age(tx):
        for key in ARTICLE, ("forum", "1"):
            opened_at = clock.now() - 2 * clock.DAY - clock.MINUTE
            targets.describe(tx, targets.find(tx, TargetKey(*key))._replace(opened_at=opened_at))

    api.site.db.write(age)
    events = []
    with monkeypatch.context() as patch:
        patch.setattr(outbox, "add_events", lambda tx, emitted, now: events.extend(emitted))
        closing.announce_closed_threads(api.site)
        closing.announce_closed_threads(api.site)
    assert events == [ThreadChanged(*ARTICLE, "comments:article:1")]
    refused(api.submit(), 403, "THREAD_CLOSED")
    listed = console.open("/targets", name="art")
    assert "Closed by age" in listed.text
    reopened = console.submit("/targets/close", **listed.fields("/targets/close"))
    ok(api.submit(), 201)
    console.submit("/targets/close", **reopened.fields("/targets/close"))
    refused(api.submit(), 403, "THREAD_CLOSED")


def test_a_ban_is_previewed_made_and_lifted(console, api):
    comment_id = api.comment("An unwelcome remark")
    preview = console.open(console.open().html.xpath("//a[@data-key='b']/@href")[0].removeprefix("/admin"))
    assert "as spam (1)" in preview.text
    console.submit("/bans", **preview.fields("/bans") | {"mark_as_spam": "on", "days": "7"})
    assert [api.row(each)["is_spam"] for each in (comment_id, api.comment())] == [True, True]
    console.submit("/bans/lift", **console.open("/bans").fields("/bans/lift"))
    assert not api.row(api.comment())["is_spam"]
    assert "one IP address" in console.submit("/bans/new", kind="network", value="somewhere").text


def test_word_lists(console, api):
    api.configure(spam_filter_enabled=True)
    saved = console.submit("/words", block="casino\r\n\r\nказино*", hold="")
    assert saved.fields("/words")["block"][0].split() == ["casino", "казино*"]
    assert api.row(api.comment("Лучшее казино"))["is_spam"]


def test_export_forget_and_purge(console, api):
    answered = api.comment("My words")
    console.submit(f"/comments/{answered}/reply", lock_version=1, body="Thanks")
    export = console.post("/admin/privacy/export", data={"email": "GUEST@example.org"})
    assert [row["body"] for row in export.json()["comments"]] == ["My words"]
    assert console.submit("/privacy/forget").status == 422
    question = console.submit("/privacy/forget", email="guest@example.org")
    assert api.row(answered)["guest_email"]
    done = console.confirm(question)
    assert (api.row(answered)["guest_email"], api.row(answered)["body"]) == (None, "My words")
    console.confirm(console.submit("/privacy/forget", **done.fields("/privacy/forget")))
    assert api.row(answered)["body"] is None

    [spam] = seed(api.site, [{"body": "Spam", "status": "rejected", "is_spam": True}])
    assert console.confirm(console.submit("/privacy/purge", all_spam="on")).toast == "Purged: 1."
    assert "The text has been erased." in console.open(f"/comments/{spam}").text


def test_the_overview(console, api):
    spam = {"body": "Text", "status": "rejected", "is_spam": True}
    seed(api.site, [spam, *[{"body": "Text", "created_at": clock.now() - 3 * clock.DAY}] * 3])
    seed(api.site, [spam | {"created_at": clock.now() - 40 * clock.DAY}])
    shown = console.open("/overview")
    assert [each.text_content() for each in shown.html.xpath("//dd")] == ["3", "3 d", "0", "25%"]
    assert [(bar.get("class"), bar.get("height")) for bar in shown.html.iter("rect")] == [
        ("pending", "100.0"),
        ("spam", "33.33"),
    ]


def test_failed_deliveries(console, api):
    def fail(tx):
        for _ in range(3):
            job = {
                "id": new_id(clock.now()),
                "channel": "webhook",
                "kind": "CommentApproved",
                "payload": "{}",
            }
            tx.run(insert(outbox_table).values(**job, created_at=1, attempts=9, error="HTTP 502"))

    api.site.db.write(fail)
    listed = console.open("/deliveries")
    assert listed.text.count("HTTP 502") == 3
    retried = console.submit("/deliveries/retry", id=listed.html.xpath("//input[@name='id']/@value")[0])
    assert retried.text.count("HTTP 502") == 2
    assert "No delivery has failed" in console.confirm(console.submit("/deliveries/discard")).text


def test_an_untrusted_proxy_is_pointed_out(start):
    with Console(start(trusted_proxies="192.0.2.1")) as client:
        assert "VETKA_TRUSTED_PROXIES" not in client.open().text
        client.headers["X-Forwarded-For"] = "192.0.2.7"
        assert "VETKA_TRUSTED_PROXIES" in client.open().text
