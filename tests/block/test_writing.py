"""The element's forms, in a real browser on a second origin."""

import time

import pytest
from playwright.sync_api import expect

from tests.block.helpers import article, embed, post, seed, write
from tests.support.api import ok, user_token
from tests.support.browser import axe_violations
from tests.support.receivers import Mailbox


@pytest.fixture
def database_kind():
    return "sqlite"


def stored(api):
    return ok(api.admin("GET", "/comments"))["data"]


def tab_to(page, locator):
    for _ in range(60):
        if locator.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError("the keyboard never got there")


def test_the_whole_flow_by_keyboard(served, host, page):
    [root] = seed(served, ["The root."])
    seed(served, [f"Reply {number}." for number in range(5)], root)
    page.goto(embed(host))

    def press(name, scope=page, role="button"):
        tab_to(page, scope.get_by_role(role, name=name).first)
        page.keyboard.press("Enter")

    press("Reply", article(page, root))
    page.keyboard.type("Typed *reply*")
    for text in "Sample Guest", "guest@example.org":
        page.keyboard.press("Tab")
        page.keyboard.type(text)
    press("Preview", page.locator("li > form"))
    expect(page.locator("li .vt-preview em")).to_have_text("reply")
    press("Post", page.locator("li > form"))
    expect(page.locator("article:focus .vt-text")).to_have_text("Typed reply")
    expect(page.get_by_role("heading", name="7 comments")).to_be_visible()

    press("Show 2 more replies", role="link")
    expect(page.get_by_role("status")).to_have_text("3 replies loaded.")
    expect(page.locator("article:focus .vt-text")).to_have_text("Reply 3.")
    expect(page.get_by_text("Typed reply")).to_have_count(1)

    press("Report", article(page, root))
    page.keyboard.type("Off topic")
    assert axe_violations(page) == []
    press("Send report")
    expect(article(page, root)).to_contain_text("A moderator will look")
    assert [row["reason"] for row in ok(served.admin("GET", "/reports"))["data"]] == ["Off topic"]

    press("Collapse")
    expect(page.get_by_text("Reply 0.")).to_be_hidden()
    press("Expand")
    expect(page.get_by_text("Reply 0.")).to_be_visible()


def test_a_pending_comment_is_shown_to_its_author_alone(served, host, new_page):
    served.configure(premoderation_enabled=True)
    page, stranger = new_page(), new_page()
    page.goto(embed(host))
    write(page.locator("form.vt-compose"), "Held back")
    page.get_by_role("button", name="Post").dblclick()
    expect(page.locator("article")).to_contain_text("Awaiting moderation")
    expect(page.locator("textarea")).to_have_value("")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert len(stored(served)) == 1

    page.reload()
    expect(page.locator("article")).to_contain_text("Held back")
    stranger.goto(page.url)
    expect(stranger.get_by_text("No comments yet")).to_be_visible()


def test_delete_and_write_again(served, host, page):
    [root] = seed(served, ["The root."])
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(embed(host))
    article(page, root).get_by_role("button", name="Reply").click()
    write(page.locator("li > form"), "A **tpyo**")
    post(page.locator("li > form"))
    page.get_by_role("button", name="Delete and write again").click()
    expect(page.get_by_text("This comment was deleted.")).to_be_visible()
    expect(page.locator("li > form textarea")).to_have_value("A **tpyo**")
    expect(page.get_by_role("heading", name="1 comment", exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="Delete")).to_have_count(0)


def test_a_draft_survives_errors_and_reloads(served, host, page):
    served.configure(max_body_length=20, rate_limit_per_minute=1)
    served.comment("Uses up the limit")
    page.goto(embed(host))
    form = page.locator("form.vt-compose")

    def refused(body, message):
        write(form, body)
        post(form)
        expect(form.get_by_role("alert")).to_contain_text(message)
        expect(form.locator("textarea")).to_have_value(body)

    refused("👩" * 21, "too long")
    expect(form.locator(".vt-counter.vt-over")).to_have_text("21 / 20")
    refused("Short", "too often")
    page.context.set_offline(True)
    refused("No network", "could not be reached")
    page.context.set_offline(False)
    page.reload()
    expect(form.locator("textarea")).to_have_value("No network")


