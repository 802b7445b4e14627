"""Lawful but uncommon HTTP, as `vetka serve` itself answers it."""

import json
from http.client import HTTPConnection

import pytest

from tests.conversations.streams import STREAM
from tests.faults.crowds import connect, rest_of
from tests.support.api import as_staff, refused

THREAD = "commentable_type=article&commentable_id=1"


@pytest.fixture
def database_kind():
    return "sqlite"


def test_every_kind_of_answer_leaves_its_connection_fit_for_the_next(busy_server):
    """A proxy passes the connection on to another reader."""
    client = HTTPConnection("127.0.0.1", busy_server.port, timeout=30)

    def ask(method, path, body=None, **headers):
        client.request(method, path, body, headers)
        answer = client.getresponse()
        assert not answer.will_close
        return answer.status, len(answer.read()) > 0, answer.getheader("etag")

    page = f"/api/v1/comments?{THREAD}"
    etag = ask("GET", page)[2]
    assert ask("HEAD", page) == (200, False, etag)
    assert ask("GET", page, **{"If-None-Match": etag}) == (304, False, etag)
    assert ask("OPTIONS", page, **{"Access-Control-Request-Method": "POST"}) == (204, False, None)
    assert ask("GET", "/admin") == (303, False, None)
    assert ask("POST", "/api/v1/comments", "{}", Expect="100-continue") == (422, True, None)
    assert ask("HEAD", f"{STREAM}?{THREAD}") == (200, False, None)
    assert ask("GET", page) == (200, True, etag)
    client.close()


def test_the_log_stays_json_whatever_a_client_sends(busy_server):
    start = len(busy_server.log)
    assert rest_of(connect(busy_server, b"not HTTP\r\n\r\n")).startswith(b"HTTP/1.1 400")
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket"}
    assert busy_server.api.get("/healthz", headers=upgrade).status_code == 200
    assert all(json.loads(line)["event"] for line in busy_server.log[start:].splitlines())


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_that_comes_with_an_offer_of_http2_is_never_taken_as_empty(busy_server, chunked):
    path, draft = "/api/v1/admin/targets/article/2", b'{"status": "draft"}'
    headers = as_staff() | {"Content-Type": "application/json", "Connection": "Upgrade", "Upgrade": "h2c"}
    answer = busy_server.api.put(path, content=iter([draft]) if chunked else draft, headers=headers)
    refused(answer, 422, "VALIDATION_ERROR")
    assert "Upgrade" in answer.json()["detail"]
    refused(busy_server.api.get(path, headers=as_staff()), 404, "TARGET_NOT_FOUND")
