"""What notifications read, beyond whole comments, authors and targets."""

from sqlalchemy import select

from vetka.store.sql import Statement, Tx, param, word
from vetka.store.tables.comments import reports

_r = reports.c
_OPEN_REASON = Statement(
    select(_r.reason).where(
        _r.comment_id == param("comment_id"), _r.created_at == param("at"), _r.status == word("open")
    )
)


def open_reason(tx: Tx, comment_id: str, at: int) -> str | None:
    """The reason of the report that was made at the time `at`, unless it has been dealt with or erased."""
    reason: str | None = tx.value(_OPEN_REASON, comment_id=comment_id, at=at)
    return reason
