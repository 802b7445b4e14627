"""Work that is owed to the outside world, stored in the transaction that causes it."""

from sqlalchemy import Column, Index, Table, Text

from vetka.store.tables import Key, Serial, Time, metadata

outbox = Table(
    "outbox",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("channel", Key, nullable=False),
    Column("kind", Key, nullable=False),
    Column("payload", Text, nullable=False),  # JSON
    Column("created_at", Time, nullable=False),
    Column("due_at", Time, nullable=False),
    Index("ix_outbox_due", "channel", "due_at"),
)
