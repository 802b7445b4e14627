"""Leases, retries, the schedule, and real servers that are killed or that compete."""

import asyncio
import threading
import time
from collections import Counter
from contextlib import ExitStack

import pytest
from standardwebhooks import Webhook

from tests.support.api import wait_until
from tests.support.receivers import WEBHOOK_SECRET
from vetka.domain import clock
from vetka.domain.actors import OPERATOR
from vetka.domain.events import CommentApproved, CommentSubmitted
from vetka.hooks import Hooks
from vetka.jobs import courier, fan_out, jobs_are_running, leases, roster, upkeep, worker
from vetka.jobs.channel import Channel, every_event
from vetka.jobs.registry import TASKS
from vetka.jobs.schedule import Task
from vetka.reading.deliveries import list_dead_letters, read_backlogs
from vetka.store import outbox, schedule, wal


@pytest.fixture
def run(site):
    """`run(*channels, tasks=())` starts a worker."""
    with ExitStack() as stack:

        def run(*channels, tasks=()):
            started = worker.Worker(site, channels, tasks)
            started.start()
            stack.callback(started.stop)
            return started

        yield run


@pytest.fixture
def gate():
    event = threading.Event()
    yield event
    event.set()


def enqueue(site, channel, count=1, at=None):
    def add(tx):
        for number in range(count):
            outbox.enqueue(tx, channel, "Sample", {"number": number}, at or clock.now())

    site.db.write(add)


def watch_statements(site):
    statements = []
    site.db.observer = lambda sql, _values: statements.append(sql)
    return statements


def test_a_server_killed_between_commit_and_delivery_delivers_after_its_restart(spawn, mailbox, receiver):
    mailbox.hanging = True
    receiver.answering.clear()
    server = spawn(**mailbox.config, **receiver.config)
    server.api.register(owner_email="owner@example.org")
    comment = server.api.comment("Said before the crash")
    wait_until(lambda: mailbox.arrivals and receiver.events("CommentSubmitted"))
    server.kill()
    receiver.requests.clear()
    mailbox.hanging = False
    receiver.answering.set()
    assert not mailbox.messages

    server.start()
    wait_until(lambda: mailbox.messages and receiver.events("CommentSubmitted"), seconds=60)
    assert "Said before the crash" in mailbox.messages[0].text
    events = [Webhook(WEBHOOK_SECRET).verify(request.body, request.headers) for request in receiver.requests]
    assert comment in [event["data"].get("comment_id") for event in events]


def test_two_workers_deliver_once(spawn, mailbox, receiver, drained):
    api = spawn("--workers", 2, **mailbox.config, **receiver.config).api
    api.open_up()
    owners = [f"owner{number}@example.org" for number in range(30)]
    comments = []
    for owner in owners:
        api.register(("article", owner), owner_email=owner)
        comments.append(api.comment(target=("article", owner)))
    drained()
    assert sorted(event["comment_id"] for event in receiver.events("CommentSubmitted")) == sorted(comments)
    assert sorted(message["To"] for message in mailbox.messages) == sorted(owners)


def test_competing_workers_share_a_backlog_and_remove_it(site, run, drained):
    seen = []
    enqueue(site, "sample", 600)
    for _ in range(3):
        run(Channel("sample", seen.extend))
    drained()
    assert sorted(job.payload["number"] for job in seen) == list(range(600))
    assert read_backlogs(site, OPERATOR) == []


def test_hanging_receivers_hold_up_neither_submissions_nor_other_channels(start, mailbox, receiver):
    mailbox.hanging = True
    receiver.answering.clear()
    heard = []
    api = start(Hooks(subscribers=[heard.append]), jobs=True, **mailbox.config, **receiver.config)
    api.open_up()
    api.register(owner_email="owner@example.org")
    api.comment()
    wait_until(lambda: mailbox.arrivals and receiver.requests)

    later = api.comment()
    wait_until(lambda: CommentSubmitted(later, "article", "1", "approved") in heard)
    assert not mailbox.messages
    assert {"mail", "webhook"} <= {backlog.channel for backlog in read_backlogs(api.site, OPERATOR)}


def test_a_subscriber_that_raises_breaks_nothing_and_leaks_nothing(start, site, caplog, drained):
    heard = []

    def broken(_event):
        raise SystemExit("what someone typed")

    async def on_the_loop(event):
        await asyncio.sleep(0)
        heard.append((event, threading.current_thread().name))

    api = start(Hooks(subscribers=[broken, on_the_loop]), jobs=True)
    assert jobs_are_running(api.site)
    assert not jobs_are_running(site)
    api.register()
    comment = api.comment()
    drained()
    event, thread = heard[-1]
    assert event == CommentSubmitted(comment, "article", "1", "pending")
    assert not thread.startswith("vetka")
    assert {(dead.error, dead.attempts) for dead in list_dead_letters(site, OPERATOR, None, 9).items} == {
        ("SystemExit", 3)
    }
    assert "delivery_given_up" in caplog.text
    assert "someone typed" not in caplog.text


