"""Mail to owners, and moderators' chats."""

import json
import logging
import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.api import ARTICLE, ok, wait_until
from vetka.domain import clock
from vetka.hooks import Hooks
from vetka.jobs import fan_out
from vetka.jobs.notifications import smtp
from vetka.jobs.notifications.wording import disarmed
from vetka.store import outbox

OWNER = "owner@example.org"

on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"])


def chat(receiver):
    return {"notify_urls": f"json://{receiver.address}/chat"}


def test_the_owner_hears_of_a_comment_and_the_site_owner_of_the_rest(start, mailbox, drained):
    api = start(jobs=True, public_url="https://example.org/comments", **mailbox.config)
    api.configure(owner_email="site@example.org")
    api.register(owner_email=OWNER, title="Hello", url="https://example.org/hello")
    api.register(("article", "2"))
    first, second = api.comment("First line\nSecond line"), api.comment(target=("article", "2"))
    drained()

    (message,) = mailbox.to(OWNER)
    assert message["Subject"] == "New comment: Hello"
    assert message.text == (
        "Sample Guest (guest) on “Hello”:\n> First line\n> Second line\nIt is awaiting moderation.\n"
        f"https://example.org/hello#comment-{first}\n\n"
        f"Moderate: https://example.org/comments/admin/comments/{first}\n"
    )
    (other,) = mailbox.to("site@example.org")
    assert other["Subject"] == "New comment: article 2"
    assert "https://example.org/comments/embed/page?commentable_type=article&commentable_id=2" in other.text
    assert second in other.text
    assert len(mailbox.messages) == 2


def test_a_burst_is_one_digest_without_what_has_gone_meanwhile(start, mailbox, receiver, drained):
    api = start()
    api.open_up()
    api.register(owner_email=OWNER, title="Hello")
    comments = [api.comment(f"Text {number}.") for number in range(14)]
    api.comment("Cheap pills", subject="a bot filled this in")
    api.decide(comments[0], "deleted")
    api.decide(comments[1], "rejected", is_spam=True)
    ok(api.post(f"/api/v1/comments/{comments[13]}/report", json={"reason": "Rude"}), 201)
    start(jobs=True, **mailbox.config, **chat(receiver))
    drained()

    (message,) = mailbox.messages
    assert message["Subject"] == "12 new comments: Hello"
    assert [number for number in range(14) if f"Text {number}." in message.text] == list(range(2, 14))
    (request,) = receiver.requests
    assert request.json["title"] == "12 new comments, 1 new report: Hello"
    assert "Text 13.\nReported, with this reason:\n> Rude" in request.json["message"]
    assert "And 8 more." in request.json["message"]
    assert "pills" not in message.text + request.json["message"]


def test_what_follows_a_notice_waits_for_one_digest_and_holds_only_ids(start, mailbox, site, monkeypatch):
    monkeypatch.setattr(fan_out, "SPACING", clock.HOUR)
    api = start(jobs=True, **mailbox.config)
    api.open_up()
    api.register(owner_email=OWNER)
    api.comment()
    mailbox.wait_for(OWNER)
    later = [api.comment(), api.comment()]

    def due_within(time):
        with site.db.peek() as tx:
            return [job for job in outbox.due(tx, "mail", clock.now() + time, 9) if not job.attempts]

    first, second = wait_until(lambda: len(jobs := due_within(clock.HOUR)) == 2 and jobs)
    assert [first.payload, second.payload] == [{"comment_id": comment} for comment in later]
    assert first.recipient == second.recipient
    assert OWNER not in first.recipient
    assert due_within(50 * clock.MINUTE) == []


