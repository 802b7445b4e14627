"""Upvotes. A comment's `rank` is minus the number of its rows here."""

from sqlalchemy import Column, ForeignKey, Table

from vetka.store.tables import Key, Time, metadata, partial_index

votes = Table(
    "votes",
    metadata,
    Column("comment_id", Key, ForeignKey("comments.id"), primary_key=True),
    Column("voter", Key, primary_key=True),  # a keyed hash of the comment and the user or network address
    Column("author_id", ForeignKey("authors.id")),
    Column("created_at", Time, nullable=False),
    sqlite_with_rowid=False,
)
partial_index("ix_votes_author", votes.c.author_id, where=votes.c.author_id.is_not(None))
