"""Clients that never finish, never read, or come in thousands."""

import re
import resource
import sys
from contextlib import ExitStack, suppress

import pytest

from tests.conversations.streams import STREAM, change, follow
from tests.faults.crowds import connect, dropped, metric, readers_served, rest_of
from tests.support.api import as_staff, wait_until
from vetka.web.connections import MAX_HEAD_BYTES, MAX_HEADERS

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: test\r\n"
POST = b"POST /api/v1/comments HTTP/1.1\r\nHost: test\r\nContent-Length: 262144\r\n\r\n"
THREAD = "commentable_type=article&commentable_id=1"


@pytest.fixture
def database_kind():
    return "sqlite"


def hang_around(stack, server, count, sending, **options):
    for _ in range(count):
        stack.enter_context(connect(server, sending, **options))


def test_a_request_that_never_ends_is_cut_off_but_a_stream_is_not(busy_server):
    api = busy_server.api
    with follow(api) as stream:
        silent, dripping = connect(busy_server), connect(busy_server, HEALTH + b"X-Slow: ")
        second = connect(busy_server, HEALTH + b"\r\n")
        assert second.recv(4096).startswith(b"HTTP/1.1 200")
        second.sendall(HEALTH)

        def drip():
            with suppress(ConnectionError):
                dripping.sendall(b"x")
            return dropped(busy_server, "slow_request") == 3

        wait_until(drip, 60)
        assert not any(b"HTTP" in rest_of(client) for client in (silent, dripping, second))
        comment = api.comment(headers=as_staff())
        assert stream.event() == change(301, added=[comment])


def test_heads_are_bounded_in_size_and_in_number_of_headers(busy_server):
    def status(headers):
        return rest_of(connect(busy_server, HEALTH + b"Connection: close\r\n" + headers))[9:12]

    assert status(b"X: " + b"x" * (MAX_HEAD_BYTES - 100) + b"\r\n\r\n") == b"200"
    assert status(b"X: x\r\n" * (MAX_HEADERS - 2) + b"\r\n") == b"200"
    for ending in (b"", b"\r\n\r\n"):
        assert status(b"X: " + b"x" * MAX_HEAD_BYTES + ending) == b"431"
        assert status(b"X: x\r\n" * MAX_HEADERS + b"X: x" + ending) == b"431"


def test_a_refused_body_may_be_finished_but_not_go_on_for_ever(busy_server):
    with connect(busy_server, POST.replace(b"262144", b"900000000")) as client:
        assert client.recv(4096).startswith(b"HTTP/1.1 413")
        for _ in range(100):
            client.sendall(b"x" * 10_000)
        with pytest.raises(ConnectionError):
            client.sendall(b"x" * 50_000_000)


def test_a_head_is_held_back_only_when_a_body_follows(busy_server):
    api, page = busy_server.api, f"/api/v1/comments?{THREAD}"
    whole = api.get(page)
    assert whole.json()["meta"]["total"] == 300
    assert api.get(page, headers={"If-None-Match": whole.headers["etag"]}).status_code == 304
    bare = api.head("/no-such-page")
    assert (bare.status_code, bare.content) == (404, b"")
    assert int(bare.headers["content-length"]) > 0
    assert api.get(page).content == whole.content


@pytest.mark.parametrize("extra", [b"", b"If-None-Match: *\r\n", b"Accept-Encoding: gzip\r\n"])
def test_a_cache_hit_is_sent_exactly_as_uvicorn_would_send_it(busy_server, extra):
    request = f"GET /api/v1/comments?{THREAD} HTTP/1.1\r\nHost: test\r\n".encode() + extra
    last = request + b"Connection: close\r\n\r\n"  # uvicorn itself answers this one
    rest_of(connect(busy_server, last))
    with connect(busy_server, request + b"\r\n") as client:
        quick = client.recv(1)
        client.sendall(last)
        both = re.sub(rb"date: .*\r\n", b"date: now\r\n", quick + rest_of(client))
    usual = both[both.rindex(b"HTTP/1.1 ") :]
    assert both == usual.replace(b"connection: close\r\n", b"") + usual


def test_pipelined_requests_are_not_queued(busy_server):
    answer = rest_of(connect(busy_server, (HEALTH + b"\r\n") * 100))
    assert (answer.count(b"HTTP/1.1 "), b"connection: close" in answer) == (1, True)

    stream = f"GET {STREAM}?{THREAD} HTTP/1.1\r\nHost: test\r\n\r\n".encode()
    with connect(busy_server, stream + HEALTH + b"\r\n"):
        wait_until(lambda: metric(busy_server, "vetka_live_streams") == 1)
    wait_until(lambda: metric(busy_server, "vetka_live_streams") == 0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")
def test_more_connections_than_descriptors_do_not_lock_readers_out(busy_server):
    resource.prlimit(busy_server.process.pid, resource.RLIMIT_NOFILE, (400, 400))
    with ExitStack() as stack:
        for _ in range(35):
            hang_around(stack, busy_server, 20, HEALTH)
            assert busy_server.api.thread(headers={"Connection": "close"}, limit=1)["data"]
        busy_server.api.comment()
        assert dropped(busy_server, "crowded") > 0


# Kept whole, these heads would take 69 MiB and these bodies 198. A dropped body is freed a turn of the loop
# later, so its peak depends on how the machine schedules the server.
@pytest.mark.parametrize(
    ("start", "growth_mib"),
    [(HEALTH + b"X: " + b"x" * 90_000, 45), (POST + b"x" * 260_000, 100)],
    ids=["head", "body"],
)
def test_unfinished_requests_share_a_bounded_room(busy_server, start, growth_mib):
    with ExitStack() as stack, readers_served(busy_server, growth_mib=growth_mib):
        hang_around(stack, busy_server, 800, start)
        wait_until(lambda: dropped(busy_server, "crowded") > 0)
        busy_server.api.comment()
    assert "Traceback" not in busy_server.log


def test_answers_that_nobody_reads_are_given_up(busy_server):
    api = busy_server.api
    api.configure(max_body_length=100_000)
    for number in range(50):  # far more than the kernel will buffer
        api.comment(f"{number} " + "я" * 99_000, headers=as_staff())
    page = f"GET /api/v1/comments?{THREAD}&sort=newest&limit=50 HTTP/1.1\r\nHost: test\r\n\r\n".encode()
    with ExitStack() as stack:
        hang_around(stack, busy_server, 8, page, window=1024)
        wait_until(lambda: dropped(busy_server, "slow_reader") >= 4, 60)
        assert len(api.thread(sort="newest", limit=50)["data"]) == 50
