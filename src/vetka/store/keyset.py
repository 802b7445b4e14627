"""Keyset paging by `(created_at, id)`, as every staff list uses."""

from typing import Any

from sqlalchemy import BigInteger, FromClause, Select, literal, tuple_

from vetka.domain.cursors import Position


def by_time[S: Select[*tuple[Any, ...]]](
    query: S, table: FromClause, after: Position | None, limit: int
) -> S:
    """The page beyond `after`, newest first."""
    columns = table.c.created_at, table.c.id
    if after:
        row, held = tuple_(*columns), tuple_(literal(after.created_at, BigInteger), literal(after.id))
        query = query.where(row < held)
    return query.order_by(*(column.desc() for column in columns)).limit(limit)
