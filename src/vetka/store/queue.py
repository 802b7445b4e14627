"""Comments as moderators list them: filtered, searched and in order of time."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple, get_args

from sqlalchemy import ColumnElement, Select, func, literal_column, select, tuple_, union_all

from vetka.domain.comments import Comment, Status
from vetka.domain.cursors import Position
from vetka.store import comments as rows
from vetka.store import search, tallies
from vetka.store.sql import Kind, Statement, Tx, one_of, param, word
from vetka.store.tables.comments import comments, reports, targets

_c = comments.c

_Route = Literal["status", "target", "type", "person", "reports", "text"]
"""The index that a query starts from. Its other conditions are hidden from the planner."""

_BY_STATUS: tuple[_Route, ...] = ("status", "target", "type")

_SAMPLE = 1000
_COUNT_SAMPLE = 200


@dataclass(frozen=True)
class Filter:
    status: Status | None = None
    is_spam: bool | None = None
    reported: bool | None = None
    text: str | None = None
    commentable_type: str | None = None
    target_id: int | None = None
    author_id: int | None = None
    email_key: str | None = None
    since: int | None = None
    until: int | None = None
    before_seq: int | None = None
    """Leaves out what was stored after a count was taken."""


class _Key(NamedTuple):
    created_at: int
    id: str
    seq: int


_Walk = Callable[[_Key | None, int], list[_Key]]
"""Gives up to so many keys beyond one."""

_TYPES = Statement(
    select(_c.seq, targets.c.commentable_type).join_from(comments, targets).where(one_of(_c.seq, "seqs"))
)


def page(
    tx: Tx, wanted: Filter, after: Position | None, limit: int, *, oldest: bool = False
) -> list[Comment]:
    """The comments beyond `after`, newest first unless `oldest`."""
    listing = _Listing(tx, wanted, oldest)
    start = after and _Key(after.created_at, after.id, 0)
    keys = listing.search(start, limit) if wanted.text else listing.walk(start, limit)
    found = {comment.id: comment for comment in rows.by_ids(tx, [key.id for key in keys])}
    return [found[key.id] for key in keys]


def count(tx: Tx, wanted: Filter) -> int:
    if wanted != Filter(wanted.status, wanted.is_spam if wanted.status == "rejected" else None):
        return _Listing(tx, wanted, oldest=False).count()
    tally = tallies.total(tx)
    if wanted.status == "rejected":
        return {None: tally.rejected + tally.spam, False: tally.rejected, True: tally.spam}[wanted.is_spam]
    return int(getattr(tally, wanted.status)) if wanted.status else sum(tally)


class _Listing:
    def __init__(self, tx: Tx, wanted: Filter, oldest: bool) -> None:
        self.tx, self.wanted, self.oldest = tx, wanted, oldest
        self.values = {name: value for name, value in asdict(wanted).items() if value is not None}
        self.query = search.query_of(tx.kind, self.values.pop("text", ""))
        self.route = self._route()

    def walk(self, after: _Key | None, limit: int) -> list[_Key]:
        """Whatever their text."""
        if self.route != "status" or self.wanted.commentable_type is None:
            return self._keys(self.route, self.values, after, limit)
        of_any_type = {name: value for name, value in self.values.items() if name != "commentable_type"}
        walk, look_up = partial(self._keys, "status", of_any_type), partial(self._keys, "type", self.values)
        return self._sift(walk, self._of_type, look_up, after, limit)

    def search(self, after: _Key | None, limit: int) -> list[_Key]:
        if not self.query:
            return []
        look_up = partial(self._keys, "text", self.values | {"query": self.query})
        is_short = self.route in ("person", "reports")
        return self._sift(self.walk, self._with_text, None if is_short else look_up, after, limit)

    def count(self) -> int:
        route, values = self.route, self.values
        if self.wanted.text:
            if not self.query:
                return 0
            route = "text" if route == "status" and not self._is_common() else route
            values = values | {"query": self.query}
        return int(self.tx.value(_counting(route, frozenset(values)), **values))

    def _sift(
        self,
        walk: _Walk,
        keep: Callable[[list[_Key]], list[_Key]],
        look_up: _Walk | None,
        after: _Key | None,
        limit: int,
    ) -> list[_Key]:
        """What is common soon turns up on a walk through the queue, and what is rare has few rows to sort.

        No planner knows which a word or a type is in this queue, so the walk itself is the sample.
        """
        found: list[_Key] = []
        walked, step = 0, 4 * limit
        while len(found) < limit:
            if look_up and walked >= _SAMPLE and self._is_rare(len(found) / walked, limit - len(found)):
                return found + look_up(after, limit - len(found))
            keys = walk(after, step)
            found += keep(keys)
            if len(keys) < step:
                break
            after, walked, step = keys[-1], walked + step, max(step, _SAMPLE // 2)
        return found[:limit]

    def _with_text(self, keys: list[_Key]) -> list[_Key]:
        holding = search.among(self.tx, [key.seq for key in keys], self.wanted.text or "")
        return [key for key in keys if key.seq in holding]

    def _of_type(self, keys: list[_Key]) -> list[_Key]:
        types = dict(self.tx.rows(_TYPES, seqs=[key.seq for key in keys]))
        return [key for key in keys if types[key.seq] == self.wanted.commentable_type]

    def _is_rare(self, share: float, missing: int) -> bool:
        """Whether the site has fewer matches than the walk has rows still to go. Each costs about as much."""
        return not share or share * rows.next_seq(self.tx) < missing / share

    def _is_common(self) -> bool:
        """Whether the queue is quicker to go through than the matches, by a sample of the whole site."""
        end = rows.next_seq(self.tx)
        sample = range(1, end, 1 + end // _COUNT_SAMPLE)
        matches = len(search.among(self.tx, sample, self.wanted.text or "")) * sample.step
        return matches > count(self.tx, Filter(self.wanted.status, self.wanted.is_spam)) / 2

    def _keys(self, route: _Route, values: dict[str, Any], after: _Key | None, limit: int) -> list[_Key]:
        values = values | ({"after_at": after.created_at, "after_id": after.id} if after else {})
        statement = _listing(route, frozenset(values), self.oldest)
        return list(map(_Key._make, self.tx.rows(statement, limit=limit, **values)))

    def _route(self) -> _Route:
        wanted = self.wanted
        if wanted.author_id is not None or wanted.email_key:
            return "person"
        if wanted.reported:
            return "reports"
        return "status" if wanted.target_id is None else "target"


def _column(name: str, route: _Route, *routes: _Route) -> ColumnElement[Any]:
    """The column itself on these routes, and elsewhere an equal expression that no index serves."""
    column = _c[name]
    if route in routes:
        return column
    return column.concat(word("")) if column.type.python_type is str else column + literal_column("0")


def _where(kind: Kind, route: _Route, given: frozenset[str]) -> list[ColumnElement[bool]]:
    created_at = _column("created_at", route, "status", "target", "person")
    target_id = _column("target_id", route, "target", "type")
    of_type = select(targets.c.id).where(targets.c.commentable_type == param("commentable_type"))
    reported = select(reports.c.comment_id).where(reports.c.status == word("open"))
    conditions = {
        "status": _column("status", route, *_BY_STATUS) == param("status"),
        "is_spam": _c.is_spam == param("is_spam"),
        "reported": _column("id", route, "reports").in_(reported),
        "query": search.matching(kind) if route == "text" else search.holding(kind),
        "commentable_type": target_id.in_(of_type),
        "target_id": target_id == param("target_id"),
        "author_id": _c.author_id == param("author_id"),
        "email_key": _c.guest_email_key == param("email_key"),
        "since": created_at >= param("since"),
        "until": created_at < param("until"),
        "before_seq": _column("seq", route) < param("before_seq"),
    }
    return [condition for name, condition in conditions.items() if name in given]


@lru_cache(maxsize=128)
def _listing(route: _Route, given: frozenset[str], oldest: bool) -> Statement:
    order = _column("created_at", route, "status", "target", "person"), _column("id", route, "status")

    def first(query: Select[Any, Any, Any], *columns: ColumnElement[Any]) -> Select[Any, Any, Any]:
        return query.order_by(*(each if oldest else each.desc() for each in columns)).limit(param("limit"))

    def build(kind: Kind) -> Select[Any, Any, Any]:
        query = select(_c.created_at, _c.id, _c.seq).where(*_where(kind, route, given))
        if "after_at" in given:
            row, held = tuple_(*order), tuple_(param("after_at"), param("after_id"))
            query = query.where(row > held if oldest else row < held)
        if "status" in given or route not in _BY_STATUS:
            return first(query, *order)
        # Each status is in order within its own range of the index, so the ranges are merged.
        ranges = (first(query.where(_c.status == word(status)), *order) for status in get_args(Status))
        merged = union_all(*(select(each.subquery()) for each in ranges)).subquery()
        return first(select(merged), merged.c.created_at, merged.c.id)

    return Statement(build)


@lru_cache(maxsize=64)
def _counting(route: _Route, given: frozenset[str]) -> Statement:
    query = select(func.count()).select_from(comments)
    if route == "status" and "status" not in given:  # naming them all lets their index serve a range of dates
        query = query.where(_c.status.in_([word(status) for status in get_args(Status)]))
    return Statement(lambda kind: query.where(*_where(kind, route, given)))
