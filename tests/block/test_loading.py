"""What loading the block costs a host's page: bytes, and movement."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.block.helpers import ELEMENT, embed, fetch, numbered, post, seed, write
from tests.support.api import user_token, wait_until
from tests.support.receivers import Mailbox
from vetka.web.block import assets

WATCH_SHIFTS = """
window.shift = 0;
new PerformanceObserver((list) => {
  for (const entry of list.getEntries()) if (!entry.hadRecentInput) window.shift += entry.value;
}).observe({type: "layout-shift", buffered: true});
"""
AFTER_PAINT = (
    "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))"
)
BELOW = "<p>A related article.</p>" * 20
MANUAL = Path(__file__).parents[2] / "docs" / "embedding.md"


@pytest.fixture
def database_kind():
    return "sqlite"


def shift_with_a_slow(pattern, page, url, *, then):
    """The page's layout shift, when one request is answered only after the page has been drawn without it."""
    held = []
    page.add_init_script(WATCH_SHIFTS)
    page.route(pattern, lambda route: held.append(route), times=1)
    page.goto(url, wait_until="commit")
    page.locator("body > footer").wait_for()
    wait_until(lambda: page.evaluate(AFTER_PAINT) or held)
    page.evaluate(AFTER_PAINT)
    held[0].continue_()
    expect(then).to_be_visible()
    page.evaluate(AFTER_PAINT)
    return page.evaluate("window.shift")


@pytest.mark.parametrize("roots", [0, 20])
@pytest.mark.parametrize("way", ["script", "deferred", "include"])
def test_nothing_shifts_while_it_loads(served, host, page, way, roots):
    seed(served, numbered("Root", roots))
    if way == "deferred":
        host.files["/host.css"] += re.search(r"```css\n(.+?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    script = f'<script src="{served.url}/embed.js"{" defer" * (way != "script")}></script>'
    inside = fetch(served).text if way == "include" else ""
    url = host.publish("/", script + ELEMENT.format("").replace("><", f">{inside}<") + BELOW)
    slow = "**/embed/block*" if way == "script" else "**/embed.js"
    assert shift_with_a_slow(slow, page, url, then=page.locator(".vt-scripted")) < 0.02


@pytest.mark.parametrize("width", [375, 1280])
@pytest.mark.parametrize("thread", ["open", "members", "closed"])
def test_an_included_block_stays_put_for_a_signed_in_reader(served, host, page, thread, width):
    seed(served, numbered("Root", 20))
    served.configure(guest_allowed=thread != "members")
    served.register(closed=thread == "closed")
    host.files["/token"] = user_token()
    element = ELEMENT.format(' token-url="/token"').replace("><", f">{fetch(served).text}<")
    url = host.publish("/", f'<script src="{served.url}/embed.js" defer></script>{element}{BELOW}')
    page.set_viewport_size({"width": width, "height": 812})
    assert shift_with_a_slow("**/embed.js", page, url, then=page.locator(".vt-viewer")) < 0.02


def test_nothing_shifts_for_an_author_who_comes_back(served, host, page):
    seed(served, numbered("Root", 20))
    served.configure(premoderation_enabled=True)
    url = host.publish("/", f'<script src="{served.url}/embed.js"></script>{ELEMENT.format("")}{BELOW}')
    page.goto(url)
    write(page.locator("form.vt-compose"), "Held back")
    post(page)
    expect(page.locator(".vt-pending")).to_be_visible()
    page = page.context.new_page()
    page.set_viewport_size({"width": 400, "height": 1000})
    assert shift_with_a_slow("**/embed/mine*", page, url, then=page.locator(".vt-pending")) < 0.02
    assert page.locator(".vetka").evaluate("block => getComputedStyle(block).opacity") == "1"


def test_no_string_in_the_sources_looks_like_a_last_separator():
    """The assets lose those, and formatted code has them only before a line break."""
    folder = Path(assets.__file__).parent
    sources = "".join(path.read_text("utf-8") for path in [*folder.glob("*/*.js"), *folder.glob("*/*.css")])
    assert "customElements" in sources
    assert not assets._LAST_SEPARATOR.search(sources)


def test_script_and_style_fit_their_budget(start, host, page):
    """As they cross the wire to a guest, with sign-in and live updates on."""
    with Mailbox() as mailbox:
        api = start(sites=host.origin, mail_sign_in=True, **mailbox.config)
        api.open_up()
        host.vetka_url = api.url
        responses = []
        page.on("response", lambda response: responses.append(response))
        with page.expect_response("**/comments/stream*"):
            page.goto(embed(host))
        expect(page.get_by_role("button", name="Sign in", exact=True)).to_be_visible()
    sizes = {
        response.url.removeprefix(api.url): int(response.headers["content-length"])
        for response in responses
        if response.url.startswith(api.url) and response.request.resource_type in ("script", "stylesheet")
    }
    assert {"/embed.js", "/embed.css", "/embed/live.js"} <= sizes.keys()
    assert sum(sizes.values()) <= 10_000
