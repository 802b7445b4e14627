"""Readers' reports."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import Path
from pydantic import BaseModel, Field
from starlette.responses import Response

from vetka.actions.reports import set_report_status
from vetka.domain.errors import Code
from vetka.domain.ids import NIL, parse_id
from vetka.reading import admin
from vetka.store.reports import ReportStatus
from vetka.web.admin_api import admin_router
from vetka.web.call import CurrentCall
from vetka.web.identity import Moderator, Viewer
from vetka.web.json_api import Cursor, Form, Limit, Many, One, dated, many, one
from vetka.web.problems import errors

router = admin_router("/reports")


class AdminReport(BaseModel):
    id: str
    comment_id: str
    created_at: datetime
    status: ReportStatus
    reason: str
    reporter_user_id: str | None


class ReportStatusForm(Form):
    status: ReportStatus = Field(examples=["resolved"])


@router.get("", summary="List reports, newest first", response_model=Many[AdminReport])
async def list_reports(
    call: CurrentCall,
    actor: Viewer,
    status: ReportStatus | Literal[""] = "",
    cursor: Cursor = None,
    limit: Limit = 30,
) -> Response:
    return many(await call.read(admin.list_reports, call.site, actor, status or None, cursor, limit), dated)


@router.put(
    "/{id}",
    summary="Resolve, dismiss or reopen a report",
    response_model=One[AdminReport],
    responses=errors(Code.NOT_FOUND),
)
async def put_report(
    call: CurrentCall, actor: Moderator, raw_id: Annotated[str, Path(alias="id")], form: ReportStatusForm
) -> Response:
    return one(
        dated(await call.write(set_report_status, call.site, actor, parse_id(raw_id) or NIL, form.status))
    )
