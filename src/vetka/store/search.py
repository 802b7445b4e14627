"""Full-text search, on FTS5 or on PostgreSQL's own index."""

from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, any_, cast, column, delete, exists, func, insert, literal, select
from sqlalchemy.dialects.postgresql import TSQUERY

from vetka.domain.comments import Change, Comment
from vetka.domain.search import search_terms, split_roughly
from vetka.store.sql import BULK_ROWS, Kind, Statement, Tx, one_of, param, params
from vetka.store.tables.comments import comments
from vetka.store.tables.search import SEARCH_TABLE, search

_INDEXED_LENGTH = 100_000  # PostgreSQL takes at most 1 MiB of terms for one row

# Terms hold only letters, digits and marks, so with spaces between them they are a `tsvector` as they stand.
_ADD = Statement(insert(search).values(params("rowid", "terms")))
_REMOVE = Statement(delete(search).where(one_of(search.c.rowid, "seqs")))
_HOLDS: ColumnElement[bool] = search.c.terms.bool_op("@@")(cast(param("query"), TSQUERY))
_LISTED = one_of(search.c.rowid, "seqs")
_AMONG = Statement(select(search.c.rowid).where(_LISTED, _HOLDS.is_(True)))  # IS TRUE keeps it off the index
_TERMS = Statement(select(search.c.rowid, literal(" ").concat(search.c.terms).concat(" ")).where(_LISTED))


class _TermsOfWord(dict[str, str]):
    """Most of a text is words that were seen before, and a look-up is far quicker than stemming."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity

    def __missing__(self, word: str) -> str:
        terms = " ".join(search_terms(word))
        if len(word) <= 30:
            if len(self) >= self._capacity:
                self.clear()
            self[word] = word if terms == word else terms  # one object, not two
        return terms

    def entries(self, rows: Iterable[Comment]) -> list[tuple[int, str]]:
        terms_of = self.__getitem__
        return [(row.seq, " ".join(map(terms_of, split_roughly(row.body[:_INDEXED_LENGTH])))) for row in rows]


# A server has little memory to spare for this, and an import has plenty.
_IN_SERVER, _IN_BULK = _TermsOfWord(8000), _TermsOfWord(100_000)


def add(tx: Tx, rows: Iterable[Comment]) -> None:
    rows = [row for row in rows if row.body]
    if len(rows) >= BULK_ROWS:
        tx.insert_many(search, ("rowid", "terms"), _IN_BULK.entries(rows))
        return
    # FTS5 writes a new segment at each savepoint, so adding a group's rows together is far cheaper.
    for seq, terms in _IN_SERVER.entries(rows):
        tx.defer(_ADD, rowid=seq, terms=terms)


def remove(tx: Tx, seqs: Sequence[int]) -> None:
    tx.run_deferred()  # or an entry that is still waiting would go in afterwards
    tx.run(_REMOVE, seqs=seqs)


def follow(tx: Tx, changes: Sequence[Change]) -> None:
    """Keep the index in step with changed texts."""
    if stale := [old.seq for old, new in changes if old is not None and old.body != new.body]:
        remove(tx, stale)
    add(tx, [new for old, new in changes if old is None or old.body != new.body])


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


def holding(kind: Kind) -> ColumnElement[bool]:
    """As `matching`, for a query that starts from another index. It suits a common word."""
    if kind == "sqlite":
        return matching(kind).is_(True)
    return exists().where(search.c.rowid == comments.c.seq, _HOLDS.is_(True))


def among(tx: Tx, seqs: Sequence[int], text: str) -> set[int]:
    """Which of these comments hold every word of `text`. Its cost follows `seqs`, however common they are."""
    if tx.kind == "postgresql":
        return set(tx.column(_AMONG, seqs=seqs, query=query_of(tx.kind, text)))
    needles = {f" {term} " for term in search_terms(text)}
    return {seq for seq, terms in tx.rows(_TERMS, seqs=seqs) if all(map(terms.__contains__, needles))}
