"""The second half of an import: staged rows go into the site, in short transactions.

Every transaction leaves the tree whole and records which rows it took, so an import can stop anywhere.
"""

import shlex
import time
from collections import defaultdict, deque
from collections.abc import Collection, Iterator

from vetka.actions import tree
from vetka.actions.batches import STEP_SECONDS, in_bulk, perform_steps
from vetka.actions.spam_training import gather_examples, train_filter
from vetka.actions.unit import Unit, perform
from vetka.domain.actors import Actor, Permission
from vetka.domain.events import thread_changed
from vetka.domain.targets import TargetKey
from vetka.importing.batch import Batch
from vetka.importing.homes import Home, Homes
from vetka.importing.people import People
from vetka.importing.preparing import OnProgress
from vetka.importing.rehanging import Branches, Move
from vetka.importing.report import Report
from vetka.importing.staging import Stage, Staged
from vetka.site import Site
from vetka.store import imports

MIN_ROWS, MAX_ROWS = 100, 4000
_MAX_CHARACTERS = 1_000_000


def load(
    site: Site,
    actor: Actor,
    stage: Stage,
    report: Report,
    *,
    owners: Collection[str] = (),
    dry_run: bool = False,
    on_progress: OnProgress = lambda done, total: None,
) -> None:
    """Imports a prepared file, and completes its report."""
    actor.require(Permission.MANAGE)
    with in_bulk(site) as bulk:
        loader = _Loader(bulk, stage, report, owners, dry_run)
        while loader.take_turn():
            on_progress(loader.done, stage.size)
    report.problems.sort(key=lambda problem: problem.row)
    report.notes += loader.notes()
    if dry_run:
        return
    if report.created + report.updated:
        counts = {"created": report.created, "updated": report.updated}
        perform(site, lambda unit: unit.audit(actor, "import", stage.source, **counts))
    # Also when nothing was new: an earlier run may have been stopped just here.
    if loader.has_spam:  # now, since retention may take the texts of old spam at any moment
        train_filter(site, actor)
    else:
        gather_examples(site)


class _Loader:
    def __init__(
        self, site: Site, stage: Stage, report: Report, owners: Collection[str], dry_run: bool
    ) -> None:
        self.done = 0
        self.has_spam = False
        self._site, self._stage, self._report, self._dry_run = site, stage, report, dry_run
        self._people = People(site, owners, dry_run=dry_run)
        with site.db.read() as tx:
            self._homes = Homes(tx, stage, dry_run=dry_run)
        self._rows = stage.comments()
        self._following = next(self._rows, None)
        self._batch_size = MAX_ROWS if dry_run else MIN_ROWS
        self._unfinished: int | None = None  # the id of the target that has more rows to come
        # Both by target id, and kept until that target's last row is in.
        self._moves: defaultdict[int, list[Move]] = defaultdict(list)
        self._unannounced: dict[int, TargetKey] = {}
        self._revisited: dict[int, int] = {}  # origins that may have orphans, with their targets' ids

    def take_turn(self) -> bool:
        """Loads the next rows, and says whether there were any."""
        if self._following is None:
            return False
        if self._dry_run:
            with self._site.db.read() as tx:
                self._plan(Unit(self._site, tx), self._next_rows())
            return True
        perform_steps(self._site, self._step)
        for target_id in self._moves.keys() - {self._unfinished}:
            self._rehang(target_id)
        return True

    def notes(self) -> Iterator[str]:
        for owner in sorted(self._people.unseen_owners):
            yield f"No comment was marked as staff for --owner {owner!r}."
        if diverted := self._homes.diverted:
            wanted, actual = next(iter(diverted.items()))
            yield (
                f"Threads that stay with the target of their first import: {len(diverted)}. "
                f"To move one: vetka targets move {shlex.join([str(actual), str(wanted)])}"
            )

    def _next_rows(self) -> list[Staged]:
        rows: list[Staged] = []
        row, characters = self._following, 0
        while row and len(rows) < self._batch_size and characters < _MAX_CHARACTERS:
            rows.append(row)
            characters += len(row.body)
            row = next(self._rows, None)
        self._following = row
        self.done += len(rows)
        return rows

    def _plan(self, unit: Unit, rows: list[Staged]) -> tuple[Batch, dict[int, Home]]:
        homes = self._homes.find(unit, {row.thread: None for row in rows})
        batch = Batch(unit, self._stage, self._people, homes, self._report)
        batch.plan(rows)
        return batch, homes

    def _step(self, unit: Unit) -> bool:
        started = time.monotonic()
        rows = self._next_rows()
        self._write(unit, rows)
        self.has_spam = self.has_spam or "spam" in {row.status for row in rows}
        fitting = int(len(rows) * STEP_SECONDS / (time.monotonic() - started))
        self._batch_size = max(MIN_ROWS, min(fitting, 2 * self._batch_size, MAX_ROWS))
        return self._following is not None

    def _write(self, unit: Unit, rows: list[Staged]) -> None:
        unit.announces_threads = False
        batch, homes = self._plan(unit, rows)
        tree.apply(unit, batch.changes)
        imports.add_links(unit.tx, batch.new_links)
        imports.save_links(unit.tx, batch.changed_links)

        for target_id, moves in batch.moves.items():
            self._moves[target_id] += moves
        last, destination = rows[-1].thread, self._stage.destination
        goes_on = self._following and destination(self._following.thread).target == destination(last).target
        self._unfinished = homes[last].target.id if goes_on else None
        self._revisited |= {home.origin: home.target.id for home in homes.values() if home.is_known}
        self._find_reunions(unit)
        changed = {change.new.target_id for change in batch.changes} | self._moves.keys()
        self._unannounced |= {
            home.target.id: home.target.key for home in homes.values() if home.target.id in changed
        }
        for target_id in self._unannounced.keys() - self._moves.keys() - {self._unfinished}:
            self._announce(unit, target_id)

    def _find_reunions(self, unit: Unit) -> None:
        """Orphans of earlier imports whose parents have now come, in the threads that are complete."""
        complete = [origin for origin, target_id in self._revisited.items() if target_id != self._unfinished]
        target_ids = {origin: self._revisited.pop(origin) for origin in complete}
        for link, parent_id in imports.reunited(unit.tx, complete):
            self._moves[target_ids[link.origin]].append(Move(link.comment_id, parent_id, orphan=link))

    def _rehang(self, target_id: int) -> None:
        moves = deque(self._moves.pop(target_id))
        with self._site.db.read() as tx:
            branches = Branches(tx, moves)

        def step(unit: Unit) -> bool:
            unit.announces_threads = False
            branches.move(unit, moves.popleft())
            if not moves:
                self._announce(unit, target_id)
            return bool(moves)

        while perform_steps(self._site, step):
            pass

    def _announce(self, unit: Unit, target_id: int) -> None:
        key = self._unannounced.pop(target_id)
        unit.emit(thread_changed(key))
