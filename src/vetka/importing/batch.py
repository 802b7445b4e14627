"""Compares a batch of staged rows with the site, and works out what to write."""

import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

from vetka.actions.unit import Unit
from vetka.domain.comments import Change, Comment
from vetka.domain.targets import UNPLACED
from vetka.importing import merging
from vetka.importing.homes import Home
from vetka.importing.people import People
from vetka.importing.rehanging import Move
from vetka.importing.report import Report
from vetka.importing.staging import Stage, Staged, digest
from vetka.store import comments, imports
from vetka.store.imports import Link

_MESSAGES = {
    "PARENT_NOT_FOUND": "Its parent is not in its thread, so it became a root.",
    "PARENT_CYCLE": "It is its own ancestor, so it became a root.",
    "DUPLICATE_ID": "An earlier comment of its thread has this id too, and gets the replies. Both went in.",
    "PERSON_FORGOTTEN": "Its author asked to be forgotten, so it came in as deleted.",
}


class Batch:
    """After `plan`, the public fields hold the writes. A dry run stops there."""

    def __init__(
        self, unit: Unit, stage: Stage, people: People, homes: Mapping[int, Home], report: Report
    ) -> None:
        self.changes: list[Change] = []
        self.new_links: list[Link] = []
        self.changed_links: list[Link] = []
        self.moves: defaultdict[int, list[Move]] = defaultdict(list)
        self._report = report
        self._unit, self._stage, self._people, self._homes = unit, stage, people, homes
        self._known: dict[tuple[int, int], Link] = {}
        self._comments: dict[str, Comment] = {}
        self._seqs = count(comments.next_seq(unit.tx))

    def plan(self, rows: Sequence[Staged]) -> None:
        """`rows` come parent before child."""
        copies = self._stage.copies
        records = [
            (
                digest(f"{row.external_id}\n{copies[row.seq]}" if row.seq in copies else row.external_id),
                digest(row.parent_external_id) if row.parent_external_id else None,
            )
            for row in rows
        ]
        self._people.look_up(self._unit.tx, rows)
        self._load_known(rows, records)
        for row, (record, parent_record) in zip(rows, records, strict=True):
            home = self._homes[row.thread]
            in_cycle = row.seq in self._stage.cycle_starts
            parent_link = (
                None if parent_record is None or in_cycle else self._known.get((home.origin, parent_record))
            )
            parent = self._comments[parent_link.comment_id] if parent_link else None
            # A dry run has not stored the parents of earlier batches, so the file is asked too.
            is_orphan = not (parent_record is None or parent or in_cycle or self._stage.has_parent(row.seq))
            if is_orphan and row.parent_external_id == "0":  # how many databases spell "none"
                is_orphan, parent_record = False, None
            key = home.origin, record
            own = self._known.get(key)
            if known := own or self._twin(row, home, record):
                comment_id = known.comment_id
                self._update(row, home, known, parent, keeps_parent=is_orphan or in_cycle)
            else:
                comment_id = self._create(row, home, parent)
                if is_orphan or in_cycle:
                    self._note(row, "PARENT_CYCLE" if in_cycle else "PARENT_NOT_FOUND")
            link = Link(home.origin, record, comment_id, row.status, parent_record if is_orphan else None)
            if link != own:
                (self.changed_links if own else self.new_links).append(link)
                self._known[key] = link

    def _load_known(self, rows: Sequence[Staged], records: Sequence[tuple[int, int | None]]) -> None:
        wanted: defaultdict[int, set[int | None]] = defaultdict(set)
        for row, pair in zip(rows, records, strict=True):
            home = self._homes[row.thread]
            if home.is_known:
                wanted[home.origin].update(pair)
            for origin in home.other_origins:
                wanted[origin].add(pair[0])
        for origin, its_records in wanted.items():
            found = imports.links(self._unit.tx, origin, [each for each in its_records if each is not None])
            self._known |= {(origin, link.record): link for link in found}
        if self._known:
            ids = [link.comment_id for link in self._known.values()]
            self._comments = {comment.id: comment for comment in comments.by_ids(self._unit.tx, ids)}

    def _twin(self, row: Staged, home: Home, record: int) -> Link | None:
        """The same comment from before its site changed address: one target, id, date and text."""
        for origin in home.other_origins:
            if link := self._known.get((origin, record)):
                old = self._comments[link.comment_id]
                if old.created_at == row.created_at and (old.body == row.body or merging.is_final(old)):
                    return link
        return None

    def _create(self, row: Staged, home: Home, parent: Comment | None) -> str:
        if is_forgotten := self._people.is_forgotten(row):
            self._note(row, "PERSON_FORGOTTEN")
            row = row._replace(status="deleted")
        signature = self._people.signature(self._unit.tx, row)
        comment = merging.new_comment(row, next(self._seqs), home, parent, signature)
        if is_forgotten:
            comment = comment.anonymised(self._unit.now)
        if home.target.commentable_type == UNPLACED:
            command = f"vetka targets move {shlex.quote(str(home.target.key))} URL"
            message = f"The file does not say which page it is on, so it is hidden. To show it: {command}"
            self._report.note_problem(row.row, row.external_id, "THREAD_NOT_FOUND", message)
        if row.seq in self._stage.copies:
            self._note(row, "DUPLICATE_ID")
        self._comments[comment.id] = comment
        self.changes.append(Change(None, comment))
        self._report.created += 1
        return comment.id

    def _update(
        self, row: Staged, home: Home, link: Link, parent: Comment | None, keeps_parent: bool
    ) -> None:
        old = new = self._comments[link.comment_id]
        if not (merging.is_final(old) or self._people.is_forgotten(row)):
            signature = self._people.signature(self._unit.tx, row)
            new = merging.updated(old, row, link.source_status, signature, held=home.held)
        if new is not old:
            self.changes.append(Change(old, new))

        answered_id = old.answered_id
        parent_id = answered_id if keeps_parent else parent.id if parent else None
        awaits_dry_parent = parent is None and self._stage.has_parent(row.seq)
        is_moved = parent_id != answered_id or old.created_at != row.created_at or awaits_dry_parent
        if is_moved:
            self.moves[home.target.id].append(Move(old.id, parent_id, row.created_at))
        if is_moved or new is not old:
            self._report.updated += 1
        else:
            self._report.skipped += 1

    def _note(self, row: Staged, code: str) -> None:
        self._report.note_problem(row.row, row.external_id, code, _MESSAGES[code])
