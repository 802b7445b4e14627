"""The sessions of readers who signed in here, and not at the host."""

from sqlalchemy import Column, ForeignKey, Index, Table

from vetka.store.tables import Key, Time, metadata

reader_sessions = Table(
    "reader_sessions",
    metadata,
    Column("digest", Key, primary_key=True),
    Column("author_id", ForeignKey("authors.id", ondelete="CASCADE"), nullable=False),
    Column("created_at", Time, nullable=False),
    Column("expires_at", Time, nullable=False),
    Index("ix_reader_sessions_author", "author_id"),
    Index("ix_reader_sessions_expiry", "expires_at"),
)
