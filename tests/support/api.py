"""A client that speaks to Vetka as a host site, its visitors and its moderators would."""

import time
from itertools import count
from urllib.parse import quote

import httpx
import jwt

JWT_SECRET = "a secret for tests, long enough for any HMAC algorithm that JWTs use"
SITE = "https://example.org"
ARTICLE = ("article", "1")
POST_ID = "018f3c2e-7b1a-7c3d-9e4f-5a6b7c8d9e0f"
POST = ("post", POST_ID)

_numbers = count(1)


def user_token(sub="1", name="Sample User", secret=JWT_SECRET, **claims):
    claims = {"sub": sub, "name": name, "aud": "vetka", "exp": int(time.time()) + 3600, **claims}
    return jwt.encode(
        {key: value for key, value in claims.items() if value is not None}, jwt.Key.from_secret(secret)
    )


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def as_user(sub="1", name="Sample User", **claims):
    return bearer(user_token(sub, name, **claims))


def as_staff(role="admin"):
    return as_user(f"staff-{role}", f"Sample {role}", vetka_role=role)


def where(target):
    return {"commentable_type": target[0], "commentable_id": target[1]}


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json() if response.content else None


def refused(response, status, code):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["code"] == code
    return response.json()


def wait_until(condition, seconds=30):
    """The first true value that `condition()` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
    return value


class Api(httpx.Client):
    def __init__(self, url):
        super().__init__(base_url=url, timeout=30, trust_env=False, verify=False)
        self.url = url

    def admin(self, method, path, body=None, role="admin", **params):
        return self.request(method, f"/api/v1/admin{path}", json=body, params=params, headers=as_staff(role))

    def register(self, target=ARTICLE, **details):
        return ok(self.admin("PUT", f"/targets/{target[0]}/{quote(str(target[1]), safe='')}", details))[
            "data"
        ]

    def configure(self, commentable_type="", **values):
        return ok(self.admin("PUT", "/settings", values, commentable_type=commentable_type))["data"]

    def open_up(self, *targets):
        """Register the targets, and let comments through at once and without limit."""
        for target in targets or (ARTICLE,):
            self.register(target)
        self.configure(
            premoderation_enabled=False, rate_limit_per_minute=1_000_000, spam_filter_enabled=False
        )

    def submit(self, body=None, target=ARTICLE, headers=None, **fields):
        """The response. A guest, unless `headers` sign a user in."""
        form = where(target) | {"body": f"Comment number {next(_numbers)}" if body is None else body}
        if "Authorization" not in (headers or {}):
            form |= {"guest_name": "Sample Guest", "guest_email": "guest@example.org"}
        return self.post("/api/v1/comments", json=form | fields, headers=headers)

    def comment(self, body=None, target=ARTICLE, headers=None, **fields):
        """The id of a new comment."""
        return ok(self.submit(body, target, headers, **fields), 201)["data"]["id"]

    def row(self, comment_id):
        return ok(self.admin("GET", f"/comments/{comment_id}"))["data"]

    def decide(self, comment_id, status, **fields):
        form = {"status": status, "lock_version": self.row(comment_id)["lock_version"], **fields}
        return ok(self.admin("PUT", f"/comments/{comment_id}", form))["data"]

    def read(self, target=ARTICLE, headers=None, **params):
        """The response of the comments API."""
        return self.get("/api/v1/comments", params=where(target) | params, headers=headers)

    def thread(self, target=ARTICLE, **params):
        return ok(self.read(target, **params))

    def post_tree(self, post_id=POST_ID, headers=None, **params):
        """The response of the posts API."""
        return self.get(f"/api/v1/posts/{post_id}/comments", params=params, headers=headers)

    def count(self, target=ARTICLE):
        return ok(self.get("/api/v1/comments/counts", params=where(target)))["data"][target[1]]
