"""A moderator's day in a real browser, with the keyboard alone."""

import pytest
from playwright.sync_api import expect

from tests.console.support import EMAIL, PASSWORD, seed
from tests.support.api import ok, wait_until
from tests.support.browser import axe_violations
from vetka.actions import accounts
from vetka.domain.actors import OPERATOR
from vetka.web.console.wording import NAVIGATION

ROOT = "/talk"


@pytest.fixture
def database_kind():
    return "sqlite"


@pytest.fixture
def api(start):
    """Under a sub-path, where a link that forgot it would lose the session's cookie."""
    api = start(public_url=f"http://127.0.0.1{ROOT}")
    api.register(title="A sample article")
    api.configure(rate_limit_per_minute=1000)
    accounts.add_account(api.site, OPERATOR, accounts.Newcomer(EMAIL, PASSWORD))
    return api


def sign_in(page, api):
    strays = []
    page.on("request", lambda request: request.url.startswith(api.url + ROOT) or strays.append(request.url))
    page.goto(f"{api.url}{ROOT}/admin")
    expect(page.locator("[name=email]")).to_be_focused()
    page.keyboard.type(EMAIL)
    page.keyboard.press("Tab")
    go(page, f"{PASSWORD}\n")
    return strays


def go(page, keys):
    with page.expect_navigation():
        page.keyboard.type(keys)


def sizes(page, **expected):
    for queue, size in expected.items():
        expect(page.locator(f"[data-queue={queue}]")).to_have_text(str(size))


def test_a_moderators_day(page, api):
    wave = seed(api.site, [{"body": f"Cheap pills {n}"} for n in range(30)])
    ids = [api.comment() for _ in range(8)][::-1]
    strays = sign_in(page, api)
    keys, toast = page.keyboard, page.locator("#toast")

    keys.type("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    keys.press("Escape")
    keys.type("jjkars")  # faster than the server answers
    sizes(page, approved=1, rejected=1, spam=1)
    assert [api.row(each)["status"] for each in ids[:4]] == ["approved", "rejected", "rejected", "pending"]
    keys.type("z")
    expect(page.locator(f"[id='{ids[2]}']")).to_be_focused()
    sizes(page, spam=0)

    for answer in "Escape", "Enter":
        keys.type("d")
        expect(page.get_by_role("dialog", name="Delete this comment?")).to_be_visible()
        assert answer == "Escape" or axe_violations(page) == []
        assert api.row(ids[2])["status"] == "pending"
        keys.press(answer)
        expect(page.locator("[aria-busy]")).to_have_count(0)
    sizes(page, deleted=1)

    keys.type("cA draft, safe and sound")
    keys.press("Escape")
    api.decide(ids[4], "rejected")  # a colleague
    keys.type("ja")
    expect(toast).to_contain_text("Someone else has just changed this comment")
    expect(page.locator(".reply[open] textarea")).to_have_value("A draft, safe and sound")
    keys.type("kcc")
    keys.press("Control+Enter")
    expect(toast).to_contain_text("Your reply has been published.")
    assert api.thread()["data"][0]["replies"][0]["body"] == "A draft, safe and sound"

    keys.type("xjx")
    expect(page.locator("#selected")).to_have_text("2")
    assert axe_violations(page) == []
    keys.press("Shift+A")
    expect(toast).to_contain_text("Approved: 2.")

    go(page, "/pill\n")
    go(page, "m")
    expect(page.get_by_role("heading", name="Matching comments: 30")).to_be_visible()
    with page.expect_navigation():
        keys.press("Shift+S")
    sizes(page, spam=30, pending=1)
    keys.type("z")
    sizes(page, spam=0, pending=31)
    expect(page.locator(".card").first).to_have_attribute("id", wave[-1])

    ok(api.post(f"/api/v1/comments/{ids[0]}/report", json={"reason": "Rude"}), 201)
    page.goto(f"{api.url}{ROOT}/admin")
    go(page, "2")
    keys.type("jpi")
    expect(page.get_by_role("heading", name="No open reports")).to_be_visible()
    assert api.thread()["meta"]["pinned"][0]["id"] == ids[0]
    go(page, "1")
    go(page, "jb")
    expect(page.locator("[name=days]")).to_be_focused()
    keys.press("Tab")
    keys.press("Tab")
    go(page, "\n")
    expect(toast).to_contain_text("The ban is in force.")
    assert strays == []


def test_keys_work_on_a_russian_layout_and_past_the_first_page(page, api):
    seed(api.site, [{"body": "Text"}] * 27)
    sign_in(page, api)
    for key, code in [("о", "KeyJ"), *[("ф", "KeyA")] * 27]:
        page.dispatch_event("body", "keydown", {"key": key, "code": code})
    wait_until(lambda: api.count() == 27)
    expect(page.get_by_role("heading", name="No comments are awaiting moderation")).to_be_visible()


@pytest.mark.parametrize(
    "options",
    [{}, {"color_scheme": "dark", "locale": "ru-RU", "viewport": {"width": 360, "height": 740}}],
    ids=["light", "dark phone in Russian"],
)
def test_every_page_is_accessible_and_fits(new_page, api, options):
    comment_id = api.comment("W" * 300, guest_name="W" * 100)
    api.decide(comment_id, "approved")
    api.comment("https://a.example https://b.example https://c.example", parent_id=comment_id)
    ok(api.post(f"/api/v1/comments/{comment_id}/report", json={"reason": "Rude"}), 201)
    page = new_page(**options)
    page.goto(f"{api.url}{ROOT}/admin")
    assert axe_violations(page) == []
    strays = sign_in(page, api)
    others = ["?queue=all&order=oldest", "/matches", f"/bans/new?kind=email&comment={comment_id}", "/account"]
    for place in [*others, *(place for place, _, _ in NAVIGATION[1:])]:
        assert page.goto(f"{api.url}{ROOT}/admin{place}").ok
        assert axe_violations(page) == [], place
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), place
        assert all(link.startswith(ROOT) for link in page.evaluate(OWN_LINKS)), place
    assert strays == []


OWN_LINKS = """[...document.querySelectorAll("[href^='/'], [action]")]
    .map((each) => each.getAttribute("href") ?? each.getAttribute("action"))"""
