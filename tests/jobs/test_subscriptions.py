import re

import pytest

from tests.support.api import ARTICLE, SITE, as_user, ok, refused, where
from tests.support.browser import axe_violations, browser, new_page, page  # noqa: F401
from vetka.jobs.notifications import reader_mail
from vetka.store import subscriptions, targets

READER = "reader1@example.org"


def reader(number=1, **claims):
    claims = {"email": f"reader{number}@example.org", "email_verified": True} | claims
    return as_user(str(number), f"Reader {number}", **claims)


def choose(api, mode, headers, target=ARTICLE, **params):
    return api.put(
        "/api/v1/subscriptions", params=where(target) | params, json={"mode": mode}, headers=headers
    )


def choice(api, headers, target=ARTICLE):
    return ok(api.get("/api/v1/subscriptions", params=where(target), headers=headers))["data"]


def unsubscribe_link(message):
    """From the bytes that were sent, where an encoded word would not be decoded."""
    return re.search(rb"\r\nList-Unsubscribe: <(\S+)>\r\n", message.raw)[1].decode()


@pytest.fixture
def api(start, mailbox):
    api = start(jobs=True, **mailbox.config)
    api.open_up()
    return api


def test_a_reply_is_mailed_after_approval_once_and_in_the_readers_language(api, mailbox, drained):
    api.register(title="Hello")
    mine = api.comment(headers=reader())
    assert ok(choose(api, "replies", reader(), lang="ru"))["data"] == {"mode": "replies", "available": True}
    api.comment("Not a reply")
    api.comment("My own reply", headers=reader(), parent_id=mine)
    api.configure(premoderation_enabled=True)
    reply = api.comment("A reply", parent_id=mine)
    drained()
    assert mailbox.messages == []

    for status in ("approved", "rejected", "approved"):
        api.decide(reply, status)
        drained()
    (message,) = mailbox.messages
    assert (message.recipients, message["Subject"]) == ([READER], "Новый ответ: Hello")
    assert "Sample Guest (гость) на странице «Hello»:\n> A reply" in message.text


def test_a_flattened_reply_reaches_the_one_it_answers(api, mailbox, drained):
    api.configure(max_depth=1)
    root = api.comment(headers=reader(2))
    mine = api.comment(headers=reader(), parent_id=root)
    drained()
    for number in (1, 2):
        ok(choose(api, "replies", reader(number)))
    api.comment(parent_id=mine)
    drained()
    assert [message["To"] for message in mailbox.messages] == [READER]


def test_every_follower_of_a_thread_is_mailed_once(api, mailbox, drained, monkeypatch):
    monkeypatch.setattr(reader_mail, "PAGE", 2)
    for number in range(1, 7):
        ok(choose(api, "thread", reader(number)))
    ok(choose(api, "none", reader(6)))
    api.comment(headers=reader(3))
    api.comment(subject="a bot filled this in")
    drained()
    assert sorted(message["To"] for message in mailbox.messages) == [
        f"reader{number}@example.org" for number in (1, 2, 4, 5)
    ]


def test_only_a_verified_address_can_subscribe(api, start):
    nothing = {"mode": "none", "available": False}
    assert choice(api, {}) == choice(api, reader(email_verified=False)) == nothing
    refused(choose(api, "thread", {}), 401, "UNAUTHENTICATED")
    refused(choose(api, "thread", reader(email_verified=False)), 422, "VALIDATION_ERROR")
    refused(choose(api, "daily", reader()), 422, "VALIDATION_ERROR")
    refused(choose(api, "thread", reader(), ("article", "unknown")), 404, "TARGET_NOT_FOUND")
    without_mail = start()
    assert choice(without_mail, reader()) == nothing
    refused(choose(without_mail, "thread", reader()), 422, "VALIDATION_ERROR")


def test_an_address_verified_later_and_a_page_with_no_comments_yet(api, mailbox):
    new = ("url", f"{SITE}/new")
    api.comment(headers=reader(email_verified=False))
    assert choice(api, reader(), new) == {"mode": "none", "available": True}
    ok(choose(api, "thread", reader(), new))
    comment = api.comment(target=new)
    assert f"{SITE}/new#comment-{comment}" in mailbox.wait_for(READER).text


@pytest.mark.parametrize("change", ["unpublished", "unverified", "unsubscribed", "hidden"])
def test_what_changes_before_delivery_is_respected(start, mailbox, drained, change):
    api = start(**mailbox.config)
    api.open_up()
    ok(choose(api, "thread", reader()))
    comment = api.comment()
    {
        "unpublished": lambda: api.register(status="draft"),
        "unverified": lambda: ok(api.admin("PUT", "/authors/1", {"email": "new@example.org"})),
        "unsubscribed": lambda: ok(choose(api, "none", reader())),
        "hidden": lambda: api.decide(comment, "pending"),
    }[change]()
    start(jobs=True, **mailbox.config)
    drained()
    assert mailbox.messages == []


def test_one_click_unsubscribes_and_opening_the_link_does_not(api, mailbox, drained):
    other = ("article", "2")
    api.register(other)
    for target in (ARTICLE, other):
        ok(choose(api, "thread", reader(), target))
    api.comment()
    message = mailbox.wait_for(READER)
    link = unsubscribe_link(message)
    assert link in message.text
    assert message["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"

    assert "<form" in api.get(link).text
    for broken in (link[:-1], link.replace("/unsubscribe/", "/unsubscribe/1"), f"{api.url}/unsubscribe/я"):
        assert api.post(broken).status_code == 404
    assert choice(api, reader())["mode"] == "thread"

    for _ in range(2):
        assert api.post(link, data={"List-Unsubscribe": "One-Click"}).status_code == 200
    assert [choice(api, reader(), target)["mode"] for target in (ARTICLE, other)] == ["none", "thread"]
    api.comment()
    drained()
    assert len(mailbox.messages) == 1

    assert "any discussion" in api.post(link, params={"everywhere": 1}).text
    assert choice(api, reader(), other)["mode"] == "none"


def test_merging_threads_keeps_everyones_choice(api, site):
    other = ("article", "2")
    api.register(other)
    for number, mode, target in ((1, "thread", ARTICLE), (1, "replies", other), (2, "thread", ARTICLE)):
        ok(choose(api, mode, reader(number), target))
    site.db.write(lambda tx: subscriptions.move(tx, *(t.id for t in targets.page(tx, "article", None, 2))))
    assert [choice(api, reader(number), other)["mode"] for number in (1, 2)] == ["replies", "thread"]


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_reader_unsubscribes_in_a_browser(api, mailbox, page):  # noqa: F811
    ok(choose(api, "thread", reader(), lang="ru"))
    api.comment()
    page.goto(unsubscribe_link(mailbox.wait_for(READER)))
    assert axe_violations(page) == []
    page.get_by_role("button", name="Отписаться", exact=True).click()
    page.get_by_role("heading", name="Вы отписались").wait_for()
    assert choice(api, reader())["mode"] == "none"
