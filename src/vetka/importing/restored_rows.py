"""Puts an export's rows in their tables. Row numbers are each database's own, so they are mapped."""

from collections import defaultdict
from operator import itemgetter

from vetka.actions import tree
from vetka.actions.authors import address_digest, user_digest
from vetka.actions.unit import Unit
from vetka.domain.comments import Change, Comment
from vetka.domain.paths import MAX_DEPTH
from vetka.domain.targets import URL, Target
from vetka.domain.tree import place_for
from vetka.domain.urls import site_of
from vetka.importing.export_file import Line
from vetka.importing.report import Report
from vetka.store import authors, comments, moves, portable, spam_examples, targets
from vetka.store.authors import Author

_COMMENT_FIELDS = itemgetter(*Comment._fields)


class Restorer:
    def __init__(self, is_new: bool, first_seq: int, *, dry_run: bool) -> None:
        """`is_new` is whether the database was unused. Comments from `first_seq` on came from the file."""
        self.report = Report()
        self.dry_run = dry_run
        self.changed_threads: set[int] = set()
        self._is_new = is_new
        self._first_seq = first_seq
        # From the file's row numbers to ours. A dry run puts -1 for a row that it would add.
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
        records = [line.record for line in lines]
        self._hosts |= {each["id"]: site_of(each["key"].id) for each in records if each["key"].type == URL}
        numbers = self._numbers["targets"]
        self._take_threads(unit, [record for record in records if record["moved_to"] is None])
        for alias in (record for record in records if record["moved_to"] is not None):
            if alias["moved_to"] not in numbers or targets.find(unit.tx, alias["key"]):
                self._take_threads(unit, [alias])
                continue
            numbers[alias["id"]] = numbers[alias["moved_to"]]
            if not self.dry_run:
                moves.add_alias(unit.tx, alias["key"], numbers[alias["id"]], alias["opened_at"])

    def _take_threads(self, unit: Unit, records: list[portable.Record]) -> None:
        known = targets.find_many(unit.tx, [record["key"] for record in records])
        new = {
            record["key"]: Target(-1, *record["key"], **{name: record[name] for name in targets.DESCRIPTION})
            for record in records
            if record["key"] not in known
        }
        if not self.dry_run:
            new = targets.create_many(unit.tx, new.values())
            for target in new.values():
                unit.touch(target.id)
        known |= new
        self._numbers["targets"] |= {record["id"]: known[record["key"]].id for record in records}

    def _take_authors(self, unit: Unit, lines: list[Line]) -> None:
        by_issuer = defaultdict(list)
        for line in lines:
            by_issuer[line.record["issuer"]].append(Author(**line.record))
        for issuer, users in by_issuer.items():
            self._take_users(unit, issuer, users)

    def _take_users(self, unit: Unit, issuer: str, users: list[Author]) -> None:
        known = authors.ids_by_subject(unit.tx, issuer, [user.subject for user in users])
        unknown = {user_digest(unit.site, issuer, u.subject): u for u in users if u.subject not in known}
        for digest, at in authors.forgotten_at(unit.tx, unknown).items():
            if unknown[digest].as_of <= at:
                del unknown[digest]
        if self.dry_run:
            known |= {user.subject: -1 for user in unknown.values()}
        else:
            authors.create_many(unit.tx, unknown.values())
            known |= authors.ids_by_subject(unit.tx, issuer, [user.subject for user in unknown.values()])
        for user in users:
            if user.subject in known:
                self._numbers["authors"][user.id] = known[user.subject]
            else:
                self._forgotten_authors.add(user.id)

    def _take_comments(self, unit: Unit, lines: list[Line]) -> None:
        wanted = {line.record[name] for line in lines for name in ("id", "parent_id")} - {None}
        known = {comment.id: comment for comment in comments.by_ids(unit.tx, wanted)}
        forgotten = self._forgotten_addresses(unit, lines)
        added: list[Comment] = []
        first_seq = comments.next_seq(unit.tx)
        for line in lines:
            record = line.record
            if host := self._hosts.get(record["target_id"]):
                self.report.hosts[host] += 1
                self.report.page_hosts[host] += 1
            if record["id"] in known or record["id"] in self._unwritten:
                self.report.skipped += 1
            elif record["target_id"] not in self._numbers["targets"]:
                self._refuse(line, "TARGET_MISSING", "Its target is not in the file.")
            else:
                comment = self._placed(line, first_seq + len(added), known)
                by_forgotten_guest = comment.created_at <= forgotten.get(comment.guest_email_key, -1)
                if by_forgotten_guest or record["author_id"] in self._forgotten_authors:
                    self._erased_comments.add(comment.id)
                    comment = comment.with_status("deleted", unit.now).anonymised(unit.now)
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

    def _placed(self, line: Line, seq: int, known: dict[str, Comment]) -> Comment:
        """Built whole, since changing a field of a comment costs as much as making one."""
        record = line.record
        parent = known.get(record["parent_id"])
        if record["parent_id"] and parent is None and record["parent_id"] not in self._unwritten:
            message = "The comment that it answers does not come before it, so it became a root."
            self.report.note_problem(line.number, record["id"], "PARENT_NOT_FOUND", message)
        parent_id, answered, root_id, depth, path = place_for(
            record["id"], record["created_at"], parent, MAX_DEPTH
        )
        ours = {
            "target_id": parent.target_id if parent else self._numbers["targets"][record["target_id"]],
            "author_id": self._numbers["authors"].get(record["author_id"]),
            "parent_id": parent_id,
            "reply_to_id": answered or record["reply_to_id"],
            "seq": seq,
            "root_id": root_id,
            "depth": depth,
            "path": path,
            "in_tree": record["status"] == "approved",
            "reply_count": 0,
            "rank": 0,
        }
        return Comment._make(_COMMENT_FIELDS(record | ours))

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
