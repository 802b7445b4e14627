import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest

from tests.antispam.helpers import fate, filtering, reasons
from tests.support.api import SITE, as_staff, wait_until
from vetka.actions.spam_akismet import check_with_akismet
from vetka.antispam.akismet import Akismet, AkismetError
from vetka.domain import clock
from vetka.store import outbox

KEY = "sample-key"
SPAMMER = "akismet-guaranteed-spam"


class MockAkismet(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["content-length"])).decode()))
        self.server.forms.append(form)
        self.server.meanwhile()
        self.send_response(200 if self.path == "/1.1/comment-check" else 404)
        answer = "true" if form.get("comment_author") == SPAMMER else "false"
        if form.get("api_key") != KEY:
            answer = "invalid"
        elif missing := {"blog", "user_ip"} - set(form):
            answer = "Missing required field."
            self.send_header("X-akismet-debug-help", f"Empty {min(missing)}")
        self.end_headers()
        self.wfile.write(answer.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def akismet():
    with ThreadingHTTPServer(("127.0.0.1", 0), MockAkismet) as server:
        server.forms, server.meanwhile = [], lambda: None
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.config = {"akismet_url": server.url, "akismet_key": KEY}
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def queued(api):
    with api.site.db.peek() as tx:
        return outbox.due(tx, "akismet", clock.LATEST, 100)


def test_it_takes_a_public_comment_off_the_page(akismet, start):
    submitting = filtering(start(**akismet.config))
    good = submitting.comment("Привет", headers={"X-Forwarded-For": "192.0.2.7", "User-Agent": "Sample/1"})
    bad = submitting.comment(guest_name=SPAMMER)
    assert (len(submitting.thread()["data"]), akismet.forms) == (2, [])
    assert "192.0.2.7" not in repr(queued(submitting))

    api = start(jobs=True, **akismet.config)
    wait_until(lambda: not queued(api))
    assert [node["id"] for node in submitting.thread()["data"]] == [good]
    assert (fate(api, bad), reasons(api, bad)) == ("spam", ["Akismet says that it is spam."])
    sent = {"blog": SITE, "user_ip": "192.0.2.7", "user_agent": "Sample/1", "comment_content": "Привет"}
    assert any(sent.items() <= form.items() for form in akismet.forms)


def test_it_never_overrides_a_moderator(akismet, start):
    api = filtering(start(**akismet.config))
    before, during = api.comment(guest_name=SPAMMER), api.comment(guest_name=SPAMMER)
    api.decide(before, "approved")
    akismet.meanwhile = lambda: api.decide(during, "approved")
    for job in queued(api):
        check_with_akismet(api.site, job.payload)
    assert (fate(api, before), fate(api, during), len(akismet.forms)) == ("approved", "approved", 1)


def test_nothing_is_sent_with_no_key_or_no_need(akismet, start):
    filtering(start(akismet_url=akismet.url)).comment()
    api = start(**akismet.config)
    api.comment(headers=as_staff())
    api.comment(subject="the honeypot")
    api.configure(spam_filter_enabled=False)
    api.comment()
    assert queued(api) == []


def test_a_failed_check_leaves_the_comment_and_is_kept_for_a_retry(akismet, start):
    api = filtering(start(jobs=True, **akismet.config | {"akismet_key": "wrong"}))
    comment = api.comment(guest_name=SPAMMER)
    wait_until(lambda: akismet.forms)
    assert (fate(api, comment), len(queued(api))) == ("approved", 1)


def test_an_answer_that_is_no_verdict_names_its_cause(akismet):
    for client, cause in [
        (Akismet(akismet.url, "wrong"), "refused the key"),
        (Akismet(akismet.url, KEY), "Empty user_ip"),
        (Akismet(f"{akismet.url}/elsewhere", KEY), "no verdict"),
    ]:
        with pytest.raises(AkismetError, match=cause):
            client.is_spam({"blog": SITE})
