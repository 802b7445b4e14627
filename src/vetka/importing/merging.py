"""The rules by which a source's row becomes a comment, or updates the one that it became before."""

from random import getrandbits

from vetka.domain.comments import Comment, Status
from vetka.domain.ids import id_at
from vetka.domain.paths import MAX_DEPTH
from vetka.domain.tree import place_for
from vetka.importing.homes import Home
from vetka.importing.people import NOBODY, Signature
from vetka.importing.staging import Staged


def new_comment(row: Staged, seq: int, home: Home, parent: Comment | None, signature: Signature) -> Comment:
    """Built whole, since changing a field of a comment costs as much as making one."""
    status = _status(row, home.held)
    # The row's place in the file orders comments of the same time.
    comment_id = id_at(row.created_at, row.seq << 32 | getrandbits(32))
    parent_id, reply_to_id, root_id, depth, path = place_for(comment_id, row.created_at, parent, MAX_DEPTH)
    author_id, guest_name, guest_email, guest_email_key, is_staff = signature
    return Comment(
        comment_id,
        home.target.id,
        row.created_at,
        status,
        "" if status == "deleted" else row.body,
        seq,
        parent_id,
        reply_to_id,
        root_id,
        depth,
        path,
        author_id,
        guest_name,
        guest_email,
        guest_email_key,
        is_staff=is_staff,
        is_spam=row.status == "spam",
        was_public=status == "approved",
        rejected_at=row.created_at if status == "rejected" else None,
        in_tree=status == "approved",
    )


def is_final(comment: Comment) -> bool:
    """What was deleted, anonymised or forgotten here is never written to again."""
    return comment.status == "deleted" or comment.anonymised_at is not None


def updated(old: Comment, row: Staged, last_status: str, signature: Signature, *, held: bool) -> Comment:
    """`old` with the source's changes, or `old` itself if there are none."""
    new = old
    if row.status != "deleted":  # a source wipes what it deletes, and a moderator may have kept it here
        if old.author_id and not signature.author_id:  # the account may since have changed its address
            signature = NOBODY._replace(author_id=old.author_id, is_staff=signature.is_staff)
        if old.is_staff:  # a second run need not repeat --owner
            signature = signature._replace(is_staff=True)
        if old.body != row.body or signature != Signature._make(getattr(old, n) for n in Signature._fields):
            new = old._replace(body=row.body, **signature._asdict(), lock_version=old.lock_version + 1)
    if row.status != last_status and old.decided_at is None:
        new = new.with_status(_status(row, held), row.created_at, is_spam=row.status == "spam")
    return new


def _status(row: Staged, held: bool) -> Status:
    """With `held`, what the source had approved waits for a moderator."""
    if row.status == "spam":
        return "rejected"
    return "pending" if held and row.status == "approved" else row.status
