"""Vetka, driven from outside as its users drive it: by its command and over HTTP."""

import copy
import functools
import json
import os
import secrets
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import jwt

from bench.client import HOST, Answer, Request, get, with_json
from bench.processes import BenchError, Finished, run_command
from bench.servers.base import Server, address, count_nodes
from bench.threads import AUTHORS, PAGE_ROOTS, Thread, write_csv

COMMAND = [sys.executable, "-m", "vetka"]
JWT_SECRET = secrets.token_hex(32)
NO_RATE_LIMIT = 1_000_000


@functools.cache
def as_user(user: int) -> Mapping[str, str]:
    """The headers of a reader whom the host site has signed in."""
    claims = {"sub": str(user), "name": f"Visitor {user}", "aud": "vetka", "exp": int(time.time()) + 86_400}
    return {
        "Authorization": f"Bearer {jwt.encode(claims, jwt.Key.from_secret(JWT_SECRET))}",
        "X-Forwarded-For": address(user),
    }


class Vetka(Server):
    """An installation with a database of its own. Commands work whether or not it is `running()`."""

    name = "Vetka"

    def __init__(self, folder: Path, database_url: str | None, env: Mapping[str, str]) -> None:
        super().__init__(folder)
        self.data_dir = folder / "vetka-data"
        self.database_url = database_url
        self.env = dict(env)
        self.api = "comments"

    def through(self, api: str) -> Vetka:
        """The same running server, with `page` and `post` going to the `comments` or the `posts` API."""
        view = copy.copy(self)
        view.api = api
        return view

    def command(self) -> Sequence[str | Path]:
        return [*COMMAND, "serve", "--host", HOST, "--port", str(self.port)]

    def environment(self) -> Mapping[str, str]:
        # The caller's own VETKA_* variables may name a real database or mail server.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("VETKA_")}
        database = {"VETKA_DATABASE_URL": self.database_url} if self.database_url else {}
        own = {"VETKA_DATA_DIR": str(self.data_dir), "VETKA_JWT_SECRET": JWT_SECRET}
        return inherited | own | database | self.env

    def cli(self, *arguments: str | Path, stdin: str = "") -> Finished:
        return run_command([*COMMAND, *arguments], env=self.environment(), cwd=self.folder, stdin=stdin)

    @functools.cached_property
    def admin(self) -> Mapping[str, str]:
        """The headers of an administrator."""
        return {"Authorization": f"Bearer {self.cli('token', 'create', '--role', 'admin').stdout.strip()}"}

    def configure(self, **settings: object) -> None:
        for key, value in settings.items():
            self.cli("settings", "set", key, json.dumps(value))

    def publish_at_once(self) -> None:
        """Lets `post` publish, as it does in the peers. The rate limit and the spam filter still run."""
        self.configure(premoderation_enabled=False, rate_limit_per_minute=NO_RATE_LIMIT)

    def load(self, threads: Sequence[Thread]) -> Finished:
        file = write_csv(self.folder / "threads.csv", threads)
        finished = self.cli("import-legacy", "--source=csv", file, "--json")
        file.unlink()
        if finished.json()["created"] != sum(len(thread.comments) for thread in threads):
            raise BenchError(f"the import left comments out: {finished.stdout[:500]}")
        return finished

    def page(self, thread: Thread, visitor: int = 0) -> Request:
        headers = {"X-Forwarded-For": address(visitor)}
        if self.api == "posts":
            return get(f"/api/v1/posts/{thread.id}/comments", headers, limit=PAGE_ROOTS)
        return get("/api/v1/comments", headers, **thread.target, limit=PAGE_ROOTS)

    def nodes(self, page: Answer) -> int:
        roots, replies = ("items", "children") if self.api == "posts" else ("data", "replies")
        return count_nodes(page.json()[roots], replies)

    def post(self, thread: Thread, text: str, visitor: int = 0) -> Request:
        user = as_user(visitor % AUTHORS)
        if self.api == "posts":
            return with_json("POST", f"/api/v1/posts/{thread.id}/comments", {"body": text}, user)
        return with_json("POST", "/api/v1/comments", {**thread.target, "body": text}, user)

    def published(self, thread: Thread) -> int:
        return int(self.send(get("/api/v1/comments/counts", None, **thread.target)).json()["data"][thread.id])
