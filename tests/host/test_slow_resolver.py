"""A resolver that hangs holds up the public's requests, and no moderator's."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.console.support import Console
from tests.support.api import ARTICLE, as_staff, as_user, bearer, ok, wait_until, where
from vetka import Hooks, TargetInfo
from vetka.actions.tokens import create_token
from vetka.domain.actors import OPERATOR, Role

pytestmark = pytest.mark.parametrize("database_kind", ["sqlite"])


class Resolver:
    def __init__(self):
        self.threads = []
        self.answering = threading.Event()
        self.answering.set()

    def __call__(self, _id):
        self.threads.append(threading.current_thread().name)
        self.answering.wait(120)
        return TargetInfo()


@pytest.fixture
def resolver():
    return Resolver()


@pytest.fixture
def api(start, resolver):
    api = start(Hooks(resolvers={"article": resolver}))
    api.open_up()
    return api


def test_moderators_work_on_while_it_hangs(api, resolver):
    comment = api.comment()
    _, token = create_token(api.site, OPERATOR, Role.EDITOR)
    resolver.answering.clear()
    resolver.threads.clear()
    crowd = 20  # more than there are threads for reads or for writes
    with ThreadPoolExecutor(2 * crowd) as pool, Console(api) as console:
        sent = [pool.submit(api.submit) for _ in range(crowd)]
        sent += [pool.submit(api.read, limit=number + 1) for number in range(crowd)]
        try:
            wait_until(lambda: len(resolver.threads) >= 20)
            assert console.open("/settings").status == 200
            ok(api.get("/api/v1/admin/comments", headers=bearer(token)))
            api.decide(comment, "rejected")
            assert not any(each.done() for each in sent)
        finally:
            resolver.answering.set()
    assert {each.result().status_code for each in sent} == {200, 201}


def test_no_public_route_asks_it_in_the_moderators_threads(api, resolver):
    comment = api.comment(headers=as_user())
    thread = "/api/v1/comments"
    for method, path, body in [
        *[("GET", thread, None)] * 2,  # built, and then cached
        ("GET", f"{thread}/mine", None),
        ("GET", f"/embed/page?reply_to={comment}", None),
        ("GET", "/embed/moderation", None),
        ("GET", "/api/v1/subscriptions", None),
        ("PUT", "/api/v1/subscriptions", {"mode": "none"}),
        ("PUT", f"{thread}/{comment}/vote", None),
        ("DELETE", f"{thread}/{comment}/vote", None),
        ("POST", f"{thread}/{comment}/report", {"reason": "Rude"}),
        ("PUT", f"/embed/moderation/{comment}", {"seen": "approved", "status": "rejected"}),
        ("DELETE", f"{thread}/{comment}", None),
    ]:
        resolver.threads.clear()
        request = api.build_request(method, path, json=body, headers=as_staff())
        request.url = request.url.copy_merge_params(where(ARTICLE))
        api.send(request)
        assert {name.startswith("vetka-public-") for name in resolver.threads} == {True}, (method, path)


def test_a_reply_from_the_console_asks_it_in_the_publics_threads(api, resolver):
    comment = api.comment()
    resolver.threads.clear()
    with Console(api) as console:
        assert "published" in console.submit(f"/comments/{comment}/reply", body="Thank you").toast
    assert {name.startswith("vetka-public-") for name in resolver.threads} == {True}
