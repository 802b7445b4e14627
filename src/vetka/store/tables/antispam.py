"""Bans, word lists, and what the spam filter has learned."""

from sqlalchemy import Column, Index, Integer, LargeBinary, Table, Text

from vetka.store.tables import Key, Time, counter, flag, metadata

bans = Table(
    "bans",
    metadata,
    Column("id", Key, primary_key=True),
    Column("created_at", Time, nullable=False),
    Column("kind", Key, nullable=False),
    Column("digest", Key, nullable=False, unique=True),  # a keyed hash of the user, address or network
    Column("label", Text),  # who it is, for moderators; empty for a network, and once they are forgotten
    Column("expires_at", Time),
    Index("ix_bans_created", "created_at", "id"),
)

listed_words = Table(
    "listed_words",
    metadata,
    Column("list", Key, primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("entry", Text, nullable=False),
)

spam_examples = Table(
    "spam_examples",
    metadata,
    Column("comment_id", Key, primary_key=True),
    flag("is_spam"),
    Column("learned_at", Time, nullable=False),
    Column("features", LargeBinary),  # filled in by training, which spares the moderator's transaction
    Index("ix_spam_examples_class", "is_spam", "learned_at", "comment_id"),
)

# At most one row, and none until there are enough examples.
spam_model = Table(
    "spam_model",
    metadata,
    Column("smaller_class", Integer, primary_key=True, autoincrement=False),  # its number of examples
    Column("weights", LargeBinary, nullable=False),
)

# Numbers by which workers learn of each other's changes. `store.spam.Marks` names them.
spam_marks = Table("spam_marks", metadata, Column("name", Key, primary_key=True), counter("value"))
