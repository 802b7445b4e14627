"""The admin API."""

from bench import crowd
from bench.servers.vetka import as_user
from bench.threads import WORDS
from bench.tours.tour import ADMIN, Tour

_ITEMS = 1000


def moderate(tour: Tour) -> None:
    admin, queue, comment = tour.vetka.admin, f"GET {ADMIN}/comments", tour.new_comment()
    tour.call(queue, admin)
    for variant, query in {
        "pending": {"status": "pending"},
        "spam": {"status": "spam"},
        "one type": {"commentable_type": "url"},
        "one thread": tour.thread.target,
        "pending in one thread": {"status": "pending", **tour.thread.target},
        "a common word": {"q": WORDS[0]},
        "a rare word": {"q": WORDS[5000]},
    }.items():
        tour.call(f"{queue}, {variant}", admin, query=query)
    for method in "PUT", "DELETE":
        tour.call(f"{method} {ADMIN}/comments/{{id}}/pin", admin, id=comment)
    row = tour.call(queue + "/{id}", admin, id=comment)["data"]
    for status in "rejected", "approved":
        decision = {"status": status, "lock_version": row["lock_version"]}
        row = tour.call(f"PUT {ADMIN}/comments/{{id}}", admin, decision, id=comment)["data"]
    rows = tour.look_up("comments", status="approved", limit=50)
    for status in "rejected", "approved":
        items = [{"id": row["id"], "lock_version": row["lock_version"]} for row in rows]
        decisions = {"status": status, "items": items}
        rows = tour.call(f"POST {ADMIN}/comments/bulk, 50 items", admin, decisions)["data"]
    tour.call("POST /api/v1/comments/{id}/report", as_user(-tour.round), {"reason": "Rude"}, id=comment)
    tour.call(f"GET {ADMIN}/reports, dismissed", admin, query={"status": "dismissed"})
    report = tour.call(f"GET {ADMIN}/reports", admin)["data"][0]["id"]
    tour.call(f"PUT {ADMIN}/reports/{{id}}", admin, {"status": "dismissed"}, id=report)


def administer(tour: Tour) -> None:
    admin, user, label = tour.vetka.admin, tour.round, f"Version {tour.round}"
    for path in "settings", "audit", "targets":
        tour.call(f"GET {ADMIN}/{path}", admin)
    tour.call("GET /metrics", admin)
    tour.call(f"PUT {ADMIN}/settings", admin, {"max_body_length": 2000 + user})
    target = ADMIN + "/targets/{type}/{id}"
    tour.call(f"PUT {target}", admin, {"title": label}, type="post", id=tour.thread.id)
    tour.call(f"GET {target}", admin, type="post", id=tour.thread.id)
    tour.call(f"PUT {ADMIN}/authors/{{id}}", admin, {"display_name": label}, id=user)
    tour.call(f"GET {ADMIN}/authors/{{id}}", admin, id=user)
    targets = [{"commentable_type": "page", "commentable_id": n, "title": label} for n in range(_ITEMS)]
    tour.call(f"POST {ADMIN}/targets/bulk, {_ITEMS:,} items", admin, {"items": targets})
    authors = [{"id": f"member-{n}", "display_name": label} for n in range(_ITEMS)]
    tour.call(f"POST {ADMIN}/authors/bulk, {_ITEMS:,} items", admin, {"items": authors})


def redeliver(tour: Tour) -> None:
    admin = tour.vetka.admin
    crowd.add_dead_letters(tour.vetka, tour.bulk)
    tour.call(f"GET {ADMIN}/deliveries/backlog", admin)
    first, second, *_ = tour.call(f"GET {ADMIN}/deliveries", admin)["data"]
    tour.call(f"POST {ADMIN}/deliveries/{{id}}/retry", admin, id=first["id"])
    tour.call(f"DELETE {ADMIN}/deliveries/{{id}}", admin, id=second["id"])
    tour.call(f"POST {ADMIN}/deliveries/retry", admin)


def fight_spam(tour: Tour) -> None:
    admin, whom = tour.vetka.admin, {"kind": "email", "value": tour.thread.comments[tour.round].email}
    tour.call(f"POST {ADMIN}/bans/preview", admin, whom)
    ban = tour.call(f"POST {ADMIN}/bans", admin, whom)["data"]["id"]
    tour.call(f"GET {ADMIN}/bans", admin)
    tour.call(f"DELETE {ADMIN}/bans/{{id}}", admin, id=ban)
    words = [f"blocked{tour.round}x{n}" for n in range(_ITEMS)]
    tour.call(f"PUT {ADMIN}/word-lists, {_ITEMS:,} words", admin, {"block": words})
    tour.call(f"GET {ADMIN}/word-lists", admin)


def forget(tour: Tour) -> None:
    """Last in a round, since its visitor is gone afterwards."""
    admin, person = tour.vetka.admin, {"user_id": str(tour.round)}
    tour.call(f"POST {ADMIN}/privacy/export, by address", admin, {"email": "guest@example.org"})
    tour.call(f"POST {ADMIN}/privacy/export", admin, person)
    tour.call(f"POST {ADMIN}/privacy/forget", admin, person)
