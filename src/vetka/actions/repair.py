"""Deriving again what can be derived. Each repair reads afresh in its own write, so the server may run."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from vetka.actions import tree
from vetka.actions.batches import batches, perform_in_turn
from vetka.actions.unit import Unit, perform
from vetka.domain.comments import Change, Comment
from vetka.domain.paths import MAX_DEPTH
from vetka.domain.tree import place, settle
from vetka.site import Site
from vetka.store import checks, comments, moves, search, tallies, targets, votes


def rebuild_threads(site: Site, target_ids: Iterable[int]) -> None:
    """Places, counts and totals all follow from each comment's parent and status."""
    for target_id in target_ids:
        perform_in_turn(site, partial(_rebuild, target_id))


def settle_aliases(site: Site, alias_ids: Iterable[int]) -> None:
    def mend(alias_id: int, unit: Unit) -> None:
        if (end := checks.settle_alias(unit.tx, alias_id)) != alias_id:
            moves.absorb(unit.tx, alias_id, end)
        _rebuild(end, unit)

    for alias_id in alias_ids:
        perform_in_turn(site, partial(mend, alias_id))


def wipe_deleted(site: Site, ids: Iterable[str]) -> None:
    def wipe(unit: Unit, rows: list[Comment]) -> None:
        tree.apply(unit, (Change(row, row.without_text().without_guest()) for row in rows))

    _for_comments(site, ids, wipe)


def index_comments(site: Site, ids: Iterable[str]) -> None:
    _for_comments(site, ids, lambda unit, rows: search.add(unit.tx, rows))


def drop_stale_terms(site: Site, seqs: list[int]) -> None:
    perform(site, lambda unit: search.remove(unit.tx, seqs))


def recount_votes(site: Site) -> None:
    """The error is taken from one snapshot and added, which keeps the votes that come meanwhile."""
    with site.db.read() as tx:
        ranks = votes.miscounted(tx)
        errors = {row.id: ranks[row.id] - row.rank for row in comments.by_ids(tx, ranks)}

    def correct(unit: Unit, rows: list[Comment]) -> None:
        tree.apply(unit, (Change(row, row._replace(rank=row.rank + errors[row.id])) for row in rows))

    _for_comments(site, errors, correct)


def recount_queues(site: Site) -> None:
    perform(site, lambda unit: tallies.recount(unit.tx))


def create_indexes(site: Site) -> None:
    perform(site, lambda unit: checks.create_missing_indexes(unit.tx))


def _for_comments(site: Site, ids: Iterable[str], work: Callable[[Unit, list[Comment]], None]) -> None:
    def run(batch: list[str], unit: Unit) -> None:
        work(unit, comments.by_ids(unit.tx, batch))

    for batch in batches(ids):
        perform_in_turn(site, partial(run, batch))


def _rebuild(target_id: int, unit: Unit) -> None:
    target = targets.by_ids(unit.tx, [target_id]).get(target_id)
    if target is None:
        return  # the thread's name is lost, and nothing here can derive it
    stored = {row.id: row for row in checks.thread(unit.tx, target_id)}
    unsettled = (Change(None, row._replace(in_tree=False, reply_count=0)) for row in _placed_anew(stored))
    comments.save(unit.tx, [Change(stored[new.id], new) for _, new in settle(unsettled, lambda ids: ())])
    unit.touch(target_id, sum(row.is_approved for row in stored.values()) - target.total)


def _placed_anew(stored: dict[str, Comment]) -> Iterable[Comment]:
    """Each comment under its parent. An orphan becomes a root, and so does one comment of each loop."""
    replies = defaultdict(list)
    for row in stored.values():
        replies[row.parent_id].append(row)
    placed: dict[str, Comment] = {}
    for top in stored.values():
        climbed = set()
        while top.id not in placed and top.parent_id in stored and top.id not in climbed:
            climbed.add(top.id)
            top = stored[top.parent_id or ""]
        waiting: list[tuple[Comment, Comment | None]] = [(top, None)]
        while waiting:
            row, parent = waiting.pop()
            if row.id not in placed:
                placed[row.id] = place(row, parent, MAX_DEPTH)
                waiting += ((reply, placed[row.id]) for reply in replies[row.id])
    return placed.values()
