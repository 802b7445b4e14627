"""The second half of an import: staged rows go into the site, in short transactions.

Every transaction leaves the tree whole and records which rows it took, so an import can stop anywhere.
"""

import shlex
import time
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from contextlib import closing

from vetka.actions import tree
from vetka.actions.batches import perform_in_turn
from vetka.actions.spam_training import gather_examples, train_filter
from vetka.actions.unit import Unit, perform
from vetka.domain.actors import Actor, Permission
from vetka.domain.events import thread_changed
from vetka.domain.targets import TargetKey
from vetka.importing.batch import Batch
from vetka.importing.people import People
from vetka.importing.preparing import OnProgress
from vetka.importing.rehanging import Branches, Move
from vetka.importing.report import Report
from vetka.importing.staging import Stage, Staged
from vetka.importing.threads import Home, Homes
from vetka.site import Site
from vetka.store import imports

TURN_SECONDS = 0.07
"""How long an import aims to keep other writers waiting."""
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
    bulk = Site(site.config, site.hooks)
    bulk.db = imports.bulk_database(site.db)
    with closing(bulk.db):
        loader = _Loader(bulk, stage, owners, dry_run)
        done = 0
        for rows, following in loader.batches():
            report.add(loader.load(rows, following))
            done += len(rows)
            on_progress(done, stage.size)
    report.problems.sort(key=lambda problem: problem.row)
    report.notes += loader.notes()
    if report.created + report.updated and not dry_run:
        counts = {"created": report.created, "updated": report.updated}
        perform(site, lambda unit: unit.audit(actor, "import", stage.source, **counts))
        if loader.has_spam:  # now, since retention may take the texts of old spam at any moment
            train_filter(site, actor)
        else:
            gather_examples(site)


class _Loader:
    def __init__(self, site: Site, stage: Stage, owners: Collection[str], dry_run: bool) -> None:
        self.has_spam = False
        self._site, self._stage, self._dry_run = site, stage, dry_run
        self._people = People(site, owners, dry_run=dry_run)
        with site.db.read() as tx:
            self._homes = Homes(tx, stage, dry_run=dry_run)
        self._batch_size = MIN_ROWS
        # Both by target id, and kept until that target's last row is in.
        self._moves: defaultdict[int, list[Move]] = defaultdict(list)
        self._unannounced: dict[int, TargetKey] = {}
        self._revisited: dict[int, int] = {}  # origins that may have orphans, with their targets' ids

    def batches(self) -> Iterator[tuple[list[Staged], Staged | None]]:
        """Each batch, with the row that follows it."""
        rows: list[Staged] = []
        characters = 0
        for row in self._stage.comments():
            if len(rows) >= self._batch_size or characters > _MAX_CHARACTERS:
                yield rows, row
                rows, characters = [], 0
            rows.append(row)
            characters += len(row.body)
        if rows:
            yield rows, None

    def load(self, rows: list[Staged], following: Staged | None) -> Report:
        if self._dry_run:
            self._batch_size = MAX_ROWS
            with self._site.db.read() as tx:
                return self._plan(Unit(self._site, tx), rows)[0].report
        self.has_spam = self.has_spam or any(row.status == "spam" for row in rows)
        destination = self._stage.destination
        goes_on = (
            following is not None
            and destination(following.thread).target == destination(rows[-1].thread).target
        )
        started = time.monotonic()
        report, unfinished = perform_in_turn(self._site, lambda unit: self._write(unit, rows, goes_on))
        fitting = int(len(rows) * TURN_SECONDS / (time.monotonic() - started))
        self._batch_size = max(MIN_ROWS, min(fitting, 2 * self._batch_size, MAX_ROWS))
        for target_id in self._moves.keys() - {unfinished}:
            self._rehang(target_id)
        return report

    def notes(self) -> Iterator[str]:
        for owner in sorted(self._people.unseen_owners):
            yield f"No comment was marked as staff for --owner {owner!r}."
        if diverted := self._homes.diverted:
            wanted, actual = next(iter(diverted.items()))
            yield (
                f"Threads that stay with the target of their first import: {len(diverted)}. "
                f"To move one: vetka targets move {shlex.join([str(actual), str(wanted)])}"
            )

    def _plan(self, unit: Unit, rows: list[Staged]) -> tuple[Batch, dict[int, Home]]:
        homes = self._homes.find(unit, dict.fromkeys(row.thread for row in rows))
        batch = Batch(unit, self._stage, self._people, homes)
        batch.plan(rows)
        return batch, homes

    def _write(self, unit: Unit, rows: list[Staged], goes_on: bool) -> tuple[Report, int | None]:
        """Also returns the id of the target that has more rows to come."""
        unit.announces_threads = False
        batch, homes = self._plan(unit, rows)
        tree.apply(unit, batch.changes)
        imports.add_links(unit.tx, batch.new_links)
        imports.save_links(unit.tx, batch.changed_links)

        for target_id, moves in batch.moves.items():
            self._moves[target_id] += moves
        unfinished = homes[rows[-1].thread].target.id if goes_on else None
        self._revisited |= {home.origin: home.target.id for home in homes.values() if home.is_known}
        self._find_reunions(unit, unfinished)
        changed = {change.new.target_id for change in batch.changes} | self._moves.keys()
        self._unannounced |= {
            home.target.id: home.target.key for home in homes.values() if home.target.id in changed
        }
        for target_id in self._unannounced.keys() - self._moves.keys() - {unfinished}:
            self._announce(unit, target_id)
        return batch.report, unfinished

    def _find_reunions(self, unit: Unit, unfinished: int | None) -> None:
        """Orphans of earlier imports whose parents have now come, in the threads that are complete."""
        complete = [origin for origin, target_id in self._revisited.items() if target_id != unfinished]
        target_ids = {origin: self._revisited.pop(origin) for origin in complete}
        for link, parent_id in imports.reunited(unit.tx, complete):
            self._moves[target_ids[link.origin]].append(Move(link.comment_id, parent_id, orphan=link))

    def _rehang(self, target_id: int) -> None:
        moves = deque(self._moves.pop(target_id))
        with self._site.db.read() as tx:
            branches = Branches(tx, moves)

        def take_turn(unit: Unit) -> None:
            unit.announces_threads = False
            deadline = time.monotonic() + TURN_SECONDS
            while moves and time.monotonic() < deadline:
                branches.move(unit, moves.popleft())
            if not moves:
                self._announce(unit, target_id)

        while moves:
            perform_in_turn(self._site, take_turn)

    def _announce(self, unit: Unit, target_id: int) -> None:
        key = self._unannounced.pop(target_id)
        unit.emit(thread_changed(key))
