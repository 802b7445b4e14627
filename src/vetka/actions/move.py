"""Moving a thread to a new name, or merging it into the thread that has that name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from graphlib import CycleError, TopologicalSorter
from typing import Literal

from vetka.actions import tree
from vetka.actions.batches import batches, perform_in_turn
from vetka.actions.pins import MAX_PINNED
from vetka.actions.unit import Unit
from vetka.domain.actors import Actor, Permission
from vetka.domain.comments import Change
from vetka.domain.errors import Refusal, SetupError
from vetka.domain.events import thread_changed
from vetka.domain.targets import UNPLACED, URL, Target, TargetKey, target_key
from vetka.domain.urls import normal_url
from vetka.site import Site
from vetka.store import comments, moves, targets
from vetka.store.tree import pinned

Outcome = Literal["moved", "merged", "unchanged", "refused"]
Pair = tuple[TargetKey, TargetKey]

_MOVES_IN_WRITE = 50


@dataclass(frozen=True)
class Move:
    source: str
    destination: str
    outcome: Outcome
    comments: int = 0
    reason: str | None = None


class _Threads:
    """The threads of one write, as its earlier moves have left them."""

    def __init__(self, unit: Unit, pairs: Sequence[Pair]) -> None:
        self._tx, self._pairs = unit.tx, pairs
        self.renamed: set[int] = set()
        """Those that this write has given an old name."""
        self.gained: Counter[int] = Counter()
        """What merges have added to each total. It is stored only at the write's end."""

    def find(self, key: TargetKey) -> Target | None:
        target = targets.find(self._tx, key)
        return target and target._replace(total=target.total + self.gained[target.id])

    def has_aliases(self, target_id: int) -> bool:
        return target_id in self.renamed or target_id in self._aliased

    @cached_property
    def _aliased(self) -> set[int]:
        named = targets.find_many(self._tx, [key for pair in self._pairs for key in pair])
        return moves.aliased(self._tx, [target.id for target in named.values()])


def move_targets(
    site: Site, actor: Actor, pairs: Sequence[Pair], *, force: bool = False, dry_run: bool = False
) -> list[Move]:
    """Each move is all or nothing, and a repeat changes nothing. `force` lets a merge publish comments."""
    actor.require(Permission.MANAGE)

    def run(batch: list[Pair], unit: Unit) -> list[Move]:
        threads = _Threads(unit, batch)
        return [_move(unit, actor, pair, threads, force=force) for pair in batch]

    pairs = _to_their_ends(pairs)
    if dry_run:
        return _rehearse(site, pairs, force)
    parts = batches(pairs, _MOVES_IN_WRITE)
    return [move for batch in parts for move in perform_in_turn(site, partial(run, batch))]


def rehost(
    site: Site, actor: Actor, old: str, new: str, *, force: bool = False, dry_run: bool = False
) -> tuple[list[Move], int]:
    """Move every page under the address `old` to `new`. Also returns how many other targets' links follow."""
    actor.require(Permission.MANAGE)
    old_base, new_base = normal_url(_base(old)).rstrip("/"), _base(new).rstrip("/")
    normal_new = normal_url(new_base).rstrip("/")
    goes_deeper = normal_new.startswith(f"{old_base}/")

    def relocated(url: str | None) -> str | None:
        rest = _below(url, old_base)
        if rest is None or (goes_deeper and _below(url, normal_new) is not None):
            return None
        return new_base + rest

    with site.db.read() as tx:
        pairs, links = [], {}
        for target in moves.every(tx):
            if target.commentable_type == URL and (page := relocated(target.commentable_id)):
                pairs.append((target.key, target_key(URL, page)))
            if link := relocated(target.url):
                slash = target.url is not None and target.url.endswith("/") and not link.endswith("/")
                links[target.id] = (link + "/" if slash else link, target.commentable_type != URL)

    def relink(ids: list[int], unit: Unit) -> None:
        for target in targets.by_ids(unit.tx, ids).values():
            targets.describe(unit.tx, target._replace(url=links[target.id][0]))
            unit.touch(target.id)

    if not dry_run:
        for ids in batches(links):
            perform_in_turn(site, partial(relink, ids))
    moved = move_targets(site, actor, pairs, force=force, dry_run=dry_run)
    return moved, sum(is_other for _, is_other in links.values())


def _base(address: str) -> str:
    url = address.strip() if "://" in address else f"https://{address.strip()}"
    try:
        if "?" not in target_key(URL, url).id and not set(url) & set('?#<>" '):
            return url
    except Refusal:
        pass
    raise SetupError(f"{address!r} is not a site's address, such as https://example.org or example.org/blog.")