@pytest.mark.parametrize("live", [False, True])
def test_a_reply_outlives_its_parent(served, host, page, live):
    served.configure(live_updates_enabled=live)
    [root] = seed(served, ["The root."])
    page.goto(embed(host))
    article(page, root).get_by_role("button", name="Reply").click()
    write(page.locator("li > form"), "My answer")
    page.reload()
    expect(page.get_by_label("Your reply to Sample Guest")).to_have_value("My answer")

    reply_form = page.locator("form.vt-compose").last
    write(reply_form, "My answer")
    served.decide(root, "rejected", is_spam=True)
    expect(article(page, root)).to_have_count(0 if live else 1)
    post(reply_form)
    expect(page.get_by_role("alert")).to_contain_text("is gone")
    expect(page.get_by_label("Your comment")).to_have_value("My answer")
    post(page.locator("form.vt-compose"))
    expect(page.locator("article:focus")).to_contain_text("My answer")


def test_a_lost_answer_does_not_post_twice(served, host, page):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.goto(embed(host))
    page.route("**/api/v1/comments?*", lose_the_answer, times=1)
    form = page.locator("form.vt-compose")
    write(form, "Only once")
    post(form)
    expect(form.get_by_role("alert")).to_contain_text("could not be reached")
    post(form)
    expect(page.locator("article")).to_contain_text("Only once")
    assert len(stored(served)) == 1


def test_the_token_url_is_asked_again_when_the_token_expires(served, host, page):
    served.configure(guest_allowed=False)
    tokens = [user_token(name="O'Brien"), user_token(exp=int(time.time()) - 3600)]
    host.files["/token"] = lambda: tokens.pop()
    page.goto(embed(host, ' token-url="/token"'))
    expect(page.locator(".vt-viewer")).to_have_text("Signed in as O'Brien")
    write(page.locator("form.vt-compose"), "As a user", guest=False)
    post(page)
    expect(page.locator("article .vt-name")).to_have_text("O'Brien")
    assert (tokens, stored(served)[0]["user_id"]) == ([], "1")


def test_with_guests_off_the_hosts_sign_in_is_offered(served, host, page):
    served.configure(guest_allowed=False)
    page.goto(embed(host, ' sign-in-url="/login"'))
    expect(page.get_by_role("link", name="Sign in")).to_have_attribute("href", "/login")
    expect(page.locator("textarea")).to_be_hidden()
    page.locator("vetka-comments").evaluate("(element, token) => { element.token = token }", user_token())
    expect(page.locator("textarea")).to_be_visible()
    expect(page.get_by_role("link", name="Sign in")).to_be_hidden()


def test_it_works_where_storage_throws(served, host, page):
    page.add_init_script(
        "Object.defineProperty(window, 'localStorage', {get() { throw new Error('denied') }})"
    )
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(embed(host))
    write(page.locator("form.vt-compose"), "No storage")
    post(page)
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.get_by_text("This comment was deleted.")).to_be_visible()


def test_a_vote_is_given_remembered_and_taken_back(served, host, page):
    seed(served, ["The root."])
    page.goto(embed(host))
    page.get_by_role("button", name="Upvote 0").click()
    expect(page.get_by_role("button", name="Upvote 1", pressed=True)).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Upvote 1", pressed=True).click()
    expect(page.get_by_role("button", name="Upvote 0", pressed=False)).to_be_visible()


@pytest.fixture
def mailbox():
    with Mailbox() as running:
        yield running


def test_mail_is_offered_to_a_reader_with_a_verified_address(start, mailbox, host, page):
    api = start(sites=host.origin, **mailbox.config)
    api.open_up()
    host.vetka_url = api.url
    token = user_token(email="user@example.org", email_verified=True)
    page.goto(embed(host, f' token="{token}"'))
    choice = page.get_by_label("Notify me about")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        choice.select_option("replies")
    assert axe_violations(page) == []
    page.reload()
    expect(choice).to_have_value("replies")

    page.locator("vetka-comments").evaluate("(element, token) => { element.token = token }", user_token("2"))
    expect(choice).to_be_hidden()
