import json
import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from starlette.responses import JSONResponse

from tests.support.api import as_user, bearer, ok, refused, wait_until
from tests.support.servers import listen, serve_in_thread
from vetka.auth import host_jwt


def names(api):
    return {node["author"]["name"] for node in api.thread()["data"]}


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_bad_token_is_refused_on_a_write_and_ignored_on_a_read(api):
    api.register()
    claims = {"sub": "1", "name": "x", "aud": "vetka", "exp": int(time.time()) + 60}
    bad_claims = [{"exp": 1}, {"exp": None}, {"aud": "other"}, {"aud": None}, {"sub": None}, {"sub": True}]
    bad_claims += [{"sub": "\0"}, {"name": None}, {"name": "\0"}, {"iat": 10**20}, {"iat": "soon"}]
    for headers in (
        *(as_user(**change) for change in bad_claims),
        as_user(secret="another secret that is just as long as ours"),
        bearer(jwt.encode(claims, None, "none")),
        bearer("vk_unknown"),
        bearer("nonsense"),
    ):
        refused(api.submit(headers=headers), 401, "UNAUTHENTICATED")
        ok(api.read(headers=headers))
    assert api.row(api.comment(headers=as_user(42, vetka_role="host")))["user_id"] == "42"


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_token_that_has_been_used_still_expires(api):
    api.open_up()
    expires_at = int(time.time()) + 5
    headers = as_user(exp=expires_at)
    api.comment(headers=headers)
    wait_until(lambda: time.time() > expires_at)
    refused(api.submit(headers=headers), 401, "UNAUTHENTICATED")


def test_a_rename_shows_on_old_comments_and_an_old_token_does_not_undo_it(api):
    api.open_up()
    now = int(time.time())
    old = as_user(name="First", iat=now - 100)
    api.comment(headers=old)
    assert names(api) == {"First"}
    api.comment(headers=as_user(name="Second", iat=now - 50))
    assert names(api) == {"Second"}
    ok(api.admin("POST", "/authors/bulk", {"items": [{"id": 1, "display_name": "Third"}]}))
    assert names(api) == {"Third"}
    api.comment(headers=old)
    api.comment(headers=as_user(name="No iat"))
    assert names(api) == {"Third"}
    ok(api.admin("PUT", "/authors/1", {"email": "user@example.org"}))
    assert ok(api.admin("GET", "/authors/1"))["data"]["display_name"] == "Third"
    refused(api.admin("PUT", "/authors/2", {}), 422, "VALIDATION_ERROR")


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_keys_come_from_the_hosts_jwks_and_follow_a_rotation(start, monkeypatch):
    keys = {name: ec.generate_private_key(ec.SECP256R1()) for name in ("old", "new")}
    published, fetches = ["old"], []

    async def jwks(scope, receive, send):
        fetches.append(scope["path"])
        public = [
            json.loads(jwt.algorithms.ECAlgorithm.to_jwk(keys[k].public_key())) | {"kid": k}
            for k in published
        ]
        await JSONResponse({"keys": public})(scope, receive, send)

    def signed(name, kid=None):
        claims = {"sub": "1", "name": "x", "aud": "vetka", "exp": int(time.time()) + 600}
        return bearer(jwt.encode(claims, jwt.Key.load(keys[name], "ES256"), headers={"kid": kid or name}))

    listener, url = listen()
    monkeypatch.setattr(host_jwt, "_REFETCH_SECONDS", 200)
    with serve_in_thread(jwks, listener, lifespan="off"):
        api = start(jwks_url=f"{url}/keys")
        api.open_up()
        api.comment(headers=signed("old"))
        for headers in (signed("new"), signed("new", kid="old"), signed("new", kid="other")):
            refused(api.submit(headers=headers), 401, "UNAUTHENTICATED")
        assert len(fetches) == 1
        published.append("new")
        monkeypatch.setattr(host_jwt, "_REFETCH_SECONDS", 0)
        api.comment(headers=signed("new"))
    api.comment(headers=signed("old"))


def test_a_token_from_the_cli_works_until_it_is_revoked(api, cli):
    token = cli("token", "create", "--role", "host", "--name", "cms").stdout.removesuffix("\n")
    put = lambda: api.put("/api/v1/admin/targets/article/1", json={}, headers=bearer(token))  # noqa: E731
    ok(put())
    refused(api.submit(headers=bearer(token)), 403, "FORBIDDEN")
    refused(api.get("/metrics", headers=bearer(token)), 403, "FORBIDDEN")
    [listed] = json.loads(cli("token", "list", "--json").stdout)
    assert (listed["name"], listed["role"], token in str(listed)) == ("cms", "host", False)
    assert cli("token", "revoke", listed["id"]).returncode == 0
    refused(put(), 401, "UNAUTHENTICATED")


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_credentials_are_checked_before_the_path_and_the_body(api):
    broken = {"content": b"{", "url": "/api/v1/admin/comments/nonsense"}
    content_type = {"Content-Type": "application/json"}
    refused(api.put(**broken, headers=content_type), 401, "UNAUTHENTICATED")
    refused(api.put(**broken, headers=content_type | as_user()), 403, "FORBIDDEN")
    refused(api.put(**broken, headers=content_type | as_user(vetka_role="manager")), 422, "VALIDATION_ERROR")


def test_a_token_from_a_clock_that_runs_ahead_does_not_undo_a_rename(api):
    api.open_up()
    ahead = as_user("1", "Old Name", iat=time.time() + 50)
    api.comment(headers=ahead)
    ok(api.admin("PUT", "/authors/1", {"display_name": "New Name"}))
    api.comment(headers=ahead)
    assert [node["author"]["name"] for node in api.thread()["data"]] == ["New Name"] * 2
