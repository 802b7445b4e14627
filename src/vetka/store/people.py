"""Finding a person's accounts and comments."""

from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import LargeBinary, Select, cast, func, select, union

from vetka.domain.comments import email_key
from vetka.domain.paths import lineage
from vetka.store.sql import Kind, Statement, Tx, one_of, word
from vetka.store.tables.comments import authors, comments

_c = comments.c


def _maybe_with_address(kind: Kind) -> Select[Any, Any]:
    """SQLite can lower the case of ASCII letters only, so an address with any other character is let by."""
    email = authors.c.email
    if kind == "sqlite":
        lowered, size = func.lower(email), func.length(cast(email, LargeBinary))
    else:
        lowered, size = func.lower(email.collate("C")), func.octet_length(email)
    return select(authors.c.id, email).where(one_of(func.trim(lowered), "keys") | (size > func.length(email)))


_MAYBE_WITH_ADDRESS = Statement(_maybe_with_address)
_SIGNED = Statement(
    union(
        *(
            select(_c.id, _c.guest_id).where(column.is_not(None), one_of(column, name))
            for column, name in ((_c.author_id, "author_ids"), (_c.guest_email_key, "email_keys"))
        )
    )
)
_UNSIGNED = Statement(
    select(_c.id).where(
        _c.guest_id.is_not(None), one_of(_c.guest_id, "guest_ids"), _c.guest_email_key.is_(None)
    )
)
_THREADS = select(_c.target_id).where(one_of(_c.id, "ids"))
_ANSWERS = Statement(
    select(_c.id, _c.path, _c.reply_to_id).where(
        _c.target_id.in_(_THREADS.correlate(None)),
        _c.status.concat("") == word("approved"),  # keeps planners on the threads' index, not the status's
        _c.parent_id.is_not(None) | _c.reply_to_id.is_not(None),
    )
)


def authors_with_address(tx: Tx, email_keys: Collection[str]) -> list[int]:
    if not email_keys:
        return []
    candidates = tx.stream(_MAYBE_WITH_ADDRESS, keys=email_keys)
    return [author_id for author_id, email in candidates if email_key(email) in email_keys]


def signed_comments(
    tx: Tx, author_ids: Collection[int], email_keys: Collection[str]
) -> dict[str, str | None]:
    """The ids of the comments by these users or with these addresses, each with its `guest_id`."""
    return dict(tx.rows(_SIGNED, author_ids=author_ids, email_keys=email_keys))


def unsigned_comments(tx: Tx, guest_ids: Collection[str]) -> list[str]:
    """Deletion takes a comment's address, but its author token still ties it to the guest's others."""
    return tx.column(_UNSIGNED, guest_ids=guest_ids)


def answered_by_others(tx: Tx, ids: set[str]) -> set[str]:
    """Those of the comments that have an approved reply, at any depth, which is not itself one of them."""

    def answered() -> Iterator[str]:
        for reply_id, path, reply_to_id in tx.stream(_ANSWERS, ids=ids):
            if reply_id not in ids:
                yield from (*lineage(path), reply_to_id)

    return ids.intersection(answered())
