import pytest
from playwright.sync_api import expect

from tests.block.helpers import article, embed, numbered, post, seed, write
from tests.conversations.streams import decide_all, open_streams
from tests.support.api import ok, wait_until
from tests.support.browser import axe_violations


@pytest.fixture
def database_kind():
    return "sqlite"


def visit(page, url):
    """Opens the page, and waits until its stream is open."""
    with page.expect_response("**/comments/stream?*"):
        page.goto(url)


def news(page):
    return page.locator(".vt-live button")


def set_hidden(page, hidden):
    """Headless Chromium never hides a tab, so this tells the page what a browser would."""
    page.evaluate(
        """hidden => {
            Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
            document.dispatchEvent(new Event("visibilitychange"));
        }""",
        hidden,
    )


@pytest.mark.parametrize("database_kind", ["sqlite", "postgresql"])
def test_a_reader_on_another_worker_sees_a_comment_after_approval_and_never_before(spawn, host, new_page):
    # Two servers, since the workers of one share a port and a test cannot choose between them.
    one, other = (spawn(sites=host.origin) for _ in range(2))
    one.api.register()
    writer, reader = new_page(), new_page()
    for page, server in ((writer, one), (reader, other)):
        host.vetka_url = server.url
        visit(page, embed(host))
    form = writer.locator("form.vt-compose")
    write(form, "Held for approval.")
    post(form)
    expect(writer.locator(".vt-pending")).to_be_visible()
    [held] = ok(one.api.admin("GET", "/comments", status="pending"))["data"]

    # Events come in order, so once this later comment has arrived, the held one would have too.
    later = one.api.comment("Sent later, approved first.")
    one.api.decide(later, "approved")
    expect(news(reader)).to_have_text("1 new comment")
    news(reader).click()
    expect(article(reader, later)).to_be_focused()
    expect(news(reader)).to_be_hidden()
    assert held["id"] not in reader.content()

    one.api.decide(held["id"], "approved")
    expect(news(reader)).to_be_visible()
    news(reader).click()
    expect(article(reader, held["id"])).to_contain_text("Held for approval.")
    expect(writer.locator(".vt-pending")).to_have_count(0)
    expect(article(writer, held["id"])).to_be_visible()
    expect(news(writer)).to_have_text("1 new comment")


def test_ones_own_comment_keeps_the_focus_when_the_stream_tells_of_it(served, host, page):
    visit(page, embed(host))
    held = []
    page.route("**/embed/news.js", lambda route: held.append(route))
    write(page.locator("form.vt-compose"), "My own.")
    post(page)
    expect(page.locator("article:focus")).to_contain_text("My own.")
    seed(served, ["A later one."])
    wait_until(lambda: page.evaluate("true") and held)  # routes are handled only during a call to the page
    held[0].continue_()
    expect(news(page)).to_have_text("1 new comment")
    expect(page.locator("article:focus")).to_contain_text("My own.")


def test_new_comments_move_nothing_and_a_hidden_one_goes(served, host, page):
    ids = seed(served, numbered("Comment", 15))
    visit(page, embed(host, lang="ru"))
    read = article(page, ids[8])
    read.evaluate("element => element.scrollIntoView()")
    place = read.bounding_box()
    for count, phrase in (
        (1, "1 новый комментарий"),
        (2, "3 новых комментария"),
        (2, "5 новых комментариев"),
    ):
        seed(served, numbered("New", count))
        expect(news(page)).to_have_text(phrase)
    expect(news(page)).to_be_in_viewport()
    assert read.bounding_box() == place
    assert axe_violations(page) == []
    served.decide(ids[1], "rejected", is_spam=True)
    served.decide(ids[9], "rejected")
    expect(article(page, ids[1])).to_have_count(0)
    expect(article(page, ids[9]).locator(".vt-gone")).to_be_visible()
    assert read.bounding_box()["y"] == pytest.approx(place["y"], abs=1)


def test_a_hidden_tab_holds_no_connection_and_misses_nothing(served, host, page):
    old, _ = seed(served, numbered("Old", 2))
    visit(page, embed(host))
    wait_until(lambda: open_streams() == 1)
    set_hidden(page, True)
    wait_until(lambda: open_streams() == 0)
    served.decide(old, "deleted")
    seed(served, numbered("New", 2))
    set_hidden(page, False)
    expect(news(page)).to_have_text("2 new comments")
    expect(article(page, old).locator(".vt-gone")).to_be_visible()
    with page.expect_response("**/comments/stream?*"):
        page.get_by_role("link", name="Newest").click()
    wait_until(lambda: open_streams() == 1)
    page.locator("vetka-comments").evaluate("element => element.remove()")
    wait_until(lambda: open_streams() == 0)


def test_a_restart_of_the_server_loses_nothing(spawn, api, host, page):
    api.open_up()
    server = spawn(sites=host.origin)
    host.vetka_url = server.url
    visit(page, embed(host))
    server.stop()
    api.comment()
    server.start()
    expect(news(page)).to_have_text("1 new comment")


def test_bulk_changes_take_hidden_comments_away_and_offer_the_new_ones(served, host, page):
    ids = seed(served, numbered("Comment", 60))
    visit(page, embed(host))
    decide_all(served, ids[1:], "rejected")
    expect(page.locator("article .vt-text")).to_have_text(["Comment 1."])
    expect(news(page)).to_be_hidden()
    newest = seed(served, numbered("New", 70))[-1]
    expect(news(page)).to_have_text("70 new comments")
    news(page).click()
    expect(article(page, newest)).to_be_focused()


def test_a_reply_to_a_comment_that_is_not_on_show_can_be_reached(served, host, page):
    last = seed(served, numbered("Comment", 30))[-1]
    visit(page, embed(host))
    [reply] = seed(served, ["A reply."], last)
    news(page).click()
    expect(article(page, reply)).to_be_focused()


def test_with_live_updates_off_the_block_loads_no_script_for_them(served, host, page):
    served.configure(live_updates_enabled=False)
    page.goto(embed(host))
    expect(page.locator(".vetka")).to_be_visible()
    expect(page.locator("[data-module*=live]")).to_have_count(0)


def test_the_latest_comments_show_on_a_hosts_page(served, host, page):
    served.configure(site_feed_enabled=True)
    served.register(title="An article", url=f"{host.origin}/article")
    newest = seed(served, ["First.", "Second.", "<img src=x onerror=alert(1)> **third**"])[-1]
    script = f'<script type="module" src="{served.url}/embed/latest.js"></script>'
    page.goto(host.publish("/", script + '<vetka-latest limit="2"></vetka-latest>'))
    expect(page.locator("vetka-latest p[dir]")).to_have_text(
        ["<img src=x onerror=alert(1)> third", "Second."]
    )
    expect(page.locator("vetka-latest li").first).to_have_css("list-style-type", "none")
    link = page.get_by_role("link", name="An article").first
    expect(link).to_have_attribute("href", f"{host.origin}/article#comment-{newest}")
    assert axe_violations(page) == []
