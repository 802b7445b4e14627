"""The block's routes, over plain HTTP."""

import re

import pytest

from tests.block.helpers import fetch, numbered, parsed, seed, texts
from tests.support.api import ARTICLE, SITE, as_staff, as_user, ok, refused, where
from vetka.actions.demo import seed_demo
from vetka.domain.actors import User
from vetka.domain.errors import Refusal
from vetka.domain.targets import TargetKey
from vetka.hooks import Hooks
from vetka.web.block import render_block

GUEST = {"guest_name": "Sample Guest", "guest_email": "guest@example.org"}
on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"])


@pytest.fixture
def api(start):
    started = start()
    started.open_up()
    return started


def send(api, route="comments", origin=SITE, **fields):
    headers = {"Origin": origin} if origin else {}
    return api.post(f"/embed/{route}", data=where(ARTICLE) | fields, headers=headers)


def test_following_the_links_reaches_every_comment_once(api):
    roots = seed(api, numbered("Root", 45))
    replies = seed(api, numbered("Reply", 44), roots[30])
    deep = seed(api, numbered("Deep", 5), replies[0]) + seed(api, numbered("Far", 25), replies[40])
    ok(api.admin("PUT", f"/comments/{roots[30]}/pin"))
    seen, documents = [], [parsed(fetch(api))]
    for document in documents:
        seen += [item.get("data-id") for item in document.cssselect("li[data-id]")]
        for link in document.cssselect("a[data-do=more]"):
            documents.append(parsed(api.get(link.get("href").replace("/page?", "/items?"))))
            assert documents[-1].cssselect("article")
    assert seen[0] == roots[30]
    assert sorted(seen) == sorted(roots + replies + deep)


def test_the_first_html_is_small_and_holds_one_level_of_replies(api):
    text = "Обычный комментарий. " * 14
    for root in seed(api, [text] * 40)[:20]:
        seed(api, ["Deeper."], seed(api, [text] * 5, root)[0])
    response = fetch(api, lang="ru")
    assert len(response.content) < 150_000
    assert "Deeper." not in response.text
    assert texts(parsed(response), ".vt-more")[:2] == ["Показать 1 ответ", "Показать ещё 2 ответа"]


def test_the_block_is_shared_and_follows_moderation(api):
    comment = api.comment("Soon hidden")
    first = fetch(api)
    assert first.headers["cache-tag"] == "comments:article:1"
    assert api.get("/embed/block", params=where(ARTICLE), headers=as_user()).content == first.content
    assert "guest@example.org" not in first.text
    api.decide(comment, "rejected")
    document = parsed(fetch(api))
    assert texts(document, "article") == ["This comment was hidden by a moderator."]
    assert not document.cssselect("article button, [itemscope]")


def test_marks_depth_and_whom_a_reply_answers(api):
    api.configure(max_depth=1)
    root = api.comment(headers=as_staff())
    reply = api.comment(parent_id=root, guest_name="Sample admin")
    api.comment("مرحبا API!", parent_id=reply, headers=as_user())
    document = parsed(fetch(api))
    articles = document.cssselect("article[itemtype='https://schema.org/Comment']")
    assert [texts(each, ".vt-mark") for each in articles] == [["Staff"], ["Guest"], []]
    assert [len(each.cssselect("[name=reply_to]")) for each in articles] == [1, 0, 0]
    assert texts(articles[2], ".vt-meta")[0] == "in reply to Sample admin"
    assert {each.get("dir") for each in document.cssselect(".vt-name, .vt-text, textarea")} == {"auto"}


def test_a_link_never_opens_what_is_not_public_here(api):
    api.register(("article", "2"))
    elsewhere = api.comment("Secret elsewhere", ("article", "2"))
    api.configure(premoderation_enabled=True)
    for comment in elsewhere, api.comment("Secret pending"), "no-id":
        for route in "block", "items", "page":
            assert "Secret" not in fetch(api, route, comment=comment).raise_for_status().text
        assert fetch(api, "page", reply_to=comment).status_code == 404


@on_sqlite
def test_switches_take_the_form_or_the_whole_block_away(api):
    api.comment("Still here")
    api.configure(public_submission_enabled=False)
    document = parsed(fetch(api))
    assert texts(document) == ["Still here"]
    assert not document.cssselect("[name=body], [name=reply_to]")
    api.configure(enabled=False)
    assert (fetch(api).status_code, fetch(api).text) == (200, "")


