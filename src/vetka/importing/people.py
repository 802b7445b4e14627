"""Who wrote an imported comment: a user, a guest, the owner, or someone who has been forgotten."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from vetka.actions.authors import address_digest, user_digest
from vetka.domain.actors import HOST
from vetka.domain.comments import email_key
from vetka.domain.search import fold
from vetka.domain.text import clean_name
from vetka.importing.staging import Staged
from vetka.site import Site
from vetka.store import authors, imports
from vetka.store.sql import Tx

_BEFORE_ANY_CREDENTIAL = -1  # so the user's first token replaces the imported name
_NOT_CREATED = -1


class Signature(NamedTuple):
    """The fields of a comment that name its author."""

    author_id: int | None
    guest_name: str | None
    guest_email: str | None
    guest_email_key: str | None
    is_staff: bool


NOBODY = Signature(None, None, None, None, is_staff=False)


class People:
    def __init__(self, site: Site, owners: Collection[str], *, dry_run: bool) -> None:
        self._site = site
        self._dry_run = dry_run
        self._owners = {fold(clean_name(owner)) for owner in owners} - {""}
        self.unseen_owners = set(self._owners)
        with site.db.read() as tx:
            self._verified = imports.verified_addresses(tx)
        self._users: dict[str, int] = {}
        self._accounts: dict[str, int] = {}
        self._forgotten_at: dict[tuple[str, str], int] = {}

    def look_up(self, tx: Tx, batch: Sequence[Staged]) -> None:
        """Call it in each batch's transaction, as people may be forgotten while an import runs."""
        subjects = {row.user_id for row in batch} - {""}
        addresses = {email_key(row.email) for row in batch} - {""}
        self._users = authors.ids_by_subject(tx, HOST, subjects) if subjects else {}
        candidates = {address: self._verified[address] for address in addresses & self._verified.keys()}
        present = authors.by_ids(tx, list(candidates.values())) if candidates else {}
        self._accounts = {address: found for address, found in candidates.items() if found in present}

        if not authors.has_forgotten(tx):
            return
        names = {user_digest(self._site, HOST, subject): ("user", subject) for subject in subjects}
        names |= {address_digest(self._site, address): ("address", address) for address in addresses}
        self._forgotten_at = {names[found]: at for found, at in authors.forgotten_at(tx, names).items()}

    def is_forgotten(self, row: Staged) -> bool:
        """What a person wrote after being forgotten is new, and is theirs again."""
        if not self._forgotten_at:
            return False
        names = ("user", row.user_id), ("address", email_key(row.email))
        return any(row.created_at <= self._forgotten_at.get(name, -1) for name in names)

    def signature(self, tx: Tx, row: Staged) -> Signature:
        """Adds the author to the replica, if the row names a user who is not there yet."""
        if row.status == "deleted":
            return NOBODY
        address = email_key(row.email)
        is_staff = False
        if self._owners and (matched := self._owners & {fold(row.name), fold(address)}):
            self.unseen_owners -= matched
            is_staff = True
        if author_id := self._user(tx, row) if row.user_id else self._accounts.get(address):
            return Signature(author_id, None, None, None, is_staff)
        return Signature(None, row.name, row.email or None, address or None, is_staff)

    def _user(self, tx: Tx, row: Staged) -> int:
        if row.user_id not in self._users:
            if self._dry_run:
                return _NOT_CREATED
            fields = HOST, row.user_id, row.name, row.email or None
            author = authors.Author(0, *fields, email_verified=False, as_of=_BEFORE_ANY_CREDENTIAL)
            self._users[row.user_id] = authors.create(tx, author).id
        return self._users[row.user_id]
