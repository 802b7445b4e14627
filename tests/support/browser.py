"""A real browser, an accessibility check, and a host site on an origin of its own.

Import the fixtures that you need into a conftest.py: `browser`, `new_page`, `page` and `host`.
"""

import mimetypes
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    """One for each module: Playwright keeps an event loop running, which trips `asyncio.run` elsewhere."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        yield launched
        launched.close()


@pytest.fixture
def new_page(browser):
    """Opens a page in a fresh profile, with Playwright's context options.

    The test fails if a script throws or the Content-Security-Policy refuses anything.
    """
    contexts, faults = [], []

    def note_refusal(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(**options):
        context = browser.new_context(**{"locale": "en-US", **options})
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda event: faults.append(str(event.error)))
        context.on("console", note_refusal)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


def axe_violations(page):
    """What axe-core finds on the page as it stands, one line for each element."""
    # Its preload step fetches style sheets again by script, which a strict policy refuses.
    results = Axe().run(page, options={"resultTypes": ["violations"], "preload": 0})
    return [
        f"{violation['id']}: {node['html'][:200]} ({node.get('failureSummary')})"
        for violation in results.response["violations"]
        for node in violation["nodes"]
    ]


HOST_STYLE = """
:root { color-scheme: light dark }
body { margin: 0 auto; max-width: 44rem; padding: 1rem }
body { font: 17px/1.55 sans-serif; color: #222; background: #fff }
@media (prefers-color-scheme: dark) { body { color: #e6e6e6; background: #17191c } }
"""


class HostSite:
    """Serves `files` at `origin` under a policy that trusts only itself and `vetka_url`.

    The origin says `localhost`, so for the browser a server on 127.0.0.1 is a third party.
    """

    def __init__(self):
        self.files = {"/host.css": HOST_STYLE}  # path -> text, or a function that returns it
        self.vetka_url = ""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _HostHandler)
        self._server.site = self
        self.origin = f"http://localhost:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def publish(self, path, body, *, head="", lang="en"):
        """Puts up an article that ends with `body`, and returns its URL."""
        self.files[path] = (
            f'<!doctype html><html lang="{lang}"><meta charset="utf-8"><title>An article</title>'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f'<link rel="stylesheet" href="/host.css">{head}'
            f"<main><h1>An article</h1><p>Its text.</p>{body}</main><footer>The footer</footer>"
        )
        return self.origin + path

    @property
    def policy(self):
        allowed = "'self' " + "/".join(self.vetka_url.split("/")[:3])
        kinds = ("script-src", "style-src", "connect-src", "form-action")
        return "default-src 'none'; img-src 'self'; " + "; ".join(f"{kind} {allowed}" for kind in kinds)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _HostHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        found = self.server.site.files.get(path)
        content = found() if callable(found) else found
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Type", f"{mimetypes.guess_type(path)[0] or 'text/html'}; charset=utf-8")
        self.send_header("Content-Security-Policy", self.server.site.policy)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write((content or "").encode())

    def log_message(self, *_):
        """Keeps requests out of the test report."""


@pytest.fixture
def host():
    site = HostSite()
    yield site
    site.close()