@on_sqlite
def test_an_unpublished_target_is_not_found(api):
    api.register(status="draft")
    for route in "block", "items":
        refused(fetch(api, route), 404, "TARGET_NOT_FOUND")
    assert texts(parsed(fetch(api, "page"), 404), "[role=alert]") == ["This page has no discussion."]
    with pytest.raises(Refusal):
        render_block(api.site, TargetKey(*ARTICLE), base_url=api.url)


@on_sqlite
def test_a_python_host_gets_the_same_block(api):
    api.comment()
    assert render_block(api.site, TargetKey(*ARTICLE), base_url=api.url) == fetch(api).text


@on_sqlite
def test_the_consent_line(api):
    assert "privacy policy" not in fetch(api).text
    api.configure(privacy_policy_url="https://example.org/privacy")
    assert parsed(fetch(api)).cssselect("form a")[0].get("href") == "https://example.org/privacy"


@on_sqlite
@pytest.mark.parametrize("extra", [{}, {"subject": "filled in by a robot"}])
def test_a_held_form_post_says_so(api, extra):
    api.configure(premoderation_enabled=not extra)
    response = send(api, body="Held", **GUEST, **extra)
    assert response.status_code == 303
    document = parsed(api.get(response.headers["location"]))
    assert texts(document, ".vt-notice") == ["Sent. Your comment is awaiting moderation."]
    assert texts(document) == []


@on_sqlite
@pytest.mark.parametrize(
    ("changes", "status", "can_resend"),
    [
        ({"guest_email": "no address"}, 422, True),
        ({"parent_id": "018f3c2e-7b1a-7c3d-9e4f-5a6b7c8d9e0f"}, 422, True),
        ({"status": "approved"}, 422, True),
        ({"commentable_id": "unknown"}, 404, False),
        ({"origin": "https://elsewhere.example"}, 403, False),
        ({"origin": None}, 403, False),
    ],
)
def test_a_refused_form_gives_the_text_back(api, changes, status, can_resend):
    typed = "My </textarea><script>alert(1)</script> текст"
    response = send(api, body=typed, **GUEST | changes)
    document = parsed(response, status)
    assert document.cssselect("textarea[name=body]")[0].text.strip() == typed
    assert texts(document, "[role=alert]")[0]
    assert bool(document.cssselect("form")) == can_resend
    assert response.headers["cache-control"] == "no-store"
    assert api.count() == 0


@on_sqlite
def test_a_preview_is_cleaned_like_a_comment_and_limited(api):
    def preview(body):
        return api.post("/embed/preview", params=where(ARTICLE), json={"body": body})

    assert preview("<script>alert(1)</script>*hi*").text == "<p><em>hi</em></p>\n"
    refused(preview("[" * 2001), 422, "BODY_TOO_LONG")


@on_sqlite
def test_every_link_keeps_the_sub_path(start):
    api = start(public_url="https://example.org/comments", demo=True)
    api.open_up()
    seed_demo(api.site)
    seed(api, numbered("Root", 21))
    pages = fetch(api), fetch(api, "page"), api.get("/demo"), send(api, body="")
    address = re.compile(r'<[^>]+(?:href|src|action)="(?!data:)([^"#?]+)')
    links = [link for page in pages for link in address.findall(page.text)]
    links += [send(api, body="Hello", **GUEST).headers["location"]]
    stray = {link for link in links if not link.removeprefix("https://example.org").startswith("/comments/")}
    assert len(links) > 30
    assert stray == {"https://example.org"}  # in the text of a demo comment


@on_sqlite
def test_the_demo_needs_its_flag(api):
    assert "--demo" in texts(parsed(api.get("/demo"), 404), "[role=alert]")[0]


@on_sqlite
def test_a_reader_whom_the_host_signs_in_replies_without_a_guests_fields(start):
    api = start(Hooks(current_user=lambda request: User("7", "Sample User") if request.cookies else None))
    api.open_up()
    root = api.comment()
    api.configure(guest_allowed=False)
    api.cookies["session"] = "signed-in"
    document = parsed(fetch(api, "page", reply_to=root))
    assert texts(document, ".vt-signed-in .vt-viewer") == ["Signed in as Sample User"]
    assert "Sample User" not in fetch(api, "page").text
    assert send(api, body="Forged", origin="https://elsewhere.example").status_code == 403
    assert send(api, **dict(document.forms[0].form_values()) | {"body": "Mine"}).status_code == 303
    assert [reply["body"] for reply in api.thread()["data"][0]["replies"]] == ["Mine"]
