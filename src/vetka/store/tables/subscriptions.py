"""Readers' wishes for mail."""

from sqlalchemy import Column, ForeignKey, Index, Table

from vetka.store.tables import Key, metadata

subscriptions = Table(
    "subscriptions",
    metadata,
    Column("target_id", ForeignKey("targets.id", ondelete="CASCADE"), primary_key=True),
    Column("author_id", ForeignKey("authors.id", ondelete="CASCADE"), primary_key=True),
    Column("mode", Key, nullable=False),
    Column("locale", Key, nullable=False),
    Index("ix_subscriptions_author", "author_id"),
)

# Comments that subscribers have been told of, so that hiding and approving one again mails nobody twice.
announced = Table(
    "announced",
    metadata,
    Column("comment_id", Key, primary_key=True),
    sqlite_with_rowid=False,
)
