"""Full-text search, on FTS5 or on PostgreSQL's own index."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Insert, Text, any_, cast, column, delete, func, insert, literal, select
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
_HOLDS: ColumnElement[bool] = search.c.terms.bool_op("@@")(cast(param("query"), TSQUERY))
_LISTED = one_of(search.c.rowid, "seqs")
_AMONG = Statement(select(search.c.rowid).where(_LISTED, _HOLDS.is_(True)))  # IS TRUE keeps it off the index
_TERMS = Statement(select(search.c.rowid, literal(" ").concat(search.c.terms).concat(" ")).where(_LISTED))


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


def query_of(kind: Kind, text: str) -> str | None:
    """What finds the comments that hold every word of `text`, in any form. None if it has no words."""
    terms = sorted(set(search_terms(text)))
    if kind == "sqlite":
        return " ".join(f'"{term}"' for term in terms) or None
    return " & ".join(f"'{term}'" for term in terms) or None


def matching(kind: Kind) -> ColumnElement[bool]:
    """True for the comments that the parameter `query` finds. Its cost follows their number."""
    if kind == "sqlite":
        found = select(search.c.rowid).where(column(SEARCH_TABLE).op("MATCH")(param("query")))
        return comments.c.seq.in_(found)
    # As an array, the matches are gathered once, whatever the planner guesses of their number.
    return comments.c.seq == any_(func.array(select(search.c.rowid).where(_HOLDS).scalar_subquery()))


def among(tx: Tx, seqs: Sequence[int], text: str) -> set[int]:
    """Which of these comments hold every word of `text`. Its cost follows `seqs`, however common they are."""
    if tx.kind == "postgresql":
        return set(tx.column(_AMONG, seqs=seqs, query=query_of(tx.kind, text)))
    needles = {f" {term} " for term in search_terms(text)}
    return {seq for seq, terms in tx.rows(_TERMS, seqs=seqs) if all(map(terms.__contains__, needles))}
