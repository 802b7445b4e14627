"""A stored comment, and the changes of state that it can go through."""

from typing import Literal, NamedTuple, Self

from vetka.domain.errors import N_, Code, Refusal, invalid

Status = Literal["pending", "approved", "rejected", "deleted"]


class Comment(NamedTuple):
    id: str
    target_id: int
    created_at: int
    status: Status
    body: str
    seq: int = 0
    """The row number, given on insertion. Only the database's own tables refer to it."""

    # Its place. See `tree.place`.
    parent_id: str | None = None
    reply_to_id: str | None = None
    root_id: str = ""
    depth: int = 0
    path: bytes = b""

    # Its author: a user (`author_id`), a guest (`guest_name`, empty if an import had none), or erased.
    author_id: int | None = None
    guest_name: str | None = None
    guest_email: str | None = None
    guest_email_key: str | None = None
    """The address in lower case, for look-ups."""
    guest_id: str | None = None
    """What the guest's author token vouches for."""
    is_staff: bool = False
    network_hash: str | None = None
    locale: str | None = None

    # Moderation.
    is_spam: bool = False
    was_public: bool = False
    deleted_by_author: bool = False
    decided_at: int | None = None
    """When a moderator last decided on it. Automatic verdicts leave this empty."""
    rejected_at: int | None = None
    anonymised_at: int | None = None
    held_reasons: str | None = None
    """Why the spam filter held or rejected it, as a JSON list."""
    text_hash: str | None = None
    page_title: str | None = None
    lock_version: int = 1

    # Derived by `tree.settle`.
    in_tree: bool = False
    reply_count: int = 0

    rank: int = 0
    """Minus the number of votes, so that one ascending index gives the most voted, then the oldest."""
    pinned_at: int | None = None

    @property
    def answered_id(self) -> str | None:
        """The comment that it replies to. That is its parent, unless it was too deep to hang there."""
        return self.reply_to_id or self.parent_id

    @property
    def is_approved(self) -> bool:
        return self.status == "approved"

    @property
    def is_purged(self) -> bool:
        """Retention has taken its author and its text, so there is nothing left to publish."""
        return self.anonymised_at is not None and not self.body

    def with_status(self, status: Status, now: int, *, is_spam: bool | None = None) -> Self:
        """The comment in its next state. With `is_spam` None, a hidden comment keeps its mark."""
        hidden = status in ("rejected", "deleted")
        changed = self._replace(
            status=status,
            is_spam=hidden and (self.is_spam if is_spam is None else is_spam),
            was_public=self.was_public or status == "approved",
            rejected_at=(self.rejected_at or now) if status == "rejected" else None,
            pinned_at=self.pinned_at if status == "approved" else None,
            lock_version=self.lock_version + 1,
        )
        return changed.without_text().without_guest() if status == "deleted" else changed

    def decided(self, status: Status, now: int, *, is_spam: bool | None = None) -> Self:
        """The comment after a moderator's decision, or a refusal if that is not open to them."""
        if is_spam and status in ("pending", "approved"):
            raise invalid("is_spam", N_("Only a rejected or deleted comment can be marked as spam."))
        if self.status == "deleted":
            # Deletion is final. Only the spam mark can still change.
            remarking = is_spam or (status == "deleted" and is_spam is False and self.is_spam)
            if not remarking:
                raise Refusal(Code.COMMENT_DELETED)
            status = "deleted"
        elif self.is_purged and status in ("pending", "approved"):
            raise Refusal(Code.COMMENT_DELETED)
        return self.with_status(status, now, is_spam=is_spam)._replace(decided_at=now)

    def without_text(self) -> Self:
        return self._replace(body="", text_hash=None, page_title=None, held_reasons=None)

    def without_guest(self) -> Self:
        return self._replace(guest_name=None, guest_email=None, guest_email_key=None)

    def anonymised(self, now: int) -> Self:
        """The comment with nothing left that points to its author."""
        return self.without_guest()._replace(
            author_id=None, guest_id=None, network_hash=None, is_staff=False, anonymised_at=now
        )


class Change(NamedTuple):
    """One comment before and after a write. `old` is None for a new one."""

    old: Comment | None
    new: Comment

    @property
    def was_approved(self) -> bool:
        return self.old is not None and self.old.is_approved

    @property
    def is_public(self) -> bool:
        """Whether a reader of the thread could notice it."""
        return self.new.in_tree or (self.old is not None and self.old.in_tree)


def email_key(address: str) -> str:
    return address.strip().lower()
