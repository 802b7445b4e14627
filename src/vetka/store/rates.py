"""Sliding-window rate limits, counted in the database so that they hold across workers."""

from sqlalchemy import delete, func, select

from vetka.store.sql import Statement, Tx, insertion, param
from vetka.store.tables.site import rate_hits

_h = rate_hits.c
_in_bucket = _h.bucket == param("bucket")
_last = select(func.coalesce(func.max(_h.number), 0).label("number")).where(_in_bucket).subquery()
_oldest = select(_h.expires_at).where(_in_bucket, _h.number == _last.c.number + 1 - param("limit"))

_WINDOW = Statement(select(_last.c.number, _oldest.scalar_subquery()))
_ADD = insertion(rate_hits)
_last_hit = select(func.max(_h.number)).where(_in_bucket).correlate(None).scalar_subquery()
_REFUND = Statement(delete(rate_hits).where(_in_bucket, _h.number == _last_hit))
_PRUNE = Statement(delete(rate_hits).where(_h.expires_at < param("now")))


def take(tx: Tx, bucket: str, limit: int, window: int, now: int) -> int:
    """Count a hit and return 0, or, if `limit` hits lie within the window, return the time to wait."""
    last, oldest_expires_at = tx.row(_WINDOW, bucket=bucket, limit=limit)
    if oldest_expires_at is not None and oldest_expires_at > now:
        return int(oldest_expires_at - now)
    tx.run(_ADD, bucket=bucket, number=last + 1, expires_at=now + window)
    return 0


def refund(tx: Tx, bucket: str) -> None:
    """Take back the latest hit."""
    tx.run(_REFUND, bucket=bucket)


def prune(tx: Tx, now: int) -> int:
    return tx.run(_PRUNE, now=now)
