"""The element as a reader meets it, in a real browser on a second origin."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from tests.block.helpers import ELEMENT, article, embed, fetch, numbered, post, seed, write
from tests.support.api import ARTICLE, as_staff, ok, wait_until, where
from tests.support.browser import axe_violations
from vetka.store.tables.comments import targets


@pytest.fixture
def database_kind():
    return "sqlite"


def test_more_roots_and_other_orders(served, host, page):
    ids = seed(served, numbered("Root", 23))
    ok(served.put(f"/api/v1/comments/{ids[7]}/vote"))
    page.goto(embed(host))
    bodies = page.locator("article .vt-text")
    page.get_by_role("link", name="Load more comments").click()
    expect(bodies).to_have_text(numbered("Root", 23))
    expect(page.get_by_role("status")).to_have_text("3 comments loaded.")
    page.get_by_role("link", name="Newest").click()
    expect(bodies.first).to_have_text("Root 23.")
    page.get_by_role("link", name="Top").click()
    expect(bodies.first).to_have_text("Root 8.")
    expect(page.get_by_role("link", name="Top")).to_be_focused()


def test_a_link_opens_a_far_comment_with_its_ancestors(served, host, page):
    root = seed(served, numbered("Root", 60))[50]
    parent = seed(served, numbered("Reply", 30), root)[25]
    [wanted] = seed(served, ["Wanted."], parent)
    page.goto(f"{embed(host)}#comment-{wanted}")
    bodies = page.locator("article .vt-text")
    expect(article(page, wanted)).to_be_focused()
    expect(bodies).to_have_text(["Root 51.", "Reply 26.", "Wanted."])

    page.get_by_role("link", name="Show 29 more replies").click()
    page.get_by_role("link", name="Show 10 more replies").click()
    replies = numbered("Reply", 30)
    expect(bodies).to_have_text(["Root 51.", *replies[:26], "Wanted.", *replies[26:]])
    page.get_by_role("link", name="Show all comments").click()
    expect(bodies.first).to_have_text("Root 1.")


def test_an_included_fragment_is_taken_over_without_a_fetch(served, host, page):
    seed(served, ["The root."])
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(embed(host, markup=ELEMENT.format("").replace("><", f">{fetch(served).text}<")))
    write(page.locator("form.vt-compose"), "From an include")
    post(page)
    expect(page.locator("article:focus")).to_contain_text("From an include")
    assert [url for url in requests if "/embed/block" in url] == []


def test_each_block_shows_its_own_thread_and_follows_its_target(served, host, page):
    for number in "123":
        served.register(("article", number))
        seed(served, [f"Thread {number}."], target=("article", number))
    page.goto(embed(host, markup=ELEMENT.format("") + ELEMENT.format("").replace('"1"', '"2"')))
    expect(page.locator("article .vt-text")).to_have_text(["Thread 1.", "Thread 2."])
    first = page.locator("vetka-comments").first
    write(first, "A draft for the first")
    first.evaluate("element => element.setAttribute('target', '3')")
    expect(page.locator("article .vt-text")).to_have_text(["Thread 3.", "Thread 2."])
    expect(first.locator("textarea")).to_have_value("")


def test_with_no_attributes_the_canonical_url_names_the_thread(served, host, page):
    head = f'<link rel="canonical" href="{host.origin}/hello">'
    page.goto(embed(host, markup="<vetka-comments></vetka-comments>", path="/print/hello", head=head))
    write(page.locator("form.vt-compose"), "On a static site")
    post(page)
    expect(page.locator("article")).to_contain_text("On a static site")
    assert served.count(("url", f"{host.origin}/hello/")) == 1


def test_counts_come_in_one_request(served, host, page):
    served.register(("article", "2"))
    seed(served, numbered("Root", 22))
    wording = 'type="article" zero="нет" one="# отзыв" few="# отзыва" many="# отзывов"'
    counts = "".join(f'<vetka-count target="{number}" {wording}></vetka-count>' for number in "12")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(embed(host, markup=counts, lang="ru_RU"))
    expect(page.locator("vetka-count")).to_have_text(["22 отзыва", "нет"])
    assert len([url for url in requests if "/counts" in url]) == 1


def test_the_pages_language_and_the_readers_clock(served, host, new_page):
    seed(served, numbered("Root", 5))
    page = new_page(timezone_id="Australia/Sydney")
    page.goto(embed(host, lang="ru-RU"))
    expect(page.get_by_role("heading", name="5 комментариев")).to_be_visible()
    expect(page.locator("time").first).to_have_text("только что")


def test_the_forms_russian_buttons_share_a_row_on_a_phone(served, host, new_page):
    page = new_page(viewport={"width": 320, "height": 640})
    page.goto(embed(host, lang="ru"))
    preview, send = (page.get_by_role("button", name=name) for name in ("Просмотр", "Отправить"))
    assert preview.bounding_box()["y"] == send.bounding_box()["y"]


def test_an_origin_that_is_not_allowed_is_named_in_the_console(start, host, page):
    api = start()
    api.open_up()
    host.vetka_url = api.url
    logged = []
    page.on("console", lambda message: logged.append(message.text))
    page.goto(embed(host))
    expect(page.get_by_role("alert")).to_contain_text("could not be reached")
    wait_until(lambda: page.title() and any(f"add {host.origin} to VETKA_SITES" in line for line in logged))


def test_a_server_that_is_away_can_be_tried_again(served, host, page):
    page.route("**/embed/block*", lambda route: route.abort(), times=1)
    page.goto(embed(host))
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("No comments yet")).to_be_visible()


def test_with_the_module_off_there_is_nothing_at_all(served, host, page):
    served.configure(enabled=False)
    with page.expect_response("**/embed/block*"):
        page.goto(embed(host))
    expect(page.locator("vetka-comments")).to_have_css("height", "0px")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_state_is_accessible_and_fits_a_phone(served, host, new_page, scheme):
    page = new_page(color_scheme=scheme, viewport={"width": 320, "height": 640})
    parent = served.comment("See https://example.org", headers=as_staff())
    for _ in range(12):
        [parent] = seed(served, ["word" * 40], parent)
    for url in f"{served.url}/_gallery", f"{embed(host)}#comment-{parent}":
        page.goto(url)
        page.locator(".vt-sort, article:focus").first.wait_for()
        assert axe_violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert article(page, parent).bounding_box()["width"] > 150


def test_script_in_the_database_runs_nowhere(served, host, new_page):
    """With the pages' policies off, so that only the escaping stands in the way."""
    attack = '"><img src=x onerror="window.ran=1"><script>window.ran=1</script>'
    name = '" onmouseover="window.ran=1'
    planted = update(targets).values(title=attack, url="javascript:window.ran=1")
    served.site.db.write(lambda tx: tx.run(planted))
    [root] = seed(served, [attack], guest_name=name, guest_email=attack)
    [reply] = seed(served, ["[click](javascript:window.ran=1) <javascript:ran=1>"], root, guest_name=attack)
    page = new_page(bypass_csp=True)
    for url in f"{served.url}/embed/page?{urlencode(where(ARTICLE))}", embed(host):
        page.goto(url)
        expect(page.locator(".vt-name")).to_have_text([name, attack])
        expect(page.locator("article .vt-text").first).to_have_text(attack)
        page.locator(".vt-name").first.hover()
        article(page, reply).get_by_role("button", name="Reply").click()
        expect(page.get_by_label("Your reply")).to_be_focused()
        expect(page.locator("img, script:not([src]), [href^=javascript], [onmouseover]")).to_have_count(0)
        assert page.evaluate("window.ran") is None


def test_without_javascript(served, host, new_page):
    root = seed(served, numbered("Root", 21))[-1]
    seed(served, numbered("Reply", 4), root)
    served.configure(max_body_length=10)
    page = new_page(java_script_enabled=False)
    page.goto(host.publish("/", fetch(served).text))
    page.get_by_role("link", name="Load more comments").click()
    page.get_by_role("link", name="Show 1 more reply").click()
    expect(page.locator("article .vt-text")).to_have_text(["Root 21.", "Reply 4."])

    article(page, root).get_by_role("button", name="Reply").click()
    write(page, "\nFar too <long>")
    post(page)
    expect(page.get_by_role("alert")).to_contain_text("too long")
    expect(page.get_by_label("Your reply")).to_have_value("\nFar too <long>")
    page.get_by_label("Your reply").fill("Short")
    post(page)
    expect(page.locator("article .vt-text")).to_have_text(["Root 21.", "Short"])

    article(page, root).get_by_role("button", name="Report").click()
    page.get_by_label("What is wrong").fill("Off topic")
    page.get_by_role("button", name="Send report").click()
    expect(page.get_by_text("A moderator will look")).to_be_visible()
    assert [row["comment_id"] for row in ok(served.admin("GET", "/reports"))["data"]] == [root]
