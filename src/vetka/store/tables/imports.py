"""What came from which import. The source's ids and names are kept as 64-bit digests only."""

from sqlalchemy import BigInteger, Column, ForeignKey, Index, Table

from vetka.store.tables import Key, metadata, partial_index

# An origin is a source, its site and one of its threads.
import_threads = Table(
    "import_threads",
    metadata,
    Column("origin", BigInteger, primary_key=True, autoincrement=False),
    Column("target_id", ForeignKey("targets.id"), nullable=False),  # may since have become an alias
    Index("ix_import_threads_target", "target_id"),
    sqlite_with_rowid=False,
)

import_links = Table(
    "import_links",
    metadata,
    Column("origin", BigInteger, primary_key=True, autoincrement=False),
    Column("record", BigInteger, primary_key=True, autoincrement=False),  # the comment's id there
    Column("comment_id", Key, nullable=False),
    Column("source_status", Key, nullable=False),  # as last seen, to tell the source's changes from ours
    Column("awaits", BigInteger),  # the record of an orphan's parent
    sqlite_with_rowid=False,
)
partial_index("ix_import_links_orphans", import_links.c.origin, where=import_links.c.awaits.is_not(None))
