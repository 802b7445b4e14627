"""Run-time settings, and the audit log."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import Body, Query
from pydantic import BaseModel, Field
from starlette.responses import Response

from vetka.actions.settings import change_settings
from vetka.domain.fields import Line
from vetka.domain.settings import Settings
from vetka.domain.targets import check_type
from vetka.reading import admin
from vetka.web.admin_api import admin_router
from vetka.web.call import CurrentCall
from vetka.web.identity import Manager, Viewer
from vetka.web.json_api import Cursor, Limit, Many, One, dated, many, one

router = admin_router()

ForType = Annotated[Line, Query(description="One type's settings, in place of the whole site's.")]
Values = Annotated[
    dict[str, Any],
    Body(description="The keys to change. `null` unsets one.", examples=[{"premoderation_enabled": True}]),
]


class AuditEntry(BaseModel):
    id: str
    created_at: datetime
    actor: str = Field(
        description="`token:ID`, `staff:ID`, `host:USER_ID`, or `operator` for the CLI and jobs."
    )
    action: str = Field(examples=["comment.approved"])
    subject: str = Field(description="A comment's id, a setting's key, and so on.")
    detail: dict[str, Any]


@router.get("/settings", summary="Read the settings in force", response_model=One[Settings])
async def get_settings(call: CurrentCall, actor: Viewer, commentable_type: ForType = "") -> Response:
    if commentable_type:
        check_type(commentable_type)
    book = await call.read(admin.read_settings, call.site, actor)
    return one(
        book.of(commentable_type).model_dump(), overridden=sorted(book.stored.get(commentable_type, {}))
    )


@router.put("/settings", summary="Change settings", response_model=One[Settings])
async def put_settings(
    call: CurrentCall, actor: Manager, values: Values, commentable_type: ForType = ""
) -> Response:
    return one((await call.write(change_settings, call.site, actor, values, commentable_type)).model_dump())


@router.get("/audit", summary="Read the audit log, newest first", response_model=Many[AuditEntry])
async def list_audit(call: CurrentCall, actor: Viewer, cursor: Cursor = None, limit: Limit = 30) -> Response:
    return many(await call.read(admin.list_audit, call.site, actor, cursor, limit), dated)
