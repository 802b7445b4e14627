"""Each thread's last few public changes, from which streams on every worker and node are fed."""

from sqlalchemy import BigInteger, Column, Table, Text

from vetka.store.tables import metadata

live_changes = Table(
    "live_changes",
    metadata,
    Column("target_id", BigInteger, primary_key=True, autoincrement=False),
    Column("version", BigInteger, primary_key=True, autoincrement=False),
    Column("listed", Text, nullable=False),  # `domain.live.Listed` as JSON, or JSON's null
    sqlite_with_rowid=False,
)
