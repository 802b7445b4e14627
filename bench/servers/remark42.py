"""Remark42, from a binary that the caller supplies."""

import base64
import functools
import json
import secrets
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

import jwt

from bench.client import HOST, Answer, Request, get, with_json
from bench.servers.base import Server, address, count_nodes
from bench.threads import AUTHORS, Comment, Thread

SITE = "remark"
SECRET = secrets.token_hex(32)


@functools.cache
def _token(user: int) -> str:
    person = {"id": f"anonymous_{user}", "name": f"Visitor {user}"}
    return jwt.encode(
        {"aud": SITE, "exp": int(time.time()) + 86_400, "user": person}, jwt.Key.from_secret(SECRET)
    )


class Remark42(Server):
    name = "Remark42"

    def __init__(self, folder: Path, program: Path) -> None:
        super().__init__(folder)
        self.program = program
        self._page_sizes: dict[str, int] = {}

    def command(self) -> Sequence[str | Path]:
        return [self.program, "server"]

    def environment(self) -> Mapping[str, str]:
        return {
            "REMARK_ADDRESS": HOST,
            "REMARK_PORT": str(self.port),
            "REMARK_URL": self.url,
            "SECRET": SECRET,
            "ADMIN_PASSWD": SECRET,
            "AUTH_ANON": "true",
            # By default its cache skips answers over 64 KiB.
            "CACHE_MAX_VALUE": "10000000",
            # Reads are limited to 10 a second for each address, so visitors bring their own.
            "TRUSTED_PROXY": f"{HOST}/32",
            "UPDATE_LIMIT": "1000000",
        }

    def load(self, threads: Sequence[Thread]) -> None:
        records = [{"version": 1}, *(self._record(t, comment) for t in threads for comment in t.comments)]
        body = "\n".join(map(json.dumps, records)).encode()
        admin = {"Authorization": "Basic " + base64.b64encode(f"admin:{SECRET}".encode()).decode()}
        self.send(Request("POST", f"/api/v1/admin/import?site={SITE}&provider=native", admin, body))
        self.wait_until_idle()
        self.send(get("/api/v1/admin/wait", admin, site=SITE))
        self._page_sizes = {thread.name: thread.nodes_on_first_page() for thread in threads}

    def page(self, thread: Thread, visitor: int = 0) -> Request:
        # Its limit counts comments, where the others count roots.
        query = {**self._locator(thread), "format": "tree", "limit": self._page_sizes[thread.name]}
        return get("/api/v1/find", {"X-Real-IP": address(visitor)}, sort="+time", **query)

    def nodes(self, page: Answer) -> int:
        return count_nodes(page.json()["comments"], "replies")

    def post(self, thread: Thread, text: str, visitor: int = 0) -> Request:
        # Without a title Remark42 would fetch the page to find one.
        body = {"text": text, "title": "Post", "locator": self._locator(thread)}
        headers = {"X-JWT": _token(visitor % AUTHORS), "X-Real-IP": address(visitor)}
        return with_json("POST", f"/api/v1/comment?site={SITE}", body, headers)

    def published(self, thread: Thread) -> int:
        headers = {"X-Real-IP": address(secrets.randbits(16))}
        return int(self.send(get("/api/v1/count", headers, **self._locator(thread))).json()["count"])

    def _locator(self, thread: Thread) -> dict[str, str]:
        return {"site": SITE, "url": f"{self.url}/{thread.name}"}

    def _record(self, thread: Thread, comment: Comment) -> dict[str, object]:
        return {
            "id": str(uuid.UUID(int=comment.number)),
            "pid": str(uuid.UUID(int=comment.parent)) if comment.parent else "",
            "text": f"<p>{comment.text}</p>\n",
            "orig": comment.text,
            "user": {"id": f"anonymous_{comment.number % AUTHORS}", "name": comment.author},
            "locator": self._locator(thread),
            "time": comment.created_at.isoformat(),
            "title": "Post",
        }
