"""Caching, headers, languages and sub-paths."""

import gc
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import ARTICLE, POST, SITE, as_user, ok, refused, where
from tests.support.planting import plant
from vetka.telemetry import REGISTRY
from vetka.web.call import Call

sqlite_only = pytest.mark.parametrize("database_kind", ["sqlite"])


def builds():
    return REGISTRY.get_sample_value("vetka_cache_builds_total")


def test_a_public_read_is_tagged_and_revalidates(api):
    page = ("url", f"{SITE}/a b")
    [comment] = plant(api.site, page, [None])
    for _ in ("built", "cached"):
        first = api.read(page)
        assert first.headers["Cache-Control"] == "no-cache"
        assert first.headers["Cache-Tag"] == "comments:url:https%3A%2F%2Fexample.org%2Fa%2520b"
        assert first.headers["Vary"] == "Accept-Encoding, Accept-Language, Origin"
    held = {"If-None-Match": f'"other", W/{first.headers["ETag"]}'}
    assert api.read(page, held).status_code == 304
    api.decide(comment, "rejected")
    assert ok(api.read(page, held))["data"][0]["body"] is None
    api.configure(shared_cache_seconds=30)
    assert api.read(page).headers["Cache-Control"] == "public, max-age=0, s-maxage=30"
    for private in (api.read(("article", "none")), api.admin("GET", "/comments"), api.get("/nowhere")):
        assert private.headers["Cache-Control"] == "no-store"


def test_only_a_public_change_to_its_own_thread_costs_a_build(api):
    plant(api.site, ARTICLE, [None])
    api.thread()
    before = builds()
    api.comment()
    api.comment(subject="spam")
    plant(api.site, POST, [None])
    api.thread(utm_source="unknown parameters share the entry")
    api.read(headers=as_user())
    assert builds() == before
    plant(api.site, ARTICLE, [None] * 200)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: api.thread()["meta"]["total"], range(16))) == {201}
    assert builds() == before + 1


def test_a_change_by_the_cli_shows_on_the_next_read(api, cli):
    plant(api.site, ARTICLE, [None])
    assert api.count() == 1
    assert cli("settings", "set", "enabled", "false", "--type", "article").returncode == 0
    assert api.count() == 0


@sqlite_only
def test_the_cache_stays_within_its_size(start):
    api = start(cache_mb=1)
    api.thread(("url", f"{SITE}/first"))
    for number in range(300):
        api.thread(("url", f"{SITE}/{number}"))
    before = builds()
    api.thread(("url", f"{SITE}/299"))
    api.thread(("url", f"{SITE}/first"))
    assert builds() == before + 1


@sqlite_only
def test_compression_follows_the_request(api):
    plant(api.site, ARTICLE, [None] * 9)
    packed, plain = (api.read(headers={"Accept-Encoding": value}) for value in ("br, gzip", "gzip;q=0"))
    assert (packed.headers["Content-Encoding"], plain.headers.get("Content-Encoding")) == ("gzip", None)
    assert packed.content == plain.content
    assert packed.headers["ETag"] != plain.headers["ETag"]
    head = api.head("/api/v1/comments", params=where(ARTICLE))
    assert (head.content, head.headers["ETag"]) == (b"", packed.headers["ETag"])


@sqlite_only
def test_cors_echoes_each_allowed_origin_on_hits_and_errors_too(start):
    preview = "http://localhost:1313"
    api = start(preview_origins=preview)
    api.register()
    for target in (ARTICLE, ARTICLE, ("article", "none")):
        for origin, echoed in ((SITE, SITE), (preview, preview), ("https://elsewhere.example", None)):
            response = api.read(target, {"Origin": origin})
            assert response.headers.get("Access-Control-Allow-Origin") == echoed
            assert "Origin" in response.headers["Vary"]
    preflight = api.options(
        "/api/v1/comments", headers={"Origin": SITE, "Access-Control-Request-Method": "POST"}
    )
    assert "Idempotency-Key" in preflight.headers["Access-Control-Allow-Headers"]
    refused(api.read(("url", f"{preview}/page")), 404, "TARGET_NOT_FOUND")


@sqlite_only
def test_lang_wins_then_the_header_then_the_setting(api):
    def is_russian(header=None, **params):
        return (
            api.post_tree(headers=header and {"Accept-Language": header}, **params).json()["detail"][0] == "П"
        )

    assert not is_russian()
    assert is_russian("de, en;q=0.5, ru-RU;q=0.8")
    assert not is_russian("ru", lang="en")
    api.configure(default_locale="ru")
    assert is_russian("de")
    assert not is_russian("en")


@sqlite_only
def test_a_proxy_may_strip_the_sub_path_or_not(start):
    api = start(public_url="https://example.org/comments/")
    api.register()
    assert ok(api.get("/comments/api/v1/comments", params=where(ARTICLE))) == api.thread()
    assert ok(api.get("/comments/openapi.json"))["servers"] == [{"url": "/comments"}]


