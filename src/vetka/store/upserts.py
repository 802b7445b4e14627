"""Inserts that replace the row which is already there."""

from sqlalchemy import Table

from vetka.store.sql import Statement, params, upsert


def replacing(table: Table, *names: str) -> Statement:
    """Inserts the named columns, or all of them. Where the primary key is taken, it updates them."""
    names = names or tuple(table.columns.keys())
    key = table.primary_key.columns.keys()
    changed = [name for name in names if name not in key]
    return Statement(
        lambda kind: (
            upsert(kind, table)
            .values(params(*names))
            .on_conflict_do_update(index_elements=key, set_=params(*changed))
        )
    )
