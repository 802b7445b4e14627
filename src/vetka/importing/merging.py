"""The rules by which a source's row becomes a comment, or updates the one that it became before."""

from vetka.domain.comments import Comment, Status
from vetka.domain.ids import new_id
from vetka.importing.people import Signature
from vetka.importing.staging import Staged

NOBODY = Signature(None, None, None, None, is_staff=False)


def new_comment(row: Staged, target_id: int, signature: Signature, *, held: bool) -> Comment:
    """Not yet placed. With `held`, what the source had approved waits for a moderator."""
    status = _status(row, held)
    return Comment(
        _ordered_id(row),
        target_id,
        row.created_at,
        status,
        "" if status == "deleted" else row.body,
        is_spam=row.status == "spam",
        was_public=status == "approved",
        rejected_at=row.created_at if status == "rejected" else None,
        author_id=signature.author_id,
        guest_name=signature.guest_name,
        guest_email=signature.guest_email,
        guest_email_key=signature.guest_email_key,
        is_staff=signature.is_staff,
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
    if row.status == "spam":
        return "rejected"
    return "pending" if held and row.status == "approved" else row.status


def _ordered_id(row: Staged) -> str:
    """An id that sorts by the row's place in the file, among comments of the same time."""
    fresh = new_id(row.created_at)
    place = f"{0x8000_0000 | row.seq:08x}"  # the top bits are the UUID's variant
    return f"{fresh[:19]}{place[:4]}-{place[4:]}{fresh[28:]}"
