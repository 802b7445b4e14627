from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conversations.streams import STREAM, change, decide_all, follow, open_streams
from tests.support.api import ARTICLE, SITE, as_user, ok, refused, wait_until, where
from vetka.actions.unit import perform
from vetka.domain.errors import Unavailable
from vetka.domain.ids import NIL
from vetka.domain.live import MAX_IDS, accounted_for, combined
from vetka.domain.targets import TargetInfo, TargetKey
from vetka.hooks import Hooks
from vetka.store import live, targets
from vetka.web.live import hub, seats

OTHER = ("article", "2")
END = ("end", {})
one_database = pytest.mark.parametrize("database_kind", ["sqlite"])


@pytest.fixture(autouse=True)
def quick_hub(monkeypatch):
    for name in ("POLL_SECONDS", "RESET_GAP_SECONDS", "RESOLVER_SECONDS"):
        monkeypatch.setattr(hub, name, 0.02)


def test_only_public_changes_are_sent_and_another_server_hears_them(api, start):
    api.open_up(ARTICLE, OTHER)
    old = api.comment()
    api.configure(premoderation_enabled=True)
    with follow(start(), headers={"Origin": SITE}) as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        assert stream.headers["cache-control"] == "no-store"
        assert stream.headers["access-control-allow-origin"] == SITE
        waiting, refused_one = api.comment(), api.comment()
        api.comment(subject="the honeypot")
        api.decide(refused_one, "rejected")
        api.decide(api.comment(target=OTHER), "approved")
        ok(api.put(f"/api/v1/comments/{old}/vote"))
        api.decide(waiting, "approved")
        assert stream.event() == change(2, added=[waiting])
        api.decide(old, "rejected")
        assert stream.event() == change(1, removed=[old])


def test_a_page_with_no_row_yet_hears_of_its_first_comment_and_its_deletion(api):
    api.open_up()
    with follow(api, ("url", f"{SITE}/new/?utm_source=x")) as stream:
        first = api.comment(target=("url", f"{SITE}/new"), headers=as_user())
        assert stream.event() == change(1, added=[first])
        ok(api.delete(f"/api/v1/comments/{first}", headers=as_user()), 204)
        assert stream.event() == change(0, removed=[first])


def test_a_stream_resumes_with_all_that_it_missed(api):
    api.open_up()
    with follow(api) as stream:
        seen = api.comment()
        stream.event()
    kept, brief = api.comment(), api.comment()
    for comment_id in (seen, brief):
        api.decide(comment_id, "deleted")
    missed = change(1, added=[kept], removed=[brief, seen])
    with follow(api, since=stream.last_id) as again:
        assert again.event() == missed
    with follow(api, headers={"Last-Event-ID": stream.last_id}, since=0) as again:
        assert again.event() == missed
    with follow(api, since=10**9) as from_another_database:
        assert from_another_database.event() == ("reset", {"total": 1})


def test_too_much_to_list_is_one_reset_and_the_log_stays_short(api, site, monkeypatch):
    monkeypatch.setattr(live, "TRIM_EVERY", 1)
    api.open_up()
    ids = [api.comment() for _ in range(live.KEPT + 3)]
    with site.db.read() as tx:
        assert len(tx.rows(live.live_changes.select())) == live.KEPT
    with follow(api, since=0) as stream:
        assert stream.event() == ("reset", {"total": len(ids)})
        decide_all(api, ids[1:], "rejected")
        assert stream.event() == ("reset", {"total": 1})
        decide_all(api, ids[1:3], "approved")
        assert stream.event() == change(3, added=ids[1:3])
    elsewhere = api.comment(target=("url", SITE))
    asked = [*ids[:5], elsewhere, NIL]
    assert ok(api.get("/api/v1/comments/gone", params=where(ARTICLE) | {"id": asked}))["data"] == asked[3:]


@one_database
def test_an_import_is_a_reset(api, cli, tmp_path):
    api.open_up()
    file = tmp_path / "old.csv"
    rows = "".join(f"{n},Sample,Text {n},2020-01-01T00:00:00Z,article,1\n" for n in range(200))
    file.write_text(f"external_id,author,body,created_at,commentable_type,commentable_id\n{rows}")
    with follow(api) as stream:
        before = stream.last_id
    assert cli("import-legacy", "--source=csv", file).returncode == 0
    with follow(api, since=before) as stream:
        assert stream.event() == ("reset", {"total": 200})


@one_database
def test_resets_are_spaced_out(api, site, monkeypatch):
    monkeypatch.setattr(hub, "RESET_GAP_SECONDS", 600)
    api.open_up()
    with site.db.read() as tx:
        target = targets.find(tx, TargetKey(*ARTICLE))
    with follow(api) as resting:
        perform(site, lambda unit: unit.touch(target.id, 100))
        assert resting.event() == ("reset", {"total": 100})
        with follow(api, since=0) as witness:
            perform(site, lambda unit: unit.touch(target.id, 100))
            assert witness.event()[0] == "reset"
        wait_until(lambda: open_streams() == 1)
        hub_ = api.site.part(hub.Hub)
        hub_._polling.get_loop().call_soon_threadsafe(hub_.close)
        assert resting.event() is None


