"""Statements and transactions.

SQLAlchemy writes the SQL, once for each statement and database, and the driver runs it directly.
That is several times quicker than `Connection.execute`, and it holds because our columns are all
types that the drivers take as they are.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import orjson
from sqlalchemy import (
    BindParameter,
    Boolean,
    ClauseElement,
    ColumnElement,
    Table,
    TableClause,
    TypeDecorator,
    bindparam,
    insert,
    literal_column,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine import Dialect
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import NullType

Kind = Literal["sqlite", "postgresql"]
Row = Sequence[Any]

BULK_ROWS = 20
"""From about this many rows on, `Tx.insert_many` is quicker than `Tx.run_many`."""

_DIALECTS: dict[Kind, Dialect] = {
    "sqlite": sqlite.dialect(paramstyle="named"),
    "postgresql": postgresql.psycopg.dialect(paramstyle="pyformat"),  # type: ignore[no-untyped-call]
}


def param(name: str) -> BindParameter[Any]:
    """A value that is given when the statement runs."""
    return bindparam(name)


def params(*names: str) -> dict[str, BindParameter[Any]]:
    """For `.values()`: each column takes the parameter of its own name."""
    return {name: param(name) for name in names}


def word(text: str) -> ColumnElement[str]:
    """A constant of ours written into the SQL, as a partial index needs in order to match."""
    return literal_column(f"'{text}'")


def upsert(kind: Kind, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that takes `.on_conflict_do_update()` and `.on_conflict_do_nothing()`."""
    return sqlite.insert(table) if kind == "sqlite" else postgresql.insert(table)


class _List(TypeDecorator[Any]):
    impl = NullType
    cache_ok = True


class _OneOf(FunctionElement[bool]):
    inherit_cache = True


