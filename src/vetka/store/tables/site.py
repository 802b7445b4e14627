"""Tables about the site as a whole."""

from sqlalchemy import BigInteger, Column, Index, Integer, Table, Text

from vetka.store.tables import Key, Serial, Time, counter, metadata

site = Table(
    "site",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # always 1
    Column("secret_key", Text, nullable=False),
    counter("version"),  # goes up with each public change
    counter("settings_version"),  # the version at which settings last changed
)

settings = Table(
    "settings",
    metadata,
    Column("commentable_type", Key, primary_key=True),  # empty for the whole site
    Column("key", Key, primary_key=True),
    Column("value", Text, nullable=False),  # JSON
)

api_tokens = Table(
    "api_tokens",
    metadata,
    Column("id", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("role", Key, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("digest", Key, nullable=False, unique=True),
)

audit = Table(
    "audit",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("id", Key, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("actor", Key, nullable=False),
    Column("action", Key, nullable=False),
    Column("subject", Key, nullable=False),  # a comment's id, a setting's key, ...
    Column("detail", Text, nullable=False),  # JSON, and never a comment's text
    Index("ix_audit_created", "created_at", "id"),
)

# A sender's hits are numbered, so the one that is `limit` hits old is a single look-up.
rate_hits = Table(
    "rate_hits",
    metadata,
    Column("bucket", Key, primary_key=True),
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("expires_at", Time, nullable=False),
    sqlite_with_rowid=False,
)
