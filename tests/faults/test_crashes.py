"""The process ends, politely or not."""

import random
import re
import socket
import time

import pytest

from tests.conversations.streams import follow
from tests.faults.traffic import Traffic, assert_healthy
from tests.support.api import ARTICLE, as_staff, wait_until
from tests.support.programs import program
from tests.support.servers import VETKA
from tests.support.stored import query


def test_no_acknowledged_write_is_lost_or_doubled_by_kill_9(spawn, site, cli, pytestconfig):
    rounds = pytestconfig.getoption("--kill-rounds")
    rng = random.Random(9)
    server = spawn()
    with Traffic(server.url, may_vanish=True).running() as traffic:
        for _ in range(rounds):
            traffic.wait_for_writes(rng.randint(5, 30))
            time.sleep(rng.random() / 50)  # not a wait: it moves the blow about within a commit
            server.kill()
            traffic.wait_for_failures(1)
            server.start()
        traffic.wait_for_writes(5)
    traffic.assert_stored_exactly(site)
    assert_healthy(cli)


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_sqlite_syncs_a_comment_to_disk_before_it_is_acknowledged(spawn, tmp_path):
    trace = tmp_path / "trace"
    calls = "trace=pwrite64,fsync,fdatasync,write,writev,sendto,sendmsg"
    strace = (program("strace"), "-f", "--seccomp-bpf", "-y", "-s", "4096", "-e", calls, "-o", trace)
    api = spawn(command=(*strace, *VETKA)).api
    api.open_up()
    texts = [f"Durable text {number}" for number in range(5)]
    for text in texts:
        api.comment(text)
    wait_until(lambda: trace.read_text().count("201 Created") == len(texts))

    lines = trace.read_text().splitlines()

    def first(pattern, start=0):
        return next((at for at in range(start, len(lines)) if re.search(pattern, lines[at])), len(lines))

    for text in texts:
        written = first(rf"pwrite64\(\d+<[^>]*-wal>.*{text}")
        synced = first(r"sync\(\d+<[^>]*-wal>", written)
        if "unfinished" in lines[synced]:  # another thread's call came between its start and its end
            synced = first(rf"^{lines[synced].split()[0]} .*sync resumed", synced)
        assert lines[synced].endswith("= 0")
        assert written < synced < first(rf"socket:.*{text}") < len(lines)


@pytest.mark.parametrize("database_kind", ["postgresql"])
def test_postgresql_is_asked_to_sync_each_commit(site):
    shown = site.db.write(lambda tx: tx.connection.execute("SHOW synchronous_commit").fetchone())
    assert shown == ("on",)
    assert query(site, "SELECT relname FROM pg_class WHERE relpersistence = 'u'") == []


def is_refusing(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


@pytest.mark.parametrize(("database_kind", "workers"), [("sqlite", 1), ("postgresql", 2)])
def test_sigterm_finishes_requests_in_flight_and_closes_streams(spawn, site, workers):
    server = spawn("--workers", workers)
    server.api.open_up()
    body = b'{"commentable_type": "article", "commentable_id": "1", "body": "In flight"}'
    head = (
        "POST /api/v1/comments HTTP/1.1\r\nHost: test\r\nContent-Type: application/json\r\n"
        f"Authorization: {as_staff()['Authorization']}\r\n"
        f"Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    with (
        follow(server.api, ARTICLE) as stream,
        socket.create_connection(("127.0.0.1", server.port), 30) as client,
        socket.create_connection(("127.0.0.1", server.port), 30) as silent,
    ):
        silent.sendall(b"GET /healthz HT")
        client.sendall(head.encode())
        assert client.recv(4096).startswith(b"HTTP/1.1 100")  # the application has the request
        server.process.terminate()
        assert stream.event() is None
        if workers == 1:  # a supervisor keeps the port until its workers have gone
            wait_until(lambda: is_refusing(server.port))
        client.sendall(body)
        assert client.recv(4096).startswith(b"HTTP/1.1 201")
        assert server.process.wait(30) in (0, -15)
    assert query(site, "SELECT body FROM comments") == [("In flight",)]
    assert "graceful shutdown exceeded" not in server.log
    assert "Traceback" not in server.log


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_workers_give_the_port_up_when_their_supervisor_is_killed(spawn):
    server = spawn("--workers", 2)
    server.process.kill()
    server.process.wait()
    wait_until(lambda: is_refusing(server.port), 60)
    server.start()


def test_a_server_refuses_a_database_from_a_newer_release(spawn, site):
    site.db.write(lambda tx: tx.connection.execute("UPDATE alembic_version SET version_num = '9999'"))
    server = spawn(wait=False)
    assert server.process.wait(90) == 1
    assert re.fullmatch(r"Error: .* was written by a newer Vetka .*\n", server.log)