def test_a_slow_delivery_keeps_its_lease(site, run, gate, monkeypatch):
    calls = []
    enqueue(site, "slow")
    run(Channel("slow", lambda jobs: (calls.append(jobs), gate.wait())))
    wait_until(lambda: calls)
    began = clock.now()
    monkeypatch.setattr(leases, "LEASE", 1000 * clock.SECOND)
    monkeypatch.setattr(leases, "RENEWAL", 0)

    def is_renewed():
        with site.db.peek() as tx:
            return not outbox.due(tx, "slow", began + 900 * clock.SECOND, 1)

    assert wait_until(is_renewed)
    assert len(calls) == 1


def test_a_delivery_that_hangs_times_out_and_is_taken_over(site, run, gate, drained, monkeypatch):
    monkeypatch.setattr(leases, "LEASE", clock.SECOND // 10)
    monkeypatch.setattr(courier, "TIMEOUT", 0)
    attempts = []

    def deliver(jobs):
        attempts.append(jobs[0].attempts)
        if len(attempts) == 1:
            gate.wait()

    enqueue(site, "hanging")
    run(Channel("hanging", deliver))
    drained()
    assert attempts[:2] == [1, 2]


def test_stopping_does_not_wait_for_what_hangs(site, run, gate):
    entered = threading.Event()
    enqueue(site, "hanging")
    running = run(Channel("hanging", lambda _: (entered.set(), gate.wait())))
    assert entered.wait(30)
    running.stop()
    assert [backlog.waiting for backlog in read_backlogs(site, OPERATOR)] == [1]


def test_an_idle_worker_only_reads(site, run, monkeypatch):
    monkeypatch.setattr(worker, "SCHEDULE_SECONDS", 0)
    run(Channel("sample", print), tasks=TASKS)

    def all_have_run():
        with site.db.peek() as tx:
            times = schedule.times(tx)
        due = [task for task in TASKS if task.needed(site)]
        return all(times.get(task.name, 0) > clock.now() + leases.LEASE for task in due)

    wait_until(all_have_run)
    wait_until(lambda: not {task.name for task in TASKS} & {t.name[6:] for t in threading.enumerate()})
    statements = watch_statements(site)
    wait_until(lambda: len(statements) > 20)
    assert {sql.split()[0] for sql in statements} == {"SELECT"}


def test_a_task_runs_on_one_node_at_a_time_and_survives_its_own_failure(run, monkeypatch):
    monkeypatch.setattr(worker, "SCHEDULE_SECONDS", 0)
    inside, runs = threading.Lock(), Counter()

    def often(_site):
        runs["alone" if inside.acquire(blocking=False) else "overlapping"] += 1
        time.sleep(0.03)
        inside.release()
        raise ValueError

    tasks = [Task("often", 0, often), Task("daily", clock.DAY, lambda _: runs.update(["daily"]))]
    for _ in range(3):
        run(tasks=tasks)
    wait_until(lambda: runs["alone"] > 5 and runs["daily"])
    assert (runs["overlapping"], runs["daily"]) == (0, 1)


def test_jobs_of_a_removed_channel_become_dead_letters_and_then_go(site):
    enqueue(site, "removed", at=clock.now() - 2 * clock.DAY)
    enqueue(site, "removed", at=clock.now() - 20 * clock.DAY)
    enqueue(site, "elsewhere")
    enqueue(site, "ours", at=clock.now() - 20 * clock.DAY)
    upkeep.bury_orphans(site, ["ours"])
    upkeep.prune(site)
    backlogs = [backlog[:3] for backlog in read_backlogs(site, OPERATOR)]
    assert backlogs == [("elsewhere", 1, 0), ("ours", 1, 0), ("removed", 0, 1)]


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_large_write_ahead_log_is_emptied(site, monkeypatch):
    monkeypatch.setattr(wal, "LARGE_BYTES", 100_000)
    enqueue(site, "sample", 2000)
    assert wal.is_large(site.db)
    wal.truncate(site.db)
    assert not wal.is_large(site.db)


def announce(site, count=1):
    events = [CommentApproved(str(number)) for number in range(count)]
    site.db.write(lambda tx: outbox.add_events(tx, events, clock.now()))


def waiting(site):
    return {backlog.channel: backlog.waiting for backlog in read_backlogs(site, OPERATOR)}


def test_a_worker_that_lacks_a_channel_keeps_its_events_for_one_that_has_it(site, run, drained):
    hooked, plain = [], []
    roster.keep_up(site, ["hook"])  # the host has run, and is now restarting
    announce(site, 300)
    run(Channel("plain", plain.extend, every_event))
    wait_until(lambda: waiting(site) == {"events:hook": 300})

    run(Channel("hook", hooked.extend, every_event))
    drained()
    for heard in (hooked, plain):
        assert sorted(int(job.payload["comment_id"]) for job in heard) == list(range(300))


def test_a_channel_that_nobody_has_any_more_is_struck_off_aloud(site, caplog, monkeypatch):
    roster.keep_up(site, ["removed"])
    announce(site, 2)
    site.db.write(lambda tx: fan_out.fan_out(tx, []))
    roster.keep_up(site, [])
    assert waiting(site) == {"events:removed": 2}

    monkeypatch.setattr(roster, "PATIENCE", -1)
    roster.keep_up(site, [])
    assert '"channel":"removed","events_dropped":2' in caplog.text
    announce(site)
    site.db.write(lambda tx: fan_out.fan_out(tx, []))
    assert waiting(site) == {}
