"""Puts an export's rows in their tables. Row numbers are each database's own, so they are mapped."""

from vetka.actions import tree
from vetka.actions.authors import address_digest, user_digest
from vetka.actions.unit import Unit
from vetka.domain.comments import Change, Comment
from vetka.domain.paths import MAX_DEPTH
from vetka.domain.targets import URL
from vetka.domain.tree import place
from vetka.domain.urls import site_of
from vetka.importing.export_file import Line
from vetka.importing.report import Report
from vetka.store import authors, comments, moves, portable, spam_examples, targets
from vetka.store.authors import Author

_TARGET_DETAILS = ("status", "title", "url", "owner_email", "closed", "opened_at")


class Restorer:
    def __init__(self, is_new: bool, first_seq: int, *, dry_run: bool) -> None:
        """`is_new` is whether the database was unused. Comments from `first_seq` on came from the file."""
        self.report = Report()
        self.dry_run = dry_run
        self.changed_threads: set[int] = set()
        self._is_new = is_new
        self._first_seq = first_seq
        # From the file's row numbers to ours. A dry run makes up negative ones.
        self._numbers: dict[str, dict[int, int]] = {"targets": {}, "authors": {}}
        self._hosts: dict[int, str] = {}
        self._forgotten_authors: set[int] = set()
        self._erased_comments: set[str] = set()
        self._unwritten: set[str] = set()
        """The comments that a dry run would have stored."""

    def take(self, unit: Unit, lines: list[Line]) -> None:
        """The lines are all of one table."""
        unit.announces_threads = False
        for line in lines:
            if line.fault:
                self._refuse(line, "ROW_INVALID", line.fault)
        if not (lines := [line for line in lines if not line.fault]):
            return
        carried = portable.CARRIED[lines[0].table]
        if carried.name == "targets":
            self._take_targets(unit, lines)
        elif carried.name == "authors":
            self._take_authors(unit, lines)
        elif carried.name == "comments":
            self._take_comments(unit, lines)
        elif self.dry_run or (carried.is_configuration and not self._is_new):
            return
        elif carried.name == "site":
            portable.set_secret(unit.tx, lines[0].record["secret_key"])
        else:
            records = self._renumbered(unit, carried, lines)
            portable.add_missing(unit.tx, carried, records)
            if carried.name == "votes":
                counts = portable.vote_counts(unit.tx, {record["comment_id"] for record in records})
                voted_for = comments.by_ids(unit.tx, counts)
                tree.apply(unit, (Change(old, old._replace(rank=-counts[old.id])) for old in voted_for))

    def _take_targets(self, unit: Unit, lines: list[Line]) -> None:
        numbers = self._numbers["targets"]
        for line in lines:
            record = line.record
            number, key, moved_to = record["id"], record["key"], record["moved_to"]
            if key.type == URL:
                self._hosts[number] = site_of(key.id)
            if known := targets.find(unit.tx, key):
                numbers[number] = known.id
            elif moved_to in numbers:
                numbers[number] = numbers[moved_to]
                if not self.dry_run:
                    moves.add_alias(unit.tx, key, numbers[moved_to], record["opened_at"])
            elif self.dry_run:
                numbers[number] = -line.number
            else:
                details = {name: record[name] for name in _TARGET_DETAILS}
                numbers[number] = targets.create(unit.tx, key, unit.now, details).id
                unit.touch(numbers[number])

    def _take_authors(self, unit: Unit, lines: list[Line]) -> None:
        numbers = self._numbers["authors"]
        for line in lines:
            author = Author(**line.record)
            digest = user_digest(unit.site, author.issuer, author.subject)
            if known := authors.find(unit.tx, author.issuer, author.subject):
                numbers[author.id] = known.id
            elif any(author.as_of <= at for at in authors.forgotten_at(unit.tx, [digest]).values()):
                self._forgotten_authors.add(author.id)
            else:
                numbers[author.id] = -line.number if self.dry_run else authors.create(unit.tx, author).id

    def _take_comments(self, unit: Unit, lines: list[Line]) -> None:
        wanted = {line.record[name] for line in lines for name in ("id", "parent_id")} - {None}
        known = {comment.id: comment for comment in comments.by_ids(unit.tx, wanted)}
        forgotten = self._forgotten_addresses(unit, lines)
        added = []
        for line in lines:
            comment = Comment(**line.record)
            if host := self._hosts.get(comment.target_id):
                self.report.hosts[host] += 1
                self.report.page_hosts[host] += 1
            if comment.id in known or comment.id in self._unwritten:
                self.report.skipped += 1
            elif comment.target_id not in self._numbers["targets"]:
                self._refuse(line, "TARGET_MISSING", "Its target is not in the file.")
            else:
                comment = self._placed(line, self._signed(comment, forgotten, unit.now), known)
                known[comment.id] = comment
                added.append(comment)
        self.report.created += len(added)
        if self.dry_run:
            self._unwritten.update(comment.id for comment in added)
            return
        tree.apply(unit, (Change(None, comment) for comment in added))
        spam_examples.forget(unit.tx, [comment.id for comment in added])  # the file has the true ones
        self.changed_threads.update(comment.target_id for comment in added)

    def _forgotten_addresses(self, unit: Unit, lines: list[Line]) -> dict[str | None, int]:
        """When each was forgotten. What its owner wrote after that is a fresh start."""
        keys = filter(None, (line.record["guest_email_key"] for line in lines))
        by_digest = {address_digest(unit.site, key): key for key in keys}
        return {by_digest[digest]: at for digest, at in authors.forgotten_at(unit.tx, by_digest).items()}

    def _signed(self, comment: Comment, forgotten_at: dict[str | None, int], now: int) -> Comment:
        by_forgotten_guest = comment.created_at <= forgotten_at.get(comment.guest_email_key, -1)
        if by_forgotten_guest or comment.author_id in self._forgotten_authors:
            self._erased_comments.add(comment.id)
            return comment.with_status("deleted", now).anonymised(now)
        if comment.author_id is None:
            return comment
        return comment._replace(author_id=self._numbers["authors"].get(comment.author_id))

    def _placed(self, line: Line, comment: Comment, known: dict[str, Comment]) -> Comment:
        parent = known.get(comment.parent_id or "")
        if comment.parent_id and parent is None and comment.parent_id not in self._unwritten:
            message = "The comment that it answers does not come before it, so it became a root."
            self.report.note_problem(line.number, comment.id, "PARENT_NOT_FOUND", message)
        target_id = parent.target_id if parent else self._numbers["targets"][comment.target_id]
        return place(comment._replace(target_id=target_id), parent, MAX_DEPTH)

    def _renumbered(self, unit: Unit, carried: portable.Carried, lines: list[Line]) -> list[portable.Record]:
        """The rows that belong to something which came from the file, with our numbers in them."""
        records = [line.record for line in lines]
        if "comment_id" in carried.names:
            seqs = portable.seqs(unit.tx, {record["comment_id"] for record in records})
            ours = {key for key, seq in seqs.items() if seq >= self._first_seq} - self._erased_comments
            records = [record for record in records if record["comment_id"] in ours]
        for reference in carried.table.foreign_keys:
            numbers, name = self._numbers.get(reference.column.table.name), reference.parent.name
            if numbers is not None:
                records = [
                    record | {name: numbers.get(record[name])}
                    for record in records
                    if record[name] is None or record[name] in numbers
                ]
        return records

    def _refuse(self, line: Line, code: str, message: str) -> None:
        note = self.report.skip if line.table == "comments" else self.report.note_problem
        note(line.number, str(line.record.get("id", ""))[:100], code, message)
