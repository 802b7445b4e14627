"""What readers reach: the two APIs, the block, feeds and static files."""

import http.client
import time
from contextlib import closing

from bench.client import HOST, get
from bench.processes import BenchError
from bench.servers.vetka import as_user
from bench.threads import Thread
from bench.tours.tour import Tour

_GUEST = {"guest_name": "Guest", "guest_email": "guest@example.org"}
_PLAIN_PATHS = """
    / /healthz /readyz /_gallery /api/v1/comments/latest /embed/latest /feeds/site.atom /embed.js /embed.css
    /embed/page.css /embed/live.js /embed/news.js /embed/latest.js /embed/latest.css /unsubscribe/page.css
"""


def write(tour: Tour) -> None:
    target, reader, other = tour.thread.target, as_user(tour.round), as_user(-tour.round)
    comment = tour.new_comment()
    reply = {"body": next(tour.texts), "parentCommentId": comment}
    tour.call("POST /api/v1/posts/{id}/comments", reader, reply, id=tour.thread.id)
    tour.call("POST /api/v1/comments, as a guest", {}, {**target, **_GUEST, "body": next(tour.texts)})
    tour.call("POST /embed/preview", {}, {"body": next(tour.texts)}, query=target)
    tour.browse("POST /embed/comments", {}, {**target, **_GUEST, "body": next(tour.texts)})
    tour.call("POST /api/v1/comments/{id}/report", other, {"reason": "Off topic"}, id=comment)
    tour.browse("POST /embed/report", {}, {**target, "comment_id": comment, "reason": "Off topic"})
    for method in "PUT", "DELETE":
        tour.call(method + " /api/v1/comments/{id}/vote", other, id=comment)
    tour.call("DELETE /api/v1/comments/{id}", reader, id=comment)


def read(tour: Tour) -> None:
    tour.new_comment()
    target, reader = tour.thread.target, as_user(tour.round)
    comments, posts = "GET /api/v1/comments", "GET /api/v1/posts/{id}/comments"
    page = tour.call(comments, query=target)
    busiest = max(page["data"], key=lambda node: node["replies_count"])["id"]
    for variant, query in {
        "next page": {"cursor": page["meta"]["next_cursor"]},
        "newest": {"sort": "newest"},
        "top": {"sort": "top"},
        "as HTML": {"format": "html"},
        "replies": {"parent_id": busiest},
    }.items():
        tour.call(f"{comments}, {variant}", query=target | query)
    tour.call(posts, id=tour.thread.id)
    tour.call(f"{posts}, one branch", query={"rootCommentId": busiest}, id=tour.thread.id)
    ids = [tour.thread.id, *(Thread(f"article-{n}", []).id for n in range(99))]
    tour.call(f"{comments}/counts, 100 ids", query={"commentable_type": "post", "commentable_id": ids})
    shown = {"id": [node["id"] for node in page["data"]]}
    tour.call(f"{comments}/voted", reader, query=shown)
    tour.call(f"{comments}/gone", query=target | shown)
    for path in "/api/v1/comments/mine", "/embed/mine":
        tour.call(f"GET {path}", reader, query=target)
    for path in "/embed/block", "/embed/page", "/feeds/thread.atom":
        tour.call(f"GET {path}", query=target)
    tour.call("GET /embed/items", query=target | {"parent_id": busiest})
    tour.call("GET /embed/page, one comment", query=target | {"comment": busiest})
    tour.call("GET /embed/page, a reply form", query=target | {"reply_to": busiest})
    tour.call("GET /api/v1/comments/latest, of a type that has none", query={"commentable_type": "page"})
    for path in _PLAIN_PATHS.split():
        tour.call(f"GET {path}")


def follow(tour: Tour) -> None:
    """A stream never ends, so its time runs to its first line."""
    path = "/api/v1/comments/stream"
    with closing(http.client.HTTPConnection(HOST, tour.vetka.port, timeout=60)) as connection:
        connection.connect()
        started = time.perf_counter()
        connection.request("GET", get(path, None, **tour.thread.target).path)
        with connection.getresponse() as response:
            if response.status != 200 or not response.readline():
                raise BenchError(f"the stream answered {response.status}")
            tour.ms[f"GET {path}"].append((time.perf_counter() - started) * 1000)
