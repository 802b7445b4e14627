"""The host is on `localhost` and Vetka on 127.0.0.1, in a browser that blocks third-party cookies."""

import json

import pytest
from playwright.sync_api import expect

from tests.block.helpers import article, embed, post, write
from tests.signin.helpers import PASSWORD, READER, STAFF, add_staff, code_in
from tests.support.browser import HostSite, axe_violations, browser, host, new_page  # noqa: F401

BLOCK_THIRD_PARTY_COOKIES = {
    "enableThirdPartyCookieRestriction": True,
    "disableThirdPartyCookieMetadata": True,
    "disableThirdPartyCookieHeuristics": True,
}


@pytest.fixture
def database_kind():
    return "sqlite"


@pytest.fixture
def origin(host):  # noqa: F811
    return host.origin


@pytest.fixture
def visit(api, host, new_page):  # noqa: F811
    def visit(**options):
        host.vetka_url = api.url
        page = new_page()
        session = page.context.new_cdp_session(page)
        session.send("Network.enable")
        session.send("Network.setCookieControls", BLOCK_THIRD_PARTY_COOKIES)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(embed(host, **options))
        expect(page.locator(".vt-scripted")).to_be_visible()
        return page

    return visit


def open_window(page, name="Sign in"):
    with page.expect_popup() as opened:
        page.get_by_role("button", name=name, exact=True).click()
    return opened.value


def finish(control):
    """The window closes on this click, perhaps before Playwright has heard back from it."""
    control.evaluate("control => { setTimeout(() => control.click()) }")


def at_provider(page, provider="GitHub"):
    window = open_window(page)
    window.get_by_role("link", name=f"Continue with {provider}").click()
    finish(window.get_by_role("link", name="Allow"))
    return window


def test_third_party_cookies_are_blocked_indeed(api, visit):
    page = visit()
    cookie = {
        "name": "probe",
        "value": "1",
        "domain": "127.0.0.1",
        "path": "/",
        "sameSite": "None",
        "secure": True,
    }
    page.context.add_cookies([cookie])
    url = f"{api.url}/healthz"
    with page.expect_request(url) as embedded:
        page.evaluate("url => fetch(url, {mode: 'no-cors', credentials: 'include'}).then(() => 0)", url)
    assert "cookie" not in embedded.value.all_headers()
    assert page.goto(url).request.all_headers()["cookie"] == "probe=1"


def test_a_reader_signs_in_by_mail_downloads_and_erases(api, mailbox, visit):
    page = visit()
    assert not any(
        "sign-in" in name for name in page.evaluate("performance.getEntries().map(each => each.name)")
    )
    write(page.locator(".vt-compose"), "Typed before signing in", guest=False)
    assert axe_violations(page) == []
    window = open_window(page)
    window.get_by_label("Email").fill(READER)
    assert axe_violations(window) == []
    window.get_by_role("button", name="Send me a code").click()
    window.get_by_label("Code from the email").fill(code_in(mailbox.wait_for(READER)))
    assert axe_violations(window) == []
    window.get_by_role("button", name="Sign in").click()
    expect(window.get_by_role("heading")).to_have_text("What should we call you?")
    window.get_by_label("Name shown").fill("Sample Reader")
    finish(window.get_by_role("button", name="Sign in"))

    expect(page.locator(".vt-viewer")).to_have_text("Signed in as Sample Reader")
    expect(page.locator(".vt-compose textarea")).to_be_focused()
    post(page.locator(".vt-compose"))
    expect(page.locator("article .vt-name")).to_have_text("Sample Reader")
    page.reload()
    page.get_by_text("My data", exact=True).click()
    assert axe_violations(page) == []
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my data").click()
    assert json.loads(download.value.path().read_text())["comments"][0]["body"] == "Typed before signing in"
    page.get_by_role("button", name="Erase my data").click()
    expect(page.locator(".vt-note")).to_have_text("Your data has been erased.")
    expect(page.get_by_role("button", name="Sign in", exact=True)).to_be_visible()
    assert api.count() == 0


