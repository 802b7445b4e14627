"""The console's pages and forms."""

from http.cookies import SimpleCookie

from itsdangerous import URLSafeSerializer

from bench import crowd
from bench.client import Answer
from bench.processes import BenchError
from bench.servers.vetka import as_user
from bench.threads import WORDS
from bench.tours.tour import Fields, Headers, Tour, found

OWNER = {"email": "owner@example.org", "password": "a sample password"}
PAGES = "overview targets settings bans words staff tokens deliveries audit privacy account".split()  # noqa: SIM905
_CONFIRMED = {"confirmed": "yes"}


def cookies(answer: Answer) -> dict[str, str]:
    jar = SimpleCookie()
    for header in answer.headers.get_all("Set-Cookie", []):
        jar.load(header)
    return {name: cookie.value for name, cookie in jar.items()}


def sending_back(answer: Answer) -> Headers:
    return {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies(answer).items())}


class Moderator:
    """Someone who is signed in to the console."""

    def __init__(self, tour: Tour, account: Fields) -> None:
        self._tour = tour
        self._session = sending_back(tour.browse("POST /admin/sign-in", {}, account))

    def open(self, page: str, query: Fields | None = None, **in_path: object) -> str:
        answer = self._tour.browse(f"GET /admin{page}", self._session, query=query, **in_path)
        if answer.status != 200:
            raise BenchError(f"/admin{page} answered {answer.status}")
        return answer.body.decode()

    def post(self, action: str, form: Fields, **in_path: object) -> None:
        """A refused form leads back to its page, as one that worked does, but with a warning."""
        answer = self._tour.browse(f"POST /admin{action}", self._session, form, **in_path)
        _, message = URLSafeSerializer("").loads_unsafe(cookies(answer).get("vetka_console_message", ""))
        if message and message.get("warning"):
            raise BenchError(f"/admin{action} was refused: {message['text']}")


def set_up(tour: Tour) -> None:
    """Can be taken once only, before there is an account."""
    key = {"key": found(r"set-up\?key=([\w-]+)", (tour.vetka.folder / "server.log").read_text())}
    tour.browse("GET /admin/set-up", query=key)
    tour.browse("POST /admin/set-up", {}, key | OWNER)


def look_around(tour: Tour) -> None:
    tour.browse("GET /admin/sign-in")
    tour.browse("GET /admin/static/{name}", name="console.js")
    tour.browse("POST /admin/enter", {}, {"token": tour.vetka.admin["Authorization"].split()[1]})
    moderator = Moderator(tour, OWNER)
    for page in "", "/", *(f"/{name}" for name in PAGES):
        moderator.open(page)
    for variant, query in {
        **{queue: {"queue": queue} for queue in ("reported", "approved", "spam", "deleted", "all")},
        "oldest first": {"queue": "all", "order": "oldest"},
        "one thread": {"queue": "all", "target": f"post:{tour.thread.id}"},
        "a guest": {"queue": "all", "author": tour.thread.comments[0].email},
        "an unknown address": {"queue": "all", "author": "nobody@example.org"},
        "an unknown address in Cyrillic": {"queue": "all", "author": "никто@example.org"},
        "a common word": {"queue": "all", "q": WORDS[0]},
        "a rare word": {"queue": "all", "q": WORDS[5000]},
    }.items():
        moderator.open(f", {variant}", query)
    for variant, query in {
        "pending": {},
        "all": {"queue": "all"},
        "spam": {"queue": "spam"},
        "reported": {"queue": "reported"},
        "a common word": {"q": WORDS[0]},
        "a rare word": {"q": WORDS[5000]},
    }.items():
        moderator.open(f"/matches, {variant}", query)
    moderator.open("/targets, by prefix", {"name": f"{crowd.SITE}/page-9"})
    moderator.post("/sign-out", {})


def moderate(tour: Tour) -> None:
    moderator, comment = Moderator(tour, OWNER), tour.new_comment()
    tour.call("POST /api/v1/comments/{id}/report", as_user(-tour.round), {"reason": "Rude"}, id=comment)
    moderator.open("/comments/{id}", id=comment)
    moderator.post("/comments/{id}/reports", {}, id=comment)
    for pinned in "yes", "":
        moderator.post("/comments/{id}/pin", {"pinned": pinned}, id=comment)
    moderator.post("/comments/{id}/reply", {"body": next(tour.texts)}, id=comment)
    items = [f"{row['id']}:{row['lock_version']}" for row in tour.look_up("comments", status="approved")]
    moderator.post("/decide", {"decision": "spam", "item": items})
    moderator.post("/undo", {})
    guest = tour.thread.comments[tour.round].email
    theirs = {"queue": "approved", "author": guest, "before_seq": 2**62}
    moderator.post("/matches, all of one guest's", {"decision": "spam", **theirs})
    moderator.post("/undo, all of one guest's", {})
    moderator.open("/bans/new", {"kind": "user", "comment": comment})
    moderator.post("/bans/new", {"kind": "email", "value": guest})
    moderator.post("/bans", {"kind": "email", "value": guest})
    moderator.post("/bans/lift", {"id": tour.look_up("bans")[0]["id"]})
    moderator.post("/words", {"hold": "\n".join(f"held{tour.round}x{n}" for n in range(100))})


def administer(tour: Tour) -> None:
    moderator = Moderator(tour, OWNER)
    moderator.post("/settings", {"max_body_length": 3000 + tour.round, "was.max_body_length": 0})
    for closed in "yes", "":
        moderator.post("/targets/close", {"name": f"post:{tour.thread.id}", "closed": closed})
    for action in "retry", "discard":
        crowd.add_dead_letters(tour.vetka, tour.bulk)
        moderator.post(f"/deliveries/{action}", _CONFIRMED)
    moderator.post("/tokens", {"role": "editor", "name": "For one round"})
    token = found(r'For one round.*?name="id" value="([^"]+)"', moderator.open("/tokens"))
    moderator.post("/tokens/revoke", {"id": token, **_CONFIRMED})

    colleague = OWNER | {"email": f"colleague{tour.round}@example.org"}
    moderator.post("/staff", colleague | {"role": "editor"})
    moderator.post("/staff/role", colleague | {"role": "manager"})
    moderator.post("/staff/password", colleague)
    Moderator(tour, colleague).post(
        "/account", {"current": OWNER["password"], "password": "another password"}
    )
    moderator.post("/staff/remove", colleague | _CONFIRMED)


def erase(tour: Tour) -> None:
    moderator, user = Moderator(tour, OWNER), 1000 + tour.round
    tour.new_comment(as_user(user))
    moderator.post("/privacy/export", {"user_id": user})
    moderator.post("/privacy/forget, its question", {"user_id": user})
    moderator.post("/privacy/forget", {"user_id": user, **_CONFIRMED})
    moderator.post("/privacy/purge, with nothing due", _CONFIRMED)
