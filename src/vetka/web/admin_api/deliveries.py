"""The outbox: its backlog, and the deliveries that were given up."""

from datetime import datetime
from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, Field
from starlette.responses import Response

from vetka.actions import deliveries
from vetka.domain.errors import Code
from vetka.domain.ids import NIL, parse_id
from vetka.reading.deliveries import list_dead_letters, read_backlogs
from vetka.web.admin_api import admin_router
from vetka.web.call import CurrentCall
from vetka.web.identity import Manager, Viewer
from vetka.web.json_api import Cursor, Limit, Many, One, dated, many, one
from vetka.web.problems import errors

router = admin_router("/deliveries")

_Id = Annotated[str, Path(alias="id", json_schema_extra={"format": "uuid"})]


class DeadLetter(BaseModel):
    id: str = Field(description="For a webhook, its `webhook-id`.")
    created_at: datetime
    channel: str
    kind: str
    attempts: int
    error: str
    comment_id: str | None


class Backlog(BaseModel):
    channel: str
    waiting: int
    dead: int
    oldest_waiting_at: datetime | None


class Retried(BaseModel):
    retried: int


@router.get("", summary="List dead letters, newest first", response_model=Many[DeadLetter])
async def list_deliveries(
    call: CurrentCall, actor: Viewer, cursor: Cursor = None, limit: Limit = 30
) -> Response:
    return many(await call.read(list_dead_letters, call.site, actor, cursor, limit), dated)


@router.get("/backlog", summary="What each channel has yet to deliver", response_model=One[list[Backlog]])
async def get_backlog(call: CurrentCall, actor: Viewer) -> Response:
    return one(list(map(dated, await call.read(read_backlogs, call.site, actor))))


@router.post("/retry", summary="Try every dead letter again", response_model=One[Retried])
async def retry_deliveries(call: CurrentCall, actor: Manager) -> Response:
    return one({"retried": await call.write(deliveries.retry, call.site, actor, None)})


@router.post(
    "/{id}/retry",
    summary="Try a dead letter again",
    response_model=One[Retried],
    responses=errors(Code.NOT_FOUND),
)
async def retry_delivery(call: CurrentCall, actor: Manager, raw_id: _Id) -> Response:
    return one({"retried": await call.write(deliveries.retry, call.site, actor, [parse_id(raw_id) or NIL])})


@router.delete("/{id}", summary="Discard a dead letter", status_code=204, responses=errors(Code.NOT_FOUND))
async def discard_delivery(call: CurrentCall, actor: Manager, raw_id: _Id) -> Response:
    await call.write(deliveries.discard, call.site, actor, [parse_id(raw_id) or NIL])
    return Response(status_code=204)
