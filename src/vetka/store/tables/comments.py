"""Targets, authors, comments and reports. `domain` explains the columns."""

from sqlalchemy import Column, ForeignKey, Index, Integer, LargeBinary, Table, Text, UniqueConstraint

from vetka.store.tables import Key, Serial, Time, counter, flag, metadata, partial_index

targets = Table(
    "targets",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("name", Key, nullable=False, unique=True),  # TYPE:ID
    Column("commentable_type", Key, nullable=False),
    Column("commentable_id", Key, nullable=False),
    Column("status", Key, nullable=False),
    Column("title", Text),
    Column("url", Text),
    Column("owner_email", Text),
    flag("closed"),
    Column("opened_at", Time, nullable=False),
    counter("total"),
    counter("version"),
    Column("moved_to", ForeignKey("targets.id")),  # makes this row an alias; never of another alias
)

authors = Table(
    "authors",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("issuer", Key, nullable=False),
    Column("subject", Key, nullable=False),
    Column("name", Text, nullable=False),
    Column("email", Text),
    flag("email_verified"),
    Column("as_of", Time, nullable=False),  # only a later credential may change the row
    UniqueConstraint("issuer", "subject"),
)

# People who asked to be forgotten, as keyed hashes, so that an old token or file cannot bring them back.
forgotten = Table(
    "forgotten",
    metadata,
    Column("digest", Key, primary_key=True),
    Column("forgotten_at", Time, nullable=False),
)

comments = Table(
    "comments",
    metadata,
    Column("seq", Serial, primary_key=True, autoincrement=False),
    Column("id", Key, nullable=False, unique=True),
    Column("target_id", ForeignKey("targets.id"), nullable=False),
    Column("created_at", Time, nullable=False),
    Column("status", Key, nullable=False),
    Column("parent_id", Key, ForeignKey("comments.id", deferrable=True, initially="DEFERRED")),
    Column("reply_to_id", Key),
    Column("root_id", Key, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("path", LargeBinary, nullable=False),
    flag("in_tree"),
    counter("reply_count"),
    counter("rank"),
    Column("pinned_at", Time),
    Column("author_id", ForeignKey("authors.id")),
    Column("guest_name", Text),
    Column("guest_email", Text),
    Column("guest_email_key", Key),
    Column("guest_id", Key),
    flag("is_staff"),
    Column("network_hash", Key),
    Column("locale", Key),
    flag("is_spam"),
    flag("was_public"),
    flag("deleted_by_author"),
    Column("decided_at", Time),
    Column("rejected_at", Time),
    Column("anonymised_at", Time),
    Column("held_reasons", Text),
    Column("text_hash", Key),
    Column("page_title", Text),
    Column("lock_version", Integer, nullable=False),
    Column("body", Text, nullable=False),  # last, so that SQLite reads the rest without passing over it
)

_c = comments.c
PUBLIC_ROOT = _c.in_tree & _c.parent_id.is_(None)
PUBLIC_REPLY = _c.in_tree & _c.parent_id.is_not(None)

# The public tree. Pending and spam rows are in none of these, so they cost readers nothing.
partial_index("ix_comments_roots", _c.target_id, _c.path, where=PUBLIC_ROOT)
partial_index("ix_comments_top", _c.target_id, _c.rank, _c.path, where=PUBLIC_ROOT)
partial_index("ix_comments_thread", _c.target_id, _c.root_id, _c.path, _c.depth, where=PUBLIC_REPLY)
partial_index("ix_comments_replies", _c.parent_id, _c.path, where=PUBLIC_REPLY)
partial_index("ix_comments_pinned", _c.target_id, _c.pinned_at, where=_c.pinned_at.is_not(None))

# Moderators' lists.
Index("ix_comments_status", _c.status, _c.created_at, _c.id, _c.is_spam)
Index("ix_comments_target", _c.target_id, _c.status, _c.created_at)

# One person's comments.
partial_index("ix_comments_author", _c.author_id, _c.target_id, where=_c.author_id.is_not(None))
partial_index("ix_comments_history", _c.author_id, _c.created_at, where=_c.author_id.is_not(None))
partial_index("ix_comments_guest", _c.guest_id, _c.target_id, where=_c.guest_id.is_not(None))
partial_index("ix_comments_email", _c.guest_email_key, _c.created_at, where=_c.guest_email_key.is_not(None))
partial_index("ix_comments_network", _c.network_hash, where=_c.network_hash.is_not(None))
partial_index("ix_comments_text", _c.text_hash, _c.created_at, where=_c.text_hash.is_not(None))

# A day's submissions as ids and hashes, for idempotency and the duplicate window.
receipts = Table(
    "receipts",
    metadata,
    Column("comment_id", Key, nullable=False),
    Column("created_at", Time, nullable=False),
    flag("published"),
    Column("content", Key, nullable=False),  # the author, target, parent and text
    Column("idempotency_key", Key),  # the author and their key
    Index("ix_receipts_content", "content", "created_at"),
)
partial_index("ix_receipts_key", receipts.c.idempotency_key, where=receipts.c.idempotency_key.is_not(None))

reports = Table(
    "reports",
    metadata,
    Column("id", Key, primary_key=True),
    Column("comment_id", Key, ForeignKey("comments.id"), nullable=False),
    Column("created_at", Time, nullable=False),
    Column("status", Key, nullable=False),
    Column("reason", Text, nullable=False),
    Column("reporter_author_id", ForeignKey("authors.id")),
    Column("reporter", Key),  # a keyed hash of the user or the network address
    UniqueConstraint("comment_id", "reporter"),
    Index("ix_reports_status", "status", "created_at", "id"),
)
