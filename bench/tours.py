"""A visit to every API route and every command, with the time of each step."""

import itertools
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from bench.client import Request, get, with_json
from bench.processes import BenchError
from bench.servers.vetka import Vetka, as_user
from bench.threads import WORDS, Thread, texts

ADMIN = "/api/v1/admin"
BULK = 1000


class Tour:
    """Steps are named as in OpenAPI, with any variant after a comma. A tour may be taken many times."""

    def __init__(self, vetka: Vetka, thread: Thread) -> None:
        self.vetka = vetka
        self.thread = thread
        self.ms: defaultdict[str, list[float]] = defaultdict(list)
        self.failed: Counter[str] = Counter()
        self._texts = texts("tour")
        self._numbers = itertools.count(1)

    def routes(self) -> None:
        # Submissions come first, so that no read after them is answered from the cache.
        user = next(self._numbers)
        comment = self._write(user)
        self._read(user)
        self._moderate(comment)
        self._administer(user)
        self._fight_spam(user)
        self._call("DELETE /api/v1/comments/{id}", as_user(user), id=comment)
        person = {"user_id": str(user)}
        self._call(f"POST {ADMIN}/privacy/export", self.vetka.admin, person)
        self._call(f"POST {ADMIN}/privacy/forget", self.vetka.admin, person)

    def _write(self, user: int) -> str:
        target, reader = self.thread.target, as_user(user)
        posted = self._call("POST /api/v1/comments", reader, {**target, "body": next(self._texts)})
        comment: str = posted["data"]["id"]
        reply = {"body": next(self._texts), "parentCommentId": comment}
        self._call("POST /api/v1/posts/{id}/comments", reader, reply, id=self.thread.id)
        guest = {
            **target,
            "body": next(self._texts),
            "guest_name": "Guest",
            "guest_email": "guest@example.org",
        }
        self._call("POST /api/v1/comments, as a guest", {}, guest)
        other = as_user(-user)
        self._call("POST /api/v1/comments/{id}/report", other, {"reason": "Off topic"}, id=comment)
        for method in "PUT", "DELETE":
            self._call(method + " /api/v1/comments/{id}/vote", other, id=comment)
            self._call(f"{method} {ADMIN}/comments/{{id}}/pin", self.vetka.admin, id=comment)
        return comment

    def _read(self, user: int) -> None:
        target = self.thread.target
        comments, posts = "GET /api/v1/comments", "GET /api/v1/posts/{id}/comments"
        page = self._call(comments, query=target)
        busiest = max(page["data"], key=lambda node: node["replies_count"])["id"]
        for variant, query in {
            "next page": {"cursor": page["meta"]["next_cursor"]},
            "newest": {"sort": "newest"},
            "top": {"sort": "top"},
            "as HTML": {"format": "html"},
            "replies": {"parent_id": busiest},
        }.items():
            self._call(f"{comments}, {variant}", query=target | query)
        self._call(posts, id=self.thread.id)
        self._call(f"{posts}, one branch", query={"rootCommentId": busiest}, id=self.thread.id)
        ids = [self.thread.id, *(Thread(f"article-{n}", []).id for n in range(99))]
        self._call(f"{comments}/counts, 100 ids", query={"commentable_type": "post", "commentable_id": ids})
        self._call(f"{comments}/mine", as_user(user), query=target)
        shown = {"id": [node["id"] for node in page["data"]]}
        self._call(f"{comments}/voted", as_user(user), query=shown)
        self._call(f"{comments}/gone", query=target | shown)
        for path in "/api/v1/comments/latest", "/embed/latest", "/feeds/site.atom", "/healthz", "/readyz":
            self._call(f"GET {path}")
        for path in "/embed/block", "/embed/page", "/feeds/thread.atom":
            self._call(f"GET {path}", query=target)
        self._call("GET /api/v1/subscriptions", as_user(user), query=target)
        self._call("PUT /api/v1/subscriptions", as_user(user), {"mode": "none"}, query=target)

    def _moderate(self, comment: str) -> None:
        admin, queue = self.vetka.admin, f"GET {ADMIN}/comments"
        self._call(queue, admin)
        for variant, query in {
            "pending": {"status": "pending"},
            "spam": {"status": "spam"},
            "one thread": self.thread.target,
            "pending in one thread": {"status": "pending", **self.thread.target},
            "a common word": {"q": WORDS[0]},
            "a rare word": {"q": WORDS[5000]},
        }.items():
            self._call(f"{queue}, {variant}", admin, query=query)
        row = self._call(queue + "/{id}", admin, id=comment)["data"]
        for status in "rejected", "approved":
            decision = {"status": status, "lock_version": row["lock_version"]}
            row = self._call(f"PUT {ADMIN}/comments/{{id}}", admin, decision, id=comment)["data"]
        rows = self.vetka.send(get(f"{ADMIN}/comments", admin, status="approved", limit=50)).json()["data"]
        for status in "rejected", "approved":
            items = [{"id": row["id"], "lock_version": row["lock_version"]} for row in rows]
            decisions = {"status": status, "items": items}
            rows = self._call(f"POST {ADMIN}/comments/bulk, 50 items", admin, decisions)["data"]
        report = self._call(f"GET {ADMIN}/reports", admin)["data"][0]["id"]
        self._call(f"PUT {ADMIN}/reports/{{id}}", admin, {"status": "dismissed"}, id=report)

    def _administer(self, user: int) -> None:
        admin, label = self.vetka.admin, f"Version {user}"
        for path in "settings", "audit", "targets", "deliveries", "deliveries/backlog":
            self._call(f"GET {ADMIN}/{path}", admin)
        self._call(f"POST {ADMIN}/deliveries/retry", admin)
        self._call("GET /metrics", admin)
        self._call(f"PUT {ADMIN}/settings", admin, {"max_body_length": 2000 + user})
        target = ADMIN + "/targets/{type}/{id}"
        self._call(f"PUT {target}", admin, {"title": label}, type="post", id=self.thread.id)
        self._call(f"GET {target}", admin, type="post", id=self.thread.id)
        self._call(f"PUT {ADMIN}/authors/{{id}}", admin, {"display_name": label}, id=user)
        self._call(f"GET {ADMIN}/authors/{{id}}", admin, id=user)
        targets = [{"commentable_type": "page", "commentable_id": n, "title": label} for n in range(BULK)]
        self._call(f"POST {ADMIN}/targets/bulk, {BULK:,} items", admin, {"items": targets})
        authors = [{"id": f"member-{n}", "display_name": label} for n in range(BULK)]
        self._call(f"POST {ADMIN}/authors/bulk, {BULK:,} items", admin, {"items": authors})

    def _fight_spam(self, user: int) -> None:
        admin, whom = self.vetka.admin, {"kind": "email", "value": self.thread.comments[user].email}
        self._call(f"POST {ADMIN}/bans/preview", admin, whom)
        ban = self._call(f"POST {ADMIN}/bans", admin, whom)["data"]["id"]
        self._call(f"GET {ADMIN}/bans", admin)
        self._call(f"DELETE {ADMIN}/bans/{{id}}", admin, id=ban)
        words = [f"blocked{user}x{n}" for n in range(BULK)]
        self._call(f"PUT {ADMIN}/word-lists, {BULK:,} words", admin, {"block": words})
        self._call(f"GET {ADMIN}/word-lists", admin)

    def _call(
        self,
        step: str,
        headers: Mapping[str, str] | None = None,
        body: object = None,
        *,
        query: Mapping[str, object] | None = None,
        **in_path: object,
    ) -> Any:
        method, template = step.partition(", ")[0].split()
        path = get(template.format(**in_path), None, **(query or {})).path
        request = (
            Request(method, path, headers or {}) if body is None else with_json(method, path, body, headers)
        )
        with self._step(step) as times:
            answer = self.vetka.send(request)
            times.append(answer.ms)
            return answer.json() if answer.body and "json" in answer.headers.get_content_type() else None

    def commands(self) -> None:
        """Can be taken once only: it moves the thread."""
        staff, person = "moderator@example.org", ["--email", self.thread.comments[0].email]
        password = "a sample password\n" * 2
        (self.vetka.folder / "targets.csv").write_text("commentable_type,commentable_id\npage,new\n")
        self._run("--help")
        self._run("migrate")
        self._run("settings get")
        self._run("settings set", "guest_allowed", "true")
        self._run("settings unset", "guest_allowed")
        self._run("token create", "--role", "editor", "--name", "tour")
        self._run("token list")
        self._run("token revoke", "tour")
        self._run("staff add", staff, "--role", "manager", stdin=password)
        self._run("staff list")
        self._run("staff passwd", staff, stdin=password)
        self._run("staff remove", staff)
        self._run("jobs status")
        self._run("jobs dead")
        self._run("jobs retry", "--all")
        self._run("jobs discard", "--all")
        self._run("doctor")
        self._run("export", "export.jsonl")
        if not self.vetka.database_url:
            self._run("backup", "backup.db")
        self._run("spam train")
        self._run("privacy export", *person)
        self._run("privacy forget", *person, "--yes")
        self._run("purge-spam", "--now", "--yes")
        self._run("targets list")
        self._run("targets import", "targets.csv")
        self._run("targets move", f"post:{self.thread.id}", "page:moved")
        self._run("targets rehost", "old.example.org", "new.example.org")

    def _run(self, command: str, *arguments: str, stdin: str = "") -> None:
        with self._step(f"vetka {command}") as times:
            times.append(self.vetka.cli(*command.split(), *arguments, stdin=stdin).seconds * 1000)

    @contextmanager
    def _step(self, step: str) -> Iterator[list[float]]:
        """A step that fails is counted and has no time, and the tour goes on."""
        try:
            yield self.ms[step]
        except BenchError as problem:
            self.failed[step] += 1
            print(problem, file=sys.stderr)
