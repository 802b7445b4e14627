"""The steps that a tour is made of."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

from bench.client import Answer, Request, get, with_json
from bench.processes import BenchError
from bench.servers.base import address
from bench.servers.vetka import Vetka, as_user
from bench.threads import Thread, texts

ADMIN = "/api/v1/admin"

Headers = Mapping[str, str]
Fields = Mapping[str, object]


class Tour:
    """A step is named as its route or command is, with any variant after a comma. One that fails raises."""

    def __init__(self, vetka: Vetka, thread: Thread, bulk: int) -> None:
        """`bulk` is how many rows a step on many rows is given."""
        self.vetka = vetka
        self.thread = thread
        self.bulk = bulk
        self.texts = texts("tour")
        self.round = 0
        """Each round is a new visitor, so no limit or duplicate check holds it up."""
        self.ms: defaultdict[str, list[float]] = defaultdict(list)
        self.failed: Counter[str] = Counter()

    def call(
        self,
        step: str,
        headers: Headers | None = None,
        body: object = None,
        *,
        query: Fields | None = None,
        **in_path: object,
    ) -> Any:
        """Sends JSON, and returns the answer if that is JSON too."""
        method, path = _route(step, query, in_path)
        bare = Request(method, path, headers or {})
        answer = self._send(step, bare if body is None else with_json(method, path, body, headers))
        return answer.json() if answer.body and "json" in answer.headers.get_content_type() else None

    def browse(
        self,
        step: str,
        headers: Headers | None = None,
        form: Fields | None = None,
        *,
        query: Fields | None = None,
        **in_path: object,
    ) -> Answer:
        """Opens one of Vetka's own pages, or posts its form."""
        sent = {"Origin": self.vetka.url, "X-Forwarded-For": address(self.round), **(headers or {})}
        if form is not None:
            sent["Content-Type"] = "application/x-www-form-urlencoded"
        body = urlencode(form or {}, doseq=True).encode()
        return self._send(step, Request(*_route(step, query, in_path), sent, body))

    def run(self, command: str, *arguments: str, stdin: str = "") -> None:
        words = command.partition(", ")[0].split()
        with self.noting_failure(f"vetka {command}"):
            self.ms[f"vetka {command}"].append(self.vetka.cli(*words, *arguments, stdin=stdin).seconds * 1000)

    def new_comment(self, headers: Headers | None = None) -> str:
        """The id of a published comment for later steps to work on. It also empties the thread's cache."""
        fields = {**self.thread.target, "body": next(self.texts)}
        posted = self.call("POST /api/v1/comments", headers or as_user(self.round), fields)["data"]
        if posted["status"] != "approved":  # the filter learns from the sample texts that a tour calls spam
            approval = {"status": "approved", "lock_version": 1}
            self.vetka.send(with_json("PUT", f"{ADMIN}/comments/{posted['id']}", approval, self.vetka.admin))
        return str(posted["id"])

    def look_up(self, path: str, **query: object) -> Any:
        """The `data` of an admin API route, untimed."""
        return self.vetka.send(get(f"{ADMIN}/{path}", self.vetka.admin, **query)).json()["data"]

    @contextmanager
    def noting_failure(self, name: str) -> Iterator[None]:
        """Counts a failure, and lets the tour go on with what follows."""
        try:
            yield
        except BenchError as problem:
            self.failed[name] += 1
            print(f"{name}: {problem}", file=sys.stderr)

    def _send(self, step: str, request: Request) -> Answer:
        answer = self.vetka.send(request)
        self.ms[step].append(answer.ms)
        return answer


def found(pattern: str, text: str) -> str:
    """What the pattern's one group matches."""
    if match := re.search(pattern, text, re.DOTALL):
        return match[1]
    raise BenchError(f"no {pattern} in {text[:300]!r}")


def _route(step: str, query: Fields | None, in_path: Fields) -> tuple[str, str]:
    method, template = step.partition(", ")[0].split()
    return method, get(template.format(**in_path), None, **(query or {})).path
