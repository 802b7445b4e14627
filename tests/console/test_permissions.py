"""Every staff route against every role and against nobody. The routes come from the app itself."""

import re

import pytest
from fastapi.routing import iter_route_contexts

from tests.console.support import Console
from tests.support.api import SITE, as_staff, as_user, bearer
from vetka.actions.tokens import create_token
from vetka.domain.actors import OPERATOR, Role
from vetka.domain.ids import NIL
from vetka.web.app import build_app

MANAGE = {"admin", "studio"}
MODERATE = {*MANAGE, "manager"}
VIEW = {*MODERATE, "editor"}
SYNC = {*MANAGE, "host"}
ANYONE = {*VIEW, "host", "metrics", "user", None}

ALLOWED = {
    "/api/v1/admin": {
        "GET": {
            "/comments /comments/{id} /reports /targets /targets/{type}/{id} /authors/{id} /settings": VIEW,
            "/audit /bans /word-lists /deliveries /deliveries/backlog": VIEW,
        },
        "POST": {
            "/comments/bulk /bans /bans/preview": MODERATE,
            "/targets/bulk /authors/bulk": SYNC,
            "/privacy/export /privacy/forget /deliveries/retry /deliveries/{id}/retry": MANAGE,
        },
        "PUT": {
            "/comments/{id} /comments/{id}/pin /reports/{id} /word-lists": MODERATE,
            "/targets/{type}/{id} /authors/{id}": SYNC,
            "/settings": MANAGE,
        },
        "DELETE": {"/comments/{id}/pin /bans/{id}": MODERATE, "/deliveries/{id}": MANAGE},
    },
    "/admin": {
        "GET": {
            "/sign-in /static/{name}": ANYONE,
            "/set-up": set(),  # without its key
            " / /comments/{id} /overview /targets /settings /bans /words /deliveries /audit /account": VIEW,
            "/matches /bans/new": MODERATE,
            "/staff /tokens /privacy": MANAGE,
        },
        "POST": {
            "/sign-out": ANYONE,
            "/sign-in /enter /set-up /account": set(),  # without a password, a token or a key
            "/decide /matches /undo /comments/{id}/reply /comments/{id}/reports /comments/{id}/pin": MODERATE,
            "/bans /bans/new /bans/lift /words": MODERATE,
            "/settings /targets/close /deliveries/retry /deliveries/discard": MANAGE,
            "/staff /staff/role /staff/password /staff/remove /tokens /tokens/revoke": MANAGE,
            "/privacy/export /privacy/forget /privacy/purge": MANAGE,
        },
    },
}
EXPECTED = {
    (method, prefix + path): roles
    for prefix, methods in ALLOWED.items()
    for method, groups in methods.items()
    for paths, roles in groups.items()
    for path in paths.split(" ")
}


@pytest.fixture
def database_kind():
    return "sqlite"


def test_the_table_names_every_staff_route(site):
    served = {
        (method, route.path.replace(":path", ""))
        for route in iter_route_contexts(build_app(site).router.routes)
        if "/admin" in route.path
        for method in route.methods
    }
    assert served == set(EXPECTED)


@pytest.mark.parametrize("role", sorted(ANYONE, key=str))
def test_a_role_gets_exactly_its_routes(api, role):
    if role in ("host", "metrics"):
        headers = bearer(create_token(api.site, OPERATOR, Role(role))[1])
    else:
        headers = as_user() if role == "user" else as_staff(role) if role else {}
    outcomes = {}
    for method, path in EXPECTED:
        response = api.request(method, re.sub(r"{\w+}", NIL, path), headers={**headers, "Origin": api.url})
        assert response.status_code < 500, (method, path)
        sent_away = response.status_code == 303 and method == "GET"
        outcomes[method, path] = not sent_away and response.status_code not in (401, 403)
        if path.startswith("/api") and not outcomes[method, path]:
            assert response.status_code == (403 if role else 401), (method, path)
    assert outcomes == {route: role in roles for route, roles in EXPECTED.items()}


@pytest.mark.parametrize("origin", [None, "null", "https://elsewhere.example", SITE])
def test_no_other_site_can_post_to_the_console(api, origin):
    headers = as_staff() | ({"Origin": origin} if origin else {})
    for method, path in EXPECTED:
        if method == "POST" and path.startswith("/admin") and (path, origin) != ("/admin/enter", SITE):
            assert api.post(re.sub(r"{\w+}", NIL, path), headers=headers).status_code == 403, path


@pytest.mark.parametrize("role", sorted(VIEW))
def test_a_role_is_offered_only_what_it_may_use(console, api, role):
    comment_id = api.comment()
    api.decide(comment_id, "approved")
    with Console(api, role) as client:
        start = client.open(queue="all")
        places = [link.removeprefix("/admin") for link in start.html.xpath("//header/nav/a/@href")]
        for shown in start, client.open(f"/comments/{comment_id}"), *map(client.open, places):
            assert shown.status == 200
            usable = shown.html.xpath("//form[@method='post'][.//button]/@action")
            offered = [("POST", action) for action in usable]
            offered += [("GET", href.partition("?")[0]) for href in shown.html.xpath("//a/@href")]
            for method, path in offered:
                route = method, path.replace(comment_id, "{id}")
                assert role in EXPECTED.get(route, ANYONE), route


def test_a_manager_deletes_one_comment_but_not_many(console, api):
    ids = [api.comment() for _ in range(3)]
    with Console(api, "manager") as manager:
        assert not manager.open().html.xpath("//form[@id='selection']//button[@value='delete']")
        assert manager.decide("delete", *ids, confirmed=1).status == 403
        assert manager.submit("/matches", decision="delete", before_seq=100, confirmed=1).status == 403
        assert manager.decide("delete", ids[0], confirmed=1).size("deleted") == 1
