"""Isso on its faster server, gevent, in a virtual environment of its own."""

import sqlite3
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from bench.client import Answer, Request, get, with_json
from bench.servers.base import Server, count_nodes
from bench.threads import AUTHORS, PAGE_REPLIES, PAGE_ROOTS, Thread

REQUIREMENTS = ["isso==0.14.0", "gevent"]

# At start Isso probes the site that it serves, so `host` names Isso's own port.
CONFIGURATION = """
[general]
dbpath = isso.db
host = {url}
[server]
listen = {url}
[guard]
enabled = false
"""


def install(work: Path) -> Path:
    """Returns Isso's command, installing it on first use."""
    venv = work / REQUIREMENTS[0].replace("==", "-")
    command = venv / "bin" / "isso"
    if not command.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin" / "pip", "install", "-q", *REQUIREMENTS], check=True, stdout=sys.stderr)
    return command


class Isso(Server):
    name = "Isso"

    def __init__(self, folder: Path, program: Path) -> None:
        super().__init__(folder)
        self.program = program
        self.configuration = folder / "isso.cfg"
        self.configuration.write_text(CONFIGURATION.format(url=self.url))

    def command(self) -> Sequence[str | Path]:
        return [self.program, "-c", self.configuration, "run"]

    def environment(self) -> Mapping[str, str]:
        return {}

    def load(self, threads: Sequence[Thread]) -> None:
        """Writes the rows that Isso would: it keeps one level of replies, all under their root."""
        insert = """
            INSERT INTO comments (tid, parent, created, mode, remote_addr, text, author, email, voters)
            VALUES (?, ?, ?, 1, '192.0.2.0', ?, ?, ?, zeroblob(256))
        """
        with closing(sqlite3.connect(self.folder / "isso.db")) as db, db:
            for thread in threads:
                row = db.execute("INSERT INTO threads (uri, title) VALUES (?, 'Post')", [f"/{thread.name}"])
                roots: dict[int | None, int | None] = {None: None}
                for c in thread.comments:
                    root = roots[c.parent]
                    values = [row.lastrowid, root, c.created_at.timestamp(), c.text, c.author, c.email]
                    stored = db.execute(insert, values).lastrowid
                    roots[c.number] = root or stored

    def page(self, thread: Thread, visitor: int = 0) -> Request:
        return get("/", uri=f"/{thread.name}", limit=PAGE_ROOTS, nested_limit=PAGE_REPLIES)

    def nodes(self, page: Answer) -> int:
        return count_nodes(page.json()["replies"], "replies")

    def post(self, thread: Thread, text: str, visitor: int = 0) -> Request:
        # Without a title Isso would fetch the page to find one.
        body = {"text": text, "author": f"Visitor {visitor % AUTHORS}", "title": "Post"}
        return with_json("POST", f"/new?uri=/{thread.name}", body)

    def published(self, thread: Thread) -> int:
        return int(self.send(with_json("POST", "/count", [f"/{thread.name}"])).json()[0])