def one_of(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    """`column IN (...)` for the list parameter `name`, in one statement whatever the list's length."""
    return _OneOf(column, bindparam(name, type_=_List()))


@compiles(_OneOf)
def _compile_one_of(element: _OneOf, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(part, **options) for part in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({values}))"
    return f"{column} = ANY({values})"


class _Compiled(NamedTuple):
    sql: str
    constants: dict[str, Any]
    lists: tuple[str, ...]
    booleans: tuple[int, ...]
    """Which result columns SQLite gives as 0 and 1."""


def _compile(clause: ClauseElement, kind: Kind) -> _Compiled:
    compiled = clause.compile(dialect=_DIALECTS[kind])
    assert isinstance(compiled, SQLCompiler)
    if compiled.post_compile_params:
        raise TypeError("use one_of() for a list")
    binds = compiled.bind_names.items()
    columns = getattr(clause, "exported_columns", ()) if kind == "sqlite" else ()
    return _Compiled(
        sql=compiled.string,
        constants={name: bind.effective_value for bind, name in binds if not bind.required},
        lists=tuple(name for bind, name in binds if isinstance(bind.type, _List)),
        booleans=tuple(index for index, column in enumerate(columns) if isinstance(column.type, Boolean)),
    )


class Statement:
    """A statement that is compiled once. Give a function where the two databases need different SQL."""

    def __init__(self, source: ClauseElement | Callable[[Kind], ClauseElement]) -> None:
        self._source = source
        self._compiled: dict[Kind, _Compiled] = {}

    def compiled(self, kind: Kind) -> _Compiled:
        if (compiled := self._compiled.get(kind)) is None:
            clause = self._source if isinstance(self._source, ClauseElement) else self._source(kind)
            compiled = self._compiled[kind] = _compile(clause, kind)
        return compiled


def insertion(table: Table, *names: str) -> Statement:
    """Inserts the named columns, or all of them, from parameters of the same names."""
    return Statement(insert(table).inline().values(params(*(names or table.columns.keys()))))


Query = Statement | ClauseElement
"""A bare clause is compiled on each use, which suits only filters that vary."""

Observer = Callable[[str, Mapping[str, Any]], None]


class Tx:
    """A connection inside a transaction."""

    def __init__(self, connection: Any, kind: Kind, observer: Observer | None = None) -> None:
        self.connection = connection
        self.kind = kind
        self._observer = observer
        self.deferred: tuple[tuple[Statement, dict[str, Any]], ...] = ()

    def rows(self, query: Query, /, **values: Any) -> list[Any]:
        compiled, cursor = self._execute(self.connection, query, values)
        return _with_booleans(cursor.fetchall(), compiled.booleans)

    def row(self, query: Query, /, **values: Any) -> Any:
        """The first row, or None."""
        rows = self.rows(query, **values)
        return rows[0] if rows else None

    def value(self, query: Query, /, **values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, **values)
        return rows[0][0] if rows else None

    def column(self, query: Query, /, **values: Any) -> list[Any]:
        return [row[0] for row in self.rows(query, **values)]

    def run(self, query: Query, /, **values: Any) -> int:
        """Returns the number of rows changed."""
        return int(self._execute(self.connection, query, values)[1].rowcount)

    def run_many(self, query: Query, rows: Iterable[dict[str, Any]]) -> None:
        batch = list(rows)
        if len(batch) == 1:
            self.run(query, **batch[0])
        elif batch:
            compiled = self._compiled(query)
            if self._observer:
                self._observer(compiled.sql, self._bind(compiled, batch[0]))
            self.connection.cursor().executemany(compiled.sql, (self._bind(compiled, row) for row in batch))

    def defer(self, statement: Statement, /, **values: Any) -> None:
        """Run it just before the commit, together with those of the other writes in the group."""
        self.deferred += ((statement, values),)

    def run_deferred(self) -> None:
        deferred, self.deferred = self.deferred, ()
        for statement, group in groupby(deferred, key=itemgetter(0)):
            self.run_many(statement, map(itemgetter(1), group))

    def insert_many(self, table: TableClause, names: Sequence[str], rows: Collection[Row]) -> None:
        """Rows as plain tuples, by the database's quickest way in. It suits a long run of new rows."""
        if not rows:
            return
        into = f"{table.name} ({', '.join(map(_DIALECTS[self.kind].identifier_preparer.quote, names))})"
        if self.kind == "sqlite":
            values, varying = _without_constants(rows)
            self.connection.executemany(f"INSERT INTO {into} VALUES ({values})", varying)
            return
        with self.connection.cursor().copy(f"COPY {into} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def stream(self, query: Query, /, **values: Any) -> Iterator[Any]:
        """The rows of a large result, a thousand at a time in memory."""
        if self.kind == "sqlite":
            cursor = self.connection.cursor()
        else:
            cursor = self.connection.cursor(name=f"stream_{id(values)}")
        try:
            compiled, _ = self._execute(cursor, query, values)
            while rows := cursor.fetchmany(1000):
                yield from _with_booleans(rows, compiled.booleans)
        finally:
            cursor.close()

    def _compiled(self, query: Query) -> _Compiled:
        return query.compiled(self.kind) if isinstance(query, Statement) else _compile(query, self.kind)

    def _bind(self, compiled: _Compiled, values: dict[str, Any]) -> dict[str, Any]:
        if not (compiled.constants or compiled.lists):
            return values
        bound = compiled.constants | values
        for name in compiled.lists:
            items = list(values[name])
            bound[name] = orjson.dumps(items).decode() if self.kind == "sqlite" else items
        return bound

    def _execute(self, executor: Any, query: Query, values: dict[str, Any]) -> tuple[_Compiled, Any]:
        compiled = self._compiled(query)
        bound = self._bind(compiled, values)
        if self._observer:
            self._observer(compiled.sql, bound)
        return compiled, executor.execute(compiled.sql, bound)


def _without_constants(rows: Collection[Row]) -> tuple[str, Iterator[Row]]:
    """The SQL of a row's values, and what is left to bind. Most columns are null or one flag throughout.

    Any other constant, such as a thread's number, would make each batch a new statement to prepare.
    """
    first, *others = zip(*rows, strict=True)
    values, varying = ["?"], [first]
    for column in others:
        value = column[0]
        if value in (None, 0, 1) and column[-1] == value and column.count(value) == len(column):
            values.append("NULL" if value is None else str(int(value)))
        else:
            values.append("?")
            varying.append(column)
    return ", ".join(values), zip(*varying, strict=True)


def _with_booleans(rows: list[Any], indexes: tuple[int, ...]) -> list[Any]:
    if not indexes:
        return rows
    converted = list(map(list, rows))
    for row in converted:
        for index in indexes:
            if row[index] is not None:
                row[index] = row[index] == 1
    return converted
