"""Readers' reports."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from sqlalchemy import func, select, update

from vetka.domain.actors import HOST
from vetka.domain.cursors import Position
from vetka.store.keyset import by_time
from vetka.store.sql import Statement, Tx, insertion, one_of, param, word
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
_SELECT = select(_r.id, _r.comment_id, _r.created_at, _r.status, _r.reason, authors.c.subject).outerjoin_from(
    reports, authors, (authors.c.id == _r.reporter_author_id) & (authors.c.issuer == word(HOST))
)

_ADD = insertion(reports)
_GET = Statement(_SELECT.where(_r.id == param("id")))
_BY_REPORTER = Statement(
    _SELECT.where(_r.comment_id == param("comment_id"), _r.reporter == param("reporter"))
)
_is_open = _r.status == word("open")
_REPORTED = Statement(select(func.count(_r.comment_id.distinct())).where(_is_open))
_OPEN_REPORTS = Statement(
    _SELECT.where(one_of(_r.comment_id, "ids"), _r.status.concat(word("")) == word("open")).order_by(
        _r.created_at
    )
)
_OPEN_REASON = Statement(
    select(_r.reason).where(_r.comment_id == param("comment_id"), _r.created_at == param("at"), _is_open)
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
    query = _SELECT.where(_r.status == status) if status else _SELECT
    return [Report(*row) for row in tx.rows(by_time(query, reports, after, limit))]


def reported_count(tx: Tx) -> int:
    return int(tx.value(_REPORTED))


def open_by_comment(tx: Tx, comment_ids: Collection[str]) -> dict[str, list[Report]]:
    by_comment: dict[str, list[Report]] = {}
    for report in map(Report._make, tx.rows(_OPEN_REPORTS, ids=comment_ids)):
        by_comment.setdefault(report.comment_id, []).append(report)
    return by_comment


def open_reason(tx: Tx, comment_id: str, at: int) -> str | None:
    """The reason of the report that was made at the time `at`, unless it has been dealt with or erased."""
    reason: str | None = tx.value(_OPEN_REASON, comment_id=comment_id, at=at)
    return reason
