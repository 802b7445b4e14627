"""A reader of server-sent events, and steps that the tests of live updates share."""

import json
from contextlib import contextmanager

from tests.support.api import ARTICLE, ok, where
from vetka.telemetry import REGISTRY

STREAM = "/api/v1/comments/stream"


class Stream:
    def __init__(self, response):
        assert response.status_code == 200, response.read()
        self.headers = response.headers
        self.last_id = None
        self._lines = response.iter_lines()
        self.block()  # the opening, after which no change can be missed

    def block(self):
        """The next block's fields, or None once the server has closed the stream."""
        fields = {}
        for line in self._lines:
            if not line:
                self.last_id = fields.get("id", self.last_id)
                return fields
            name, _, value = line.partition(": ")
            fields[name] = value
        return None

    def event(self):
        """The next event as `(name, data)`, or None."""
        for _ in range(50):
            fields = self.block()
            if fields is None or "event" in fields:
                return fields and (fields["event"], json.loads(fields["data"]))
        raise AssertionError("nothing but heartbeats")


@contextmanager
def follow(api, target=ARTICLE, headers=None, **params):
    with api.stream("GET", STREAM, params=where(target) | params, headers=headers) as response:
        stream = Stream(response)  # held here, since a dropped one closes its connection
        yield stream


def change(total, added=(), removed=()):
    return "change", {"added": list(added), "removed": list(removed), "total": total}


def decide_all(api, ids, status):
    items = [{"id": each, "lock_version": api.row(each)["lock_version"]} for each in ids]
    ok(api.admin("POST", "/comments/bulk", {"status": status, "items": items}))


def open_streams():
    """On the servers in this process."""
    return REGISTRY.get_sample_value("vetka_live_streams")