@sqlite_only
def test_the_bare_address_leads_to_the_demo_or_the_console(start):
    assert start(demo=True).get("/").headers["Location"] == "/demo"
    assert start(public_url=f"{SITE}/comments").get("/").headers["Location"] == "/comments/admin"


@sqlite_only
def test_a_large_body_is_refused_before_it_is_read(api):
    with socket.create_connection(("127.0.0.1", api.base_url.port)) as connection:
        connection.sendall(b"POST /api/v1/comments HTTP/1.1\r\nHost: x\r\nContent-Length: 999999999\r\n\r\n{")
        assert connection.recv(1000).startswith(b"HTTP/1.1 413")
    refused(api.post("/api/v1/comments", content=iter([b" " * 262_145])), 413, "PAYLOAD_TOO_LARGE")


def test_malformed_input_is_never_a_server_error(api):
    api.register()
    start = (
        b'{"commentable_type":"article","commentable_id":1,"guest_name":"n","guest_email":"a@b.org","body":'
    )
    for body in (
        b"",
        b"[]",
        b"\xff",
        start + b'"\\ud800"}',
        start + b"9" * 5000 + b"}",
        start + b"[" * 100_000,
    ):
        response = api.post("/api/v1/comments", content=body, headers={"Content-Type": "application/json"})
        refused(response, 422, "VALIDATION_ERROR")
    for params in ({"limit": "9" * 5000}, {"parent_id": "\0"}, {"sort": "x"}, {"commentable_type": "a\0"}):
        refused(api.read(**params), 422, "VALIDATION_ERROR")
    for path in ("/comments", "/reports", "/audit", "/targets"):
        refused(api.admin("GET", path, cursor="AAAA"), 422, "CURSOR_INVALID")
    refused(api.admin("GET", "/comments", q="\0"), 422, "VALIDATION_ERROR")
    refused(api.admin("PUT", "/authors/%00", {"display_name": "x"}), 422, "VALIDATION_ERROR")


def test_a_cursor_belongs_to_its_sort(api):
    planted = plant(api.site, ARTICLE, [None] * 3)
    page = api.thread(sort="newest", limit=2)
    cursor = page["meta"]["next_cursor"]
    nodes = page["data"] + api.thread(sort="newest", cursor=cursor)["data"]
    assert [node["id"] for node in nodes] == planted[::-1]
    refused(api.read(cursor=cursor), 422, "CURSOR_INVALID")


def test_counts_answer_under_each_id_as_it_was_given(api):
    plant(api.site, ("url", f"{SITE}/a"), [None, 0])
    expected = {f"{SITE}/a/": 2, "http://example.org/a?utm_source=x": 2, f"{SITE}/b": 0, "no address": 0}
    ask = lambda ids: api.get("/api/v1/comments/counts", params=where(("url", ids)))  # noqa: E731
    assert ok(ask(list(expected)))["data"] == expected
    refused(ask(["x"] * 101), 422, "VALIDATION_ERROR")


@sqlite_only
def test_a_wrong_method_is_told_all_the_right_ones(start):
    api = start(public_url=f"{SITE}/talk")
    for path in "/api/v1/comments", "/talk/api/v1/comments":
        answer = api.put(path)
        assert (answer.status_code, answer.headers["Allow"]) == (405, "GET, HEAD, POST")


@sqlite_only
def test_a_read_leaves_nothing_for_the_collector(api):
    """A collection stops the whole worker."""
    api.thread(("url", f"{SITE}/first"))
    gc.collect()
    gc.disable()
    try:
        for number in range(20):
            api.thread(("url", f"{SITE}/{number}"))
        assert sum(type(each) is Call and each.site is api.site for each in gc.get_objects()) < 10
    finally:
        gc.enable()


@sqlite_only
def test_head_is_answered_as_get_is(api):
    api.register()
    for path in "/api/v1/comments", "/embed/page", "/admin", "/admin/sign-in", "/healthz":
        got, head = (api.request(method, path, params=where(ARTICLE)) for method in ("GET", "HEAD"))
        assert (head.status_code, head.headers.get("location")) == (
            got.status_code,
            got.headers.get("location"),
        )
        assert (head.status_code < 400, head.content) == (True, b"")


@pytest.mark.parametrize("database_kind", ["sqlite"])
@pytest.mark.parametrize("prefix", ["", "/a"])
def test_the_console_is_known_under_a_sub_path_that_begins_like_its_own(start, prefix):
    api = start(public_url="https://example.org/a")
    response = api.get(f"{prefix}/admin/bans", headers={"Origin": SITE})
    assert response.headers["Location"] == "/a/admin/sign-in?back=%2Fbans"
    assert "Access-Control-Allow-Origin" not in response.headers


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_list_of_ones_own_comments_is_refused_in_its_types_language(api):
    api.configure("article", default_locale="ru")
    unknown = {"commentable_type": "article", "commentable_id": "unknown"}
    response = api.get("/api/v1/comments/mine", params=unknown, headers=as_user())
    refused(response, 404, "TARGET_NOT_FOUND")
    assert response.json()["detail"] == api.get("/api/v1/comments", params=unknown).json()["detail"]
    assert not response.json()["detail"].isascii()
