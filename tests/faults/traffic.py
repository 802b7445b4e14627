"""Visitors and moderators who keep going through a fault, and a ledger of what the server promised them."""

import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from threading import Event

import httpx

from tests.support.api import ARTICLE, Api, as_user, ok, refused, wait_until
from tests.support.stored import query

TARGETS = (ARTICLE, ("article", "2"))
WRITERS = 4


def is_clean_503(response):
    refused(response, 503, "INTERNAL_ERROR")
    return int(response.headers["retry-after"]) > 0 and response.headers["cache-control"] == "no-store"


def assert_healthy(cli):
    result = cli("doctor", "--json")
    assert (result.returncode, json.loads(result.stdout)["problems"]) == (0, []), result.stdout


class Traffic:
    """Each writer posts, moderates its comment, and reads the page. It repeats whatever gets no answer."""

    def __init__(self, url, *, may_vanish=False):
        self.statuses = {}
        """The last acknowledged status of each comment, by id."""
        self.texts = {}
        self.decisions = Counter()
        self.failures = 0
        self._url = url
        self._may_vanish = may_vanish
        self._stopping = Event()
        self._abandoned = Event()
        self._writers = []

    @contextmanager
    def running(self):
        with Api(self._url) as api:
            api.open_up(*TARGETS)
            api.configure(premoderation_enabled=True)
        with ThreadPoolExecutor(WRITERS) as pool:
            self._writers = [pool.submit(self._write, number) for number in range(WRITERS)]
            try:
                yield self
                self._stopping.set()
                for writer in self._writers:
                    writer.result(60)
            finally:
                self._abandoned.set()

    def wait_for_writes(self, more):
        goal = len(self.texts) + more
        self._wait(lambda: len(self.texts) >= goal)

    def wait_for_failures(self, more):
        goal = self.failures + more
        self._wait(lambda: self.failures >= goal)

    def assert_stored_exactly(self, site):
        rows = query(site, "SELECT id, body, status, lock_version FROM comments")
        promised = [
            (key, text, self.statuses[key], 1 + self.decisions[key]) for key, text in self.texts.items()
        ]
        assert sorted(map(tuple, rows)) == sorted(promised)

    def _wait(self, condition):
        # A writer ends early only by failing, and `result` raises its error.
        wait_until(lambda: condition() or any(each.done() and each.result() for each in self._writers), 90)

    def _write(self, writer):
        rng = random.Random(writer)
        parents = {target: [None] for target in TARGETS}
        with Api(self._url) as api:
            for number in count():
                if self._stopping.is_set():
                    return
                target = rng.choice(TARGETS)
                parent = rng.choice([None, *parents[target][-3:]])
                comment = self._post(api, writer, f"Text {writer}-{number}.", target, parent)
                for status in rng.choice([[], ["approved"], ["rejected"], ["approved", "rejected"]]):
                    self._decide(api, comment, status)
                    if parent is None:
                        self._check_page(api, target, comment)
                if self.statuses[comment] == "approved":
                    parents[target].append(comment)

    def _post(self, api, writer, text, target, parent):
        headers = as_user(str(writer)) | {"Idempotency-Key": text}
        comment = ok(self._answer(api.submit, text, target, headers, parent_id=parent), 201)["data"]["id"]
        self.texts[comment], self.statuses[comment] = text, "pending"
        return comment

    def _decide(self, api, comment, status):
        form = {"status": status, "lock_version": 1 + self.decisions[comment]}
        failures = self.failures
        response = self._answer(api.admin, "PUT", f"/comments/{comment}", form)
        if response.status_code == 409 and self.failures > failures:  # an unanswered try had been committed
            response = self._answer(api.admin, "GET", f"/comments/{comment}")
        assert ok(response)["data"]["status"] == status
        self.statuses[comment] = status
        self.decisions[comment] += 1

    def _check_page(self, api, target, root):
        page = ok(self._answer(api.read, target, sort="newest", limit=50, replies_limit=0))
        if page["meta"]["has_more"] and root < page["data"][-1]["id"]:
            return  # the other writers have pushed it off the first page
        shown = self.texts[root] in [node["body"] for node in page["data"]]
        assert shown == (self.statuses[root] == "approved"), "a stale page"

    def _answer(self, request, *arguments, **options):
        while not self._abandoned.is_set():
            try:
                response = request(*arguments, **options)
                if response.status_code < 500:
                    return response
                assert is_clean_503(response)
            except httpx.TransportError:
                if not self._may_vanish:
                    raise
            self.failures += 1
            self._abandoned.wait(0.05)
        raise TimeoutError("the test has ended")
