"""Readers' reports."""

from typing import Literal, NamedTuple

from sqlalchemy import select, update

from vetka.domain.actors import HOST
from vetka.domain.cursors import Position
from vetka.store.keyset import by_time
from vetka.store.sql import Statement, Tx, insertion, param, word
from vetka.store.tables.comments import authors, reports

ReportStatus = Literal["open", "resolved", "dismissed"]


class Report(NamedTuple):
    id: str
    comment_id: str
    created_at: int
    status: ReportStatus
    reason: str
    reporter_user_id: str | None = None


_r = reports.c
SELECT_REPORTS = select(
    _r.id, _r.comment_id, _r.created_at, _r.status, _r.reason, authors.c.subject
).outerjoin_from(reports, authors, (authors.c.id == _r.reporter_author_id) & (authors.c.issuer == word(HOST)))

_ADD = insertion(reports)
_GET = Statement(SELECT_REPORTS.where(_r.id == param("id")))
_BY_REPORTER = Statement(
    SELECT_REPORTS.where(_r.comment_id == param("comment_id"), _r.reporter == param("reporter"))
)
_SET_STATUS = Statement(update(reports).where(_r.id == param("id")).values(status=param("status")))


def add(tx: Tx, report: Report, reporter: str, author_id: int | None) -> None:
    tx.run(_ADD, **report._asdict(), reporter=reporter, reporter_author_id=author_id)


def get(tx: Tx, report_id: str) -> Report | None:
    row = tx.row(_GET, id=report_id)
    return row and Report(*row)


def by_reporter(tx: Tx, comment_id: str, reporter: str) -> Report | None:
    row = tx.row(_BY_REPORTER, comment_id=comment_id, reporter=reporter)
    return row and Report(*row)


def set_status(tx: Tx, report_id: str, status: ReportStatus) -> None:
    tx.run(_SET_STATUS, id=report_id, status=status)


def page(tx: Tx, status: ReportStatus | None, after: Position | None, limit: int) -> list[Report]:
    query = SELECT_REPORTS.where(_r.status == status) if status else SELECT_REPORTS
    return [Report(*row) for row in tx.rows(by_time(query, reports, after, limit))]
