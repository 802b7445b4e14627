"""Two nodes behind nginx, on one PostgreSQL. nginx gives them requests in turn."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.conversations.streams import change, follow
from tests.faults.crowds import metric
from tests.faults.traffic import assert_healthy
from tests.shipping.proxies import nginx
from tests.support.api import as_user, ok, wait_until
from tests.support.receivers import Receiver


@pytest.fixture
def config(new_database):
    return new_database("postgresql", empty=True)


def test_two_nodes_act_as_one(spawn, cli, tmp_path):
    with Receiver() as receiver:
        nodes = [spawn(wait=False, **receiver.config) for _ in range(2)]
        for node in nodes:
            node.wait_until_ready()
        assert sum(node.log.count("Created a new database") for node in nodes) == 1

        with nginx(tmp_path, nodes) as api:
            api.register()
            check_rate_limit_and_idempotency(api)
            api.open_up()
            check_freshness(api, nodes)
            check_live_updates(api, nodes)
            check_jobs(api, receiver)
            check_losing_a_node(api, nodes, receiver)
    assert_healthy(cli)


def together(count, request):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(request, range(count)))


def check_rate_limit_and_idempotency(api):
    answers = together(12, lambda _: api.submit())
    assert Counter(answer.status_code for answer in answers) == {201: 3, 422: 9}

    answers = together(12, lambda _: api.submit("Once", headers=as_user() | {"Idempotency-Key": "key"}))
    assert len({ok(answer, 201)["data"]["id"] for answer in answers}) == 1
    assert len(ok(api.admin("GET", "/comments", status="pending"))["data"]) == 4


def check_freshness(api, nodes):
    def shown(text):
        return {text in each.read().text for each in (api, api, *(node.api for node in nodes))}

    for number in range(8):
        text = f"Soon hidden {number}."
        comment = api.comment(text)
        assert shown(text) == {True}
        api.decide(comment, "rejected")
        assert shown(text) == {False}
    assert len({node.api.read().headers["etag"] for node in nodes}) == 1


def check_live_updates(api, nodes):
    with ExitStack() as stack:
        streams = [stack.enter_context(follow(api)) for _ in nodes]
        assert [metric(node, "vetka_live_streams") for node in nodes] == [1, 1]
        for total, node in enumerate(nodes, 1):
            comment = node.api.comment()
            assert [stream.event() for stream in streams] == [change(total, added=[comment])] * 2


def delivered(receiver):
    return Counter(event["comment_id"] for event in receiver.events("CommentSubmitted"))


def check_jobs(api, receiver):
    together(12, lambda _: api.comment())
    stored = Counter(row["id"] for row in ok(api.admin("GET", "/comments", limit=50))["data"])
    assert len(stored) == 4 + 8 + 2 + 12
    wait_until(lambda: delivered(receiver) >= stored, 90)
    assert delivered(receiver) == stored


def check_losing_a_node(api, nodes, receiver):
    nodes[0].stop()
    comments = Counter(api.comment() for _ in range(4))
    assert [api.count() for _ in range(2)] == [2 + 12 + 4] * 2
    wait_until(lambda: delivered(receiver) >= comments, 90)
