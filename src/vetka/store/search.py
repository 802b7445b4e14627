"""Full-text search, on FTS5 or on PostgreSQL's own index."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Insert, Text, cast, column, delete, func, insert, literal, select
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY

from vetka.domain.comments import Change, Comment
from vetka.domain.search import search_terms
from vetka.store.sql import Kind, Statement, Tx, one_of, param
from vetka.store.tables.comments import comments
from vetka.store.tables.search import SEARCH_TABLE, search


def _adding(kind: Kind) -> Insert:
    terms: Any = param("terms")
    if kind == "postgresql":
        terms = func.array_to_tsvector(cast(func.string_to_array(terms, " "), ARRAY(Text)))
    return insert(search).values(rowid=param("seq"), terms=terms)


_ADD = Statement(_adding)
_REMOVE = Statement(delete(search).where(one_of(search.c.rowid, "seqs")))


def add(tx: Tx, rows: Iterable[Comment]) -> None:
    tx.run_many(
        _ADD, ({"seq": row.seq, "terms": " ".join(set(search_terms(row.body)))} for row in rows if row.body)
    )


def follow(tx: Tx, changes: Sequence[Change]) -> None:
    """Keep the index in step with changed texts."""
    rewritten = [(old, new) for old, new in changes if old is None or old.body != new.body]
    if stale := [old.seq for old, _ in rewritten if old]:
        tx.run(_REMOVE, seqs=stale)
    add(tx, (new for _, new in rewritten))


def matching(kind: Kind, text: str) -> ColumnElement[bool]:
    """True for the comments that hold every word of `text`, in any of its forms."""
    terms = search_terms(text)
    if not terms:
        return literal(False)
    condition: ColumnElement[Any]
    if kind == "sqlite":
        condition = column(SEARCH_TABLE).op("MATCH")(" ".join(f'"{term}"' for term in terms))
    else:
        condition = search.c.terms.op("@@")(cast(" & ".join(f"'{term}'" for term in terms), TSQUERY))
    return comments.c.seq.in_(select(search.c.rowid).where(condition))
