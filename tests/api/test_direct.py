"""The short way to a busy route's handler gives what FastAPI's own way gives."""

import asyncio
import random
from typing import Annotated

import httpx
import pytest
from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException, Path, Query, Request

from vetka.web.json_api import BusyRoute, Form, JsonRoute, Limit, json_response

VALUES = ["", "0", "1", "50", "51", "+7", " 7", "7.0", "1e1", "text", "html", "я", "null"]
NAMES = ["limit", "format", "body_format", "id", "key", "cursor", "form", "request", "request body"]
BODIES = [
    b"",
    b"{",
    b"[]",
    b"null",
    b"{}",
    b'{"body": 1}',
    b'{"body": "a", "other": 1}',
    *[b'{"body": "a"}'] * 7,
]
TYPES = ["text/plain", "application/json; charset=utf-8", *["application/json"] * 4]


class Note(Form):
    body: str


def serve(route_class):
    """A way to send a request, and a list that grows each time the dependency runs."""
    router, runs = APIRouter(route_class=route_class), []

    async def position(request: Request, cursor: str | None = None):
        runs.append(cursor)
        return [request.method, cursor]

    @router.get("/{id}")
    async def read(
        key: Annotated[str, Path(alias="id")],
        start: Annotated[list, Depends(position)],
        limit: Limit = 30,
        body_format: Annotated[str, Query(alias="format", min_length=2)] = "text",
    ):
        return json_response([key, start, limit, body_format])

    @router.post("/{id}")
    async def write(start: Annotated[list, Depends(position)], form: Note):
        return json_response([start, form.body])

    @router.put("/{id}")
    async def unusual(limit: Annotated[list[str], Query()], content_type: Annotated[str, Header()]):
        return json_response([limit, content_type])

    async def refuse():
        raise HTTPException(403)

    @router.delete("/listed", dependencies=[Depends(refuse)])
    async def guarded_by_its_route():
        return json_response("let in")

    @router.delete("/default")
    async def guarded_by_a_default(who: str = Depends(refuse)):
        return json_response(who)

    app = FastAPI()
    app.include_router(router)
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
    return lambda method, path, **given: asyncio.run(client.request(method, path, **given)), runs


def test_any_request_gets_the_same_answer_either_way():
    rng = random.Random(0)
    (direct, direct_runs), (usual, usual_runs) = serve(BusyRoute), serve(JsonRoute)
    seen = set()
    for _ in range(300):
        method = rng.choice(["GET", "POST", "PUT"])
        given = {
            "params": [(rng.choice(NAMES), rng.choice(VALUES)) for _ in range(rng.randrange(6))],
            "content": rng.choice(BODIES),
            "headers": {"Content-Type": rng.choice(TYPES)},
        }
        one, other = (send(method, "/a", **given) for send in (direct, usual))
        assert (one.status_code, one.json()) == (other.status_code, other.json()), given
        seen.add((method, one.status_code))
    assert len(seen) == 6
    assert direct_runs == usual_runs


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_valid_request_takes_the_short_way(monkeypatch, method):
    monkeypatch.delattr("fastapi.routing.solve_dependencies")
    send, _ = serve(BusyRoute)
    assert send(method, "/a?limit=5", json={"body": "a"}).status_code == 200


@pytest.mark.parametrize("path", ["/listed", "/default"])
def test_a_dependency_runs_however_it_is_declared(path):
    send, _ = serve(BusyRoute)
    assert send("DELETE", path, params={"who": "anyone"}).status_code == 403


@pytest.mark.parametrize("method", ["GET", "HEAD"])
def test_the_body_of_a_read_is_left_unread(method):
    """The gateway does not limit it."""
    taken = []

    async def body():
        taken.append(method)
        yield b"{}"

    send, _ = serve(BusyRoute)
    answer = send(method, "/a", content=body(), headers={"Content-Type": "application/json"})
    assert (answer.status_code, taken) == (200, [])
