"""What retention last did, so that every worker reports it, whoever ran it."""

from sqlalchemy import BigInteger, Column, Table

from vetka.store.tables import Time, metadata

last_purge = Table(
    "last_purge",
    metadata,
    Column("started_at", Time, primary_key=True, autoincrement=False),
    Column("finished_at", Time, nullable=False),
    Column("anonymised", BigInteger, nullable=False),
)