@pytest.mark.parametrize(("provider", "name"), [("GitHub", "sample-login"), ("Sample ID", "Sample Reader")])
def test_a_reader_signs_in_at_a_provider_and_out(api, visit, provider, name):
    api.configure(guest_allowed=False)
    page = visit()
    at_provider(page, provider)
    write(page.locator(".vt-compose"), "Hello", guest=False)
    post(page.locator(".vt-compose"))
    expect(page.locator("article .vt-name")).to_have_text(name)
    token = page.locator("vetka-comments").evaluate("block => block.token")
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator(".vt-compose")).to_be_hidden()
    assert api.submit(headers={"Authorization": f"Bearer {token}"}).status_code == 401


def test_a_provider_that_cuts_the_window_off_takes_a_second_press(providers, visit):
    providers.page_headers = {"Cross-Origin-Opener-Policy": "same-origin"}
    page = visit()
    window = at_provider(page)
    window.wait_for_url("**/callback?*")
    expect(window.get_by_text("press the sign-in button")).to_be_visible()
    window.close()
    page.get_by_role("button", name="Sign in", exact=True).click()
    expect(page.locator(".vt-viewer")).to_have_text("Signed in as sample-login")


def test_a_page_that_names_another_sites_origin_gets_no_token(api, host, new_page):  # noqa: F811
    stranger, page = HostSite(), new_page()
    try:
        page.goto(stranger.publish("/", ""))
        page.evaluate("() => { window.got = []; onmessage = (event) => got.push(event.data) }")
        with page.expect_popup() as opened:
            page.evaluate("url => { open(url) }", f"{api.url}/sign-in/with/github?origin={host.origin}")
        window = opened.value
        window.get_by_role("link", name="Allow").click()
        window.wait_for_url("**/callback?*")
        assert window.locator("main").get_attribute("data-token")
        window.evaluate("opener.postMessage('after the token', '*')")
        page.evaluate("() => new Promise((done) => setInterval(() => got.length && done(), 20))")
        assert page.evaluate("got") == ["after the token"]
    finally:
        stranger.close()


def test_staff_approve_reply_and_hide_in_place(api, visit):
    add_staff(api, "manager")
    public = api.comment("Already public")
    api.configure(premoderation_enabled=True)
    reply, rude = api.comment("A waiting reply", parent_id=public), api.comment("A rude one")
    page = visit()
    window = open_window(page, "Staff sign-in")
    window.get_by_label("email").fill(STAFF)
    window.get_by_label("Password").fill(PASSWORD)
    assert axe_violations(window) == []
    finish(window.get_by_role("button", name="Sign in"))

    expect(page.locator(".vt-queue")).to_contain_text("2 comments here are awaiting moderation.")
    expect(page.locator(f"[data-id='{public}'] [data-id='{reply}']")).to_be_visible()
    assert axe_violations(page) == []
    article(page, reply).get_by_role("button", name="Approve").click()
    expect(page.locator(".vt-queue")).to_contain_text("1 comment here")
    article(page, reply).get_by_role("button", name="Reply").click()
    write(page.locator("li .vt-compose"), "Thank you", guest=False)
    post(page.locator("li .vt-compose"))
    expect(page.locator(f"[data-id='{reply}'] .vt-staff")).to_be_visible()
    article(page, public).get_by_role("button", name="Hide").click()
    expect(article(page, public)).to_contain_text("hidden by a moderator")
    assert [api.row(id_)["status"] for id_ in (public, reply, rude)] == ["rejected", "approved", "pending"]

    expect(article(page, rude)).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator(".vt-queue, .vt-moderate, .vt-pending")).to_have_count(0)


def test_the_window_and_the_mail_follow_the_pages_language(mailbox, visit):
    window = open_window(visit(lang="ru"), "Войти")
    window.get_by_role("textbox").fill(READER)
    window.get_by_role("button", name="Получить код").click()
    expect(window.get_by_role("heading")).to_have_text("Проверьте почту")
    assert mailbox.wait_for(READER)["Subject"].startswith("Ваш код для входа")
