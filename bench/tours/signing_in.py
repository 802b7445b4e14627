"""The sign-in window, and what a reader or a moderator does once through it."""

import html
from urllib.parse import parse_qsl, urlsplit
from urllib.request import urlopen

from bench.client import Answer
from bench.tours.console import OWNER, sending_back
from bench.tours.tour import Headers, Tour, found
from tests.support.receivers import Mailbox

_SUBSCRIBER = "subscriber@example.org"
_MODE = "PUT /api/v1/subscriptions"


def as_reader(tour: Tour, mailbox: Mailbox) -> None:
    tour.browse("GET /embed/sign-in/{name}", name="window.js")
    tour.browse("GET /sign-in", query={"origin": tour.vetka.url})
    reader = _by_mail(tour, mailbox, f"visitor{tour.round}@example.org")
    tour.new_comment(reader)
    tour.call("GET /embed/account", reader)
    tour.call(_MODE, reader, {"mode": "replies"}, query=tour.thread.target)
    tour.call("GET /api/v1/subscriptions", reader, query=tour.thread.target)
    tour.browse("GET /api/v1/me/data", reader)
    tour.browse("DELETE /api/v1/me/data", reader)


def by_provider(tour: Tour) -> None:
    left = tour.browse("GET /sign-in/with/{method}", query={"origin": tour.vetka.url}, method="oidc")
    with urlopen(left.headers["Location"]) as page:  # the sample provider, on loopback
        allowed = urlsplit(html.unescape(found(r'href="([^"]+)">Allow', page.read().decode())))
    step, query = "GET /sign-in/with/{method}/callback", dict(parse_qsl(allowed.query))
    reader = _bearer(tour.browse(step, sending_back(left), query=query, method="oidc"))
    tour.call("DELETE /api/v1/me/session", reader)


def as_staff(tour: Tour) -> None:
    window, target = {"origin": tour.vetka.url}, tour.thread.target
    tour.browse("GET /sign-in/staff", query=window)
    staff = _bearer(tour.browse("POST /sign-in/staff", {}, OWNER, query=window))
    tour.call("GET /embed/moderation", staff, query=target)
    hidden = {"seen": "approved", "status": "rejected"}
    tour.call("PUT /embed/moderation/{id}", staff, hidden, query=target, id=tour.new_comment())


def subscribe(tour: Tour, mailbox: Mailbox) -> None:
    """Comes first, so that the mail is there by the time that `unsubscribe` wants its link."""
    tour.call(_MODE, _by_mail(tour, mailbox, _SUBSCRIBER), {"mode": "thread"}, query=tour.thread.target)


def unsubscribe(tour: Tour, mailbox: Mailbox) -> None:
    token = found(r"/unsubscribe/(\S+)", mailbox.wait_for(_SUBSCRIBER, 2).text)
    tour.browse("GET /unsubscribe/{token}", token=token)
    tour.browse("POST /unsubscribe/{token}", {}, {}, token=token)


def _by_mail(tour: Tour, mailbox: Mailbox, address: str) -> Headers:
    window = {"origin": tour.vetka.url}
    asked = tour.browse("POST /sign-in/mail", {}, {"email": address}, query=window)
    form = {
        "challenge": found(r'name="challenge" value="([^"]+)"', asked.body.decode()),
        "code": found(r"(\d{8})", mailbox.wait_for(address)["Subject"]),
        "name": "Visitor",
    }
    return _bearer(tour.browse("POST /sign-in/code", {}, form, query=window))


def _bearer(done: Answer) -> Headers:
    return {"Authorization": "Bearer " + found(r'data-token="([^"]+)"', done.body.decode())}
