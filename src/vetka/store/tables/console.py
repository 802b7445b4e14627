"""Staff accounts, their sessions, and what the console keeps for counts, undo and automatic closing."""

from sqlalchemy import Column, ForeignKey, Index, Integer, Table, Text

from vetka.store.tables import Key, Serial, Time, counter, flag, metadata

accounts = Table(
    "accounts",
    metadata,
    Column("id", Key, primary_key=True),
    Column("email", Key, nullable=False, unique=True),  # in lower case
    Column("name", Text, nullable=False),
    Column("role", Key, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("password_hash", Text, nullable=False),
)

# A row with no account is a visit made with the host's token, or a set-up link.
sessions = Table(
    "sessions",
    metadata,
    Column("digest", Key, primary_key=True),
    Column("account_id", Key, ForeignKey("accounts.id")),
    Column("expires_at", Time, nullable=False),
)

# How many of the comments written on each day are now in each queue.
tallies = Table(
    "tallies",
    metadata,
    Column("day", Serial, primary_key=True, autoincrement=False),  # since the epoch, in UTC
    *map(counter, ("pending", "approved", "rejected", "spam", "deleted")),
)

# Comments as they stood before a decision in the console. One step covers any number of them.
undo = Table(
    "undo",
    metadata,
    Column("step", Key, primary_key=True),  # a UUIDv7, so steps sort by time
    Column("comment_id", Key, primary_key=True),
    Column("actor", Key, nullable=False),  # a keyed hash
    Column("lock_version", Integer, nullable=False),  # after the decision
    Column("status", Key, nullable=False),
    flag("is_spam"),
    flag("was_public"),
    Column("decided_at", Time),
    Column("rejected_at", Time),
    Column("pinned_at", Time),
    Column("reports", Text, nullable=False),  # the ids of those that it closed, with spaces between
    Index("ix_undo_actor", "actor", "step"),
    Index("ix_undo_comment", "comment_id", "step"),
)

# One row: threads that closed by age up to this time have been announced.
closing = Table(
    "closing",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("announced_until", Time, nullable=False),
)