@on_sqlite
def test_a_mail_server_that_hangs_is_tried_again(start, mailbox, monkeypatch):
    monkeypatch.setattr(smtp, "TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr("vetka.jobs.courier.BACKOFF", (0,) * 100)
    mailbox.hanging = True
    api = start(jobs=True, **mailbox.config)
    api.register(owner_email=OWNER)
    api.comment("Worth the wait")
    wait_until(lambda: mailbox.arrivals > 1)
    mailbox.hanging = False
    assert "Worth the wait" in mailbox.wait_for(OWNER).text


@on_sqlite
def test_subjects_are_valid_and_add_no_header(start, mailbox):
    api = start(jobs=True, **mailbox.config)
    api.open_up()
    api.configure(default_locale="ru", owner_email=OWNER)
    titles = {
        None: "article 1",
        "Привет": "Привет",
        "=?utf-8?q?a=0D=0ABcc:_x?=": "= ?utf-8?q?a=0D=0ABcc:_x?=",
    }
    for count, (title, shown) in enumerate(titles.items(), 1):
        api.register(title=title)
        api.comment(guest_name="Name\r\nBcc: other@example.org")
        message = mailbox.wait_for(OWNER, count)
        assert message["Subject"] == f"Новый комментарий: {shown}"
        assert (message.recipients, message["Bcc"], message.defects) == ([OWNER], None, [])
        assert message.raw.isascii()


@on_sqlite
def test_links_and_images_are_inert(start, mailbox):
    api = start(jobs=True, **mailbox.config)
    api.register(owner_email=OWNER)
    api.comment("![x](https://a.example/p.png) <a href='http://b.example'>b</a>", guest_name="www.c.example")
    message = mailbox.wait_for(OWNER)
    assert message.get_content_type() == "text/plain"
    assert "![x](https[:]//a[.]example/p.png) <a href='http[:]//b[.]example'>b</a>" in message.text
    assert "www[.]c[.]example" in message.text


@given(
    st.lists(st.sampled_from(["http", "://", "www.", "a", ".", "/", " ", "@everyone", "?u="])).map("".join)
)
def test_disarming_leaves_no_link_and_loses_no_text(text):
    inert = disarmed(text)
    assert "http://" not in inert
    assert not re.search(r"[ ./]@everyone", inert)
    assert " www." not in inert
    assert inert.replace("[", "").replace("]", "") == text


@on_sqlite
def test_telegram_gets_markup_as_text(start, receiver, monkeypatch):
    from apprise.plugins.telegram import NotifyTelegram

    monkeypatch.setattr(NotifyTelegram, "notify_url", f"http://{receiver.address}/bot")
    api = start(jobs=True, notify_urls="tgram://123456789:sample_token/100")
    api.register(title="<i>Q&A")
    api.comment("[v1.2] of <b> & *more*")
    sent = receiver.wait_for().json
    assert sent["parse_mode"] == "HTML"
    assert "[v1.2] of &lt;b&gt; &amp; *more*" in sent["text"]
    assert "<i>" not in sent["text"]


@on_sqlite
def test_a_hosts_channel_gets_notices(start, drained):
    told = []
    api = start(Hooks(notification_channels=[SimpleNamespace(name="bus", send=told.extend)]), jobs=True)
    api.register(owner_email=OWNER)
    comment = api.comment("See https://example.org")
    drained()
    (notice,) = told
    assert (notice.kind, notice.comment_id, notice.body) == ("comment", comment, "See https://example.org")
    assert (notice.commentable_type, notice.commentable_id, notice.owner_email) == (*ARTICLE, OWNER)


@on_sqlite
def test_with_no_channel_the_log_gets_ids(start, caplog):
    caplog.set_level(logging.INFO, "vetka")
    api = start(jobs=True)
    api.register(owner_email=OWNER)
    api.comment(subject="a bot filled this in")
    comment = api.comment()
    (line,) = wait_until(lambda: [json.loads(text) for text in caplog.messages if '"notification"' in text])
    del line["timestamp"]
    assert line == {
        "event": "notification",
        "level": "info",
        "type": "CommentSubmitted",
        "comment_id": comment,
    }