@pytest.mark.parametrize("setting", [None, "enabled", "live_updates_enabled"])
def test_a_stream_ends_when_its_thread_may_no_longer_be_followed(api, setting):
    api.open_up(ARTICLE, ("page", "1"))
    with follow(api) as stream, follow(api, ("page", "1")) as other:
        if setting:
            api.configure("article", **{setting: False})
        else:
            api.register(status="unpublished")
        assert (stream.event(), stream.event()) == (END, None)
        comment = api.comment(target=("page", "1"))
        assert other.event() == change(1, added=[comment])
    assert api.get(STREAM, params=where(ARTICLE)).status_code == (204 if setting else 404)


@one_database
def test_a_hosts_resolver_ends_a_stream_and_its_failure_harms_no_other(start):
    known = {"1": TargetInfo(), "2": TargetInfo(), "3": TargetInfo()}
    api = start(Hooks(resolvers={"article": known.__getitem__}))
    api.configure(premoderation_enabled=False)
    with follow(api) as unpublished, follow(api, OTHER), follow(api, ("article", "3")) as healthy:
        del known["2"]
        known["1"] = TargetInfo("draft")
        assert unpublished.event() == END
        comment = api.comment(target=("article", "3"))
        assert healthy.event() == change(1, added=[comment])


@one_database
def test_bad_requests_are_refused_before_the_stream_opens(api):
    refused(api.get(STREAM, params=where(ARTICLE)), 404, "TARGET_NOT_FOUND")
    api.register()
    for since in ("-1", "x", str(2**64)):
        refused(api.get(STREAM, params=where(ARTICLE) | {"since": since}), 422, "VALIDATION_ERROR")


@one_database
def test_an_idle_stream_gets_heartbeats_and_outlives_an_outage(api, monkeypatch):
    monkeypatch.setattr(hub, "HEARTBEAT_SECONDS", 0.2)
    api.open_up()
    outages, read_news = [Unavailable()], hub.read_news

    def flaky(*arguments):
        if outages:
            raise outages.pop()
        return read_news(*arguments)

    monkeypatch.setattr(hub, "read_news", flaky)
    with follow(api) as stream:
        assert stream.block() == {"": "alive", "id": stream.last_id}
        comment = api.comment()
        assert stream.event() == change(1, added=[comment])
    assert not outages


@one_database
def test_streams_are_limited_in_all_and_for_each_network(api, monkeypatch):
    monkeypatch.setattr(seats, "MAX_STREAMS", 3)
    monkeypatch.setattr(seats, "MAX_PER_NETWORK", 2)
    api.register()

    def status(address):
        with api.stream(
            "GET", STREAM, params=where(ARTICLE), headers={"X-Forwarded-For": address}
        ) as response:
            return response.status_code

    with ExitStack() as held:
        for address in ("2001:db8::1", "2001:db8::2"):
            held.enter_context(follow(api, headers={"X-Forwarded-For": address}))
        assert status("2001:db8::3") == 503
        held.enter_context(follow(api))
        assert status("192.0.2.1") == 503
    wait_until(lambda: status("2001:db8::3") == 200)


def test_many_streams_share_one_query_and_none_leaves_no_poll(api):
    api.open_up()
    queries = []
    with ExitStack() as held:
        streams = [held.enter_context(follow(api)) for _ in range(20)]
        api.site.db.observer = lambda sql, _: queries.append(sql)
        comment = api.comment()
        assert [stream.event() for stream in streams] == [change(1, added=[comment])] * 20
    assert len([sql for sql in queries if sql.startswith("SELECT live_changes")]) == 1
    wait_until(lambda: api.site.part(hub.Hub)._polling is None)


@one_database
def test_sigterm_closes_streams_cleanly(spawn):
    server = spawn()
    server.api.register()
    with follow(server.api) as stream:
        server.process.terminate()
        assert stream.event() is None  # a connection that was cut would raise
    server.process.wait(30)
    assert "timeout graceful shutdown exceeded" not in server.log


@given(st.lists(st.dictionaries(st.integers(0, 70).map(str), st.booleans(), max_size=30), max_size=8))
def test_combined_changes_lead_to_the_same_state_as_each_in_turn(writes):
    shown = set()
    for listed in writes:
        shown = {each for each in shown | set(listed) if listed.get(each, True)}
    together = combined(writes)
    if together is None:
        assert len(set().union(*writes)) > MAX_IDS
    else:
        assert {each for each, approved in together.items() if approved} == shown


def test_a_gain_that_the_ids_do_not_explain_is_not_listed():
    assert accounted_for({"a": True, "b": False}, 0) == {"a": True, "b": False}
    assert accounted_for({"a": True}, 5) is None
