"""Races between two real workers."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tests.support.api import POST, POST_ID, Api, as_staff, as_user, ok, wait_until


def at_once(url, count, request):
    """`request(api, index)`, from `count` connections at the same moment."""
    barrier = Barrier(count)

    def run(index):
        with Api(url) as api:
            api.get("/healthz")
            barrier.wait()
            return request(api, index)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def statuses(responses):
    return sorted(response.status_code for response in responses)


def test_races_between_two_servers(spawn):
    """Two processes on two ports, so that each race is sure to cross them."""
    servers = [spawn(wait=False), spawn(wait=False)]
    first, second = apis = [server.wait_until_ready().api for server in servers]
    first.register()

    def race(count, request):
        return at_once(first.url, count, lambda _, index: request(apis[index % 2], index))

    repeats = race(20, lambda api, _: api.submit("once", headers=as_user() | {"Idempotency-Key": "k"}))
    assert (statuses(repeats), len({response.text for response in repeats})) == ([201] * 20, 1)
    assert statuses(race(20, lambda api, _: api.submit("no key", headers=as_user("2")))) == [201] + [409] * 19
    assert statuses(race(20, lambda api, _: api.submit(headers=as_user("3")))) == [201] * 3 + [422] * 17

    pending = [row["id"] for row in ok(first.admin("GET", "/comments"))["data"]]
    assert len(pending) == 5
    for comment in pending:

        def decide(api, index, comment=comment):
            form = {"status": ("approved", "rejected")[index], "lock_version": 1}
            return api.admin("PUT", f"/comments/{comment}", form)

        assert statuses(race(2, decide)) == [200, 409]

    first.open_up()
    for number in range(15):
        text = f"soon hidden {number}."
        comment = first.comment(text)
        assert text in second.read().text
        with ThreadPoolExecutor(3) as readers:  # builds under way must not outlive the decision
            busy = [readers.submit(second.read) for _ in range(6)]
            first.decide(comment, "rejected")
            assert text not in second.read().text
            assert statuses(future.result() for future in busy) == [200] * 6


def test_two_workers_share_their_metrics_and_log_nothing_personal(spawn):
    tracing = {"OTEL_TRACES_EXPORTER": "console", "OTEL_BSP_SCHEDULE_DELAY": "3600000"}  # only when it stops
    server = spawn("--workers", 2, log_level="debug", env=tracing)
    api = server.api
    api.register(POST)
    personal = {"guest_name": "Secret Name", "guest_email": "secret@example.org"}
    comment = api.comment("secret text", POST, {"X-Forwarded-For": "192.0.2.99"}, **personal)
    api.comment("secret spam", POST, subject="x", **personal)
    api.submit("secret " * 400, POST, **personal)
    trace_id = "0af7651916cd43dd8448eb211c80319c"
    traced = {"traceparent": f"00-{trace_id}-b7ad6b7169203331-01"}
    at_once(api.url, 30, lambda client, index: client.post_tree(rootCommentId=comment if index < 10 else ""))
    api.post_tree(headers=traced, rootCommentId="")

    expected = [
        'news_comments_list_requests_total{branch="root"} 21.0',
        'news_comments_list_requests_total{branch="thread"} 10.0',
        'news_comments_list_duration_seconds_count{branch="root"} 21.0',
        'vetka_refusals_total{code="BODY_TOO_LONG"} 1.0',
        'vetka_submissions_total{outcome="spam"} 1.0',
        "vetka_pending_comments 1.0",
        "vetka_spam_ratio 0.5",
    ]
    wait_until(lambda: set(expected) <= set(api.get("/metrics", headers=as_staff()).text.splitlines()))
    assert api.get("/metrics").status_code == 401
    span = rf'"name": "news.list-comments",\s+"context": {{\s+"trace_id": "0x{trace_id}"'
    server.stop()
    assert re.search(span, server.log)
    listed = json.loads(re.search(r'{"postId".*"comments_listed".*}', server.log)[0])
    assert (listed["postId"], listed["roots"], listed["hasMore"]) == (POST_ID, 0, False)
    assert not re.search(r"secret|192\.0\.2", server.log, re.IGNORECASE)