def _below(url: str | None, base: str) -> str | None:
    """What follows `base` in the URL's normal form, if the page lies under it."""
    try:
        page = normal_url(url or "")
    except ValueError:
        return None
    rest = page.removeprefix(base)
    return rest if rest != page and rest[:1] in ("", "/", "?") else None


def _to_their_ends(pairs: Sequence[Pair]) -> list[Pair]:
    """Old names stay as aliases, so A to B and B to C can only mean that both go to C."""
    onward = {source: destination for source, destination in pairs if source != destination}
    if twice := next((source for source, to in pairs if onward.get(source, to) != to), None):
        raise SetupError(f"{twice} is moved to two places.")
    ends: dict[TargetKey, TargetKey] = {}
    try:
        for key in TopologicalSorter({source: [to] for source, to in onward.items()}).static_order():
            ends[key] = ends[onward[key]] if key in onward else key
    except CycleError as error:
        raise SetupError(f"The moves go round in a circle through {error.args[1][0]}.") from None
    return [(source, ends.get(source, source)) for source in dict(pairs)]


def _plan(old: Target | None, new: Target | None, pair: Pair, force: bool) -> tuple[Outcome, str | None]:
    source, destination = pair
    if old is None:
        return "refused", "There is no such target."
    if new and new.id == old.id:
        return ("moved" if old.key == source != destination else "unchanged"), None
    if old.key != source:
        return "refused", f"It has already moved to {old.key}."
    may_show = old.is_published or source.type == UNPLACED or force
    if new and new.is_published and old.total and not may_show:
        return "refused", f"It is {old.status}, and a merge would publish its comments. Add --force to merge."
    return ("merged" if new else "moved"), None


def _rehearse(site: Site, pairs: Sequence[Pair], force: bool) -> list[Move]:
    def planned() -> Iterator[Move]:
        arrived: dict[TargetKey, Target] = {}
        for source, destination in pairs:
            old, new = targets.find(tx, source), targets.find(tx, destination) or arrived.get(destination)
            outcome, reason = _plan(old, new, (source, destination), force)
            if old and outcome == "moved":
                arrived[destination] = old
            count = moves.size(tx, old.id) if old and outcome in ("moved", "merged") else 0
            yield Move(str(source), str(destination), outcome, count, reason)

    with site.db.read() as tx:
        return list(planned())


def _move(unit: Unit, actor: Actor, pair: Pair, threads: _Threads, *, force: bool) -> Move:
    source, destination = pair
    old, new = threads.find(source), threads.find(destination)
    outcome, reason = _plan(old, new, pair, force)
    if old is None or outcome in ("refused", "unchanged"):
        return Move(str(source), str(destination), outcome, reason=reason)
    count = moves.size(unit.tx, old.id)
    if new and outcome == "merged":
        _merge(unit, old, new, threads, keep_old_row=moves.has_fewer(unit.tx, new.id, count))
    else:
        _rename(unit, old, destination, is_alias=new is not None)
        threads.renamed.add(old.id)
    unit.audit(actor, f"target.{outcome}", str(source), to=str(destination))
    return Move(str(source), str(destination), outcome, count)


def _rename(unit: Unit, target: Target, key: TargetKey, *, is_alias: bool) -> None:
    """No comment is touched: the row takes the new name, and an alias the old."""
    if is_alias:
        moves.swap_names(unit.tx, target.key, key)
    else:
        moves.rename(unit.tx, target.id, key)
        moves.add_alias(unit.tx, target.key, target.id, unit.now)
    link = target.link
    if key.type == URL and _below(link, key.id) != "":
        link = None
    status = "published" if target.key.type == UNPLACED != key.type else target.status
    if (link, status) != (target.url, target.status):
        targets.describe(unit.tx, target._replace(url=link, status=status))
    unit.touch(target.id)
    unit.emit(thread_changed(target.key))


def _merge(unit: Unit, old: Target, new: Target, threads: _Threads, *, keep_old_row: bool) -> None:
    """The smaller thread's comments change rows. Either way the result has the name and state of `new`."""
    kept, absorbed = (old, new) if keep_old_row else (new, old)
    moves.absorb(unit.tx, absorbed.id, kept.id, may_have_aliases=threads.has_aliases(absorbed.id))
    threads.renamed.add(kept.id)
    if keep_old_row:
        moves.swap_names(unit.tx, old.key, new.key)
    targets.describe(unit.tx, new._replace(id=kept.id, title=new.title or old.title))
    unit.touch(kept.id, absorbed.total)
    unit.touch(absorbed.id, -threads.gained.pop(absorbed.id, 0))
    threads.gained[kept.id] += absorbed.total
    surplus = comments.by_ids(unit.tx, [node.id for node in pinned(unit.tx, kept.id)[MAX_PINNED:]])
    tree.apply(unit, (Change(comment, comment._replace(pinned_at=None)) for comment in surplus))
