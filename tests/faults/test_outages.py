"""The database goes away, fills up or is locked. The same process must carry on afterwards."""

import resource
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.conversations.streams import change, follow
from tests.faults.traffic import Traffic, assert_healthy, is_clean_503
from tests.support import postgres
from tests.support.api import ARTICLE, ok, wait_until, where
from tests.support.receivers import Receiver
from tests.support.stored import query, tamper

on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"])
on_postgresql = pytest.mark.parametrize("database_kind", ["postgresql"])


class TestRestartingPostgresql:
    @pytest.fixture
    def own_cluster(self, cluster):
        """The shared one must stay up. Asking for it skips the test where PostgreSQL is missing."""
        with postgres.cluster() as running:
            yield running

    @pytest.fixture
    def config(self, new_database, own_cluster):
        url = own_cluster.url(own_cluster.create_database())
        return new_database("sqlite", empty=True) | {"database_url": url}

    def test_under_load_it_costs_clean_503s_and_no_data(self, spawn, own_cluster, site, cli):
        server = spawn()
        api = server.api
        with Traffic(server.url).running() as traffic:
            for mode in ("fast", "immediate"):  # the second is a crash
                traffic.wait_for_writes(20)
                assert [api.read().status_code for _ in range(2)] == [200, 200]
                own_cluster.stop(mode)
                try:
                    traffic.wait_for_failures(10)
                    assert is_clean_503(api.read()), "a cached page that cannot be checked is not served"
                    assert is_clean_503(api.get("/readyz"))
                    page = api.get("/embed/page", params=where(ARTICLE))
                    assert (page.status_code, "retry-after" in page.headers) == (503, True)
                    assert api.get("/admin/sign-in").status_code == 503
                    ok(api.get("/healthz"))
                finally:
                    own_cluster.start()
            traffic.wait_for_writes(20)
        traffic.assert_stored_exactly(site)
        assert_healthy(cli)
        assert "Traceback" not in server.log

    def test_jobs_and_live_updates_resume(self, spawn, own_cluster):
        with Receiver() as receiver:
            server = spawn(**receiver.config)
            api = server.api
            api.open_up()
            with follow(api) as stream:
                own_cluster.stop()
                try:
                    wait_until(lambda: server.log.count("database_unavailable") >= 3)
                finally:
                    own_cluster.start()
                comment = api.comment()
                assert stream.event() == change(1, added=[comment])
            assert wait_until(lambda: receiver.events("CommentSubmitted"), 90)[0]["comment_id"] == comment


@on_sqlite
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process")
def test_a_full_disk_refuses_writes_and_serves_reads(spawn, site, cli):
    server = spawn()
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    with Traffic(server.url).running() as traffic:
        traffic.wait_for_writes(20)
        # No file may grow past the log's present size, so a commit is cut off part of the way through.
        size = site.db.driver.path.with_name("vetka.db-wal").stat().st_size
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size + 1000, limits[1]))
        traffic.wait_for_failures(20)
        assert server.api.thread(limit=7)["data"]
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        traffic.wait_for_writes(20)
    traffic.assert_stored_exactly(site)
    assert query(site, "PRAGMA integrity_check") == [("ok",)]
    assert_healthy(cli)


@on_postgresql
def test_postgresql_saying_that_its_disk_is_full_is_a_clean_503(api, site):
    api.open_up()
    api.comment("Before")
    tamper(
        site,
        "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'",
        "CREATE TRIGGER no_room AFTER INSERT ON comments EXECUTE FUNCTION no_room()",
    )
    assert is_clean_503(api.submit("After"))
    assert api.count() == 1
    tamper(site, "DROP TRIGGER no_room ON comments")
    api.comment("After")
    assert [node["body"] for node in api.thread()["data"]] == ["Before", "After"]


@on_sqlite
def test_a_locked_file_refuses_writes_and_serves_fresh_reads(spawn, site, cli):
    api = spawn().api
    api.open_up()
    api.comment("Before")
    with closing(sqlite3.connect(site.db.driver.path, timeout=30, isolation_level=None)) as intruder:
        intruder.execute("BEGIN EXCLUSIVE")
        with ThreadPoolExecutor(8) as pool:  # more than there are reading threads
            waiting = [pool.submit(api.submit) for _ in range(8)]
            for limit in range(1, 20):
                assert api.thread(limit=limit)["meta"]["total"] == 1
            assert all(is_clean_503(each.result()) for each in waiting)
    api.comment("After")
    assert [node["body"] for node in api.thread()["data"]] == ["Before", "After"]
    assert_healthy(cli)
