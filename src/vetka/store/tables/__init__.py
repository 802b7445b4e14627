"""The schema as it is today, one module for each area. Migrations are tested against it."""

import importlib
import pkgutil
from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, MetaData, Text, false, text

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
    }
)

Serial = BigInteger().with_variant(Integer(), "sqlite")
"""A primary key that the database numbers. In SQLite only `INTEGER` becomes the row id."""

Key = Text().with_variant(Text(collation="C"), "postgresql")
"""Text that is compared and ordered by its bytes: ids, hashes and statuses."""

Time = BigInteger()
"""Microseconds since the epoch."""


def flag(name: str) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default=false())


def counter(name: str) -> Column[int]:
    return Column(name, BigInteger, nullable=False, server_default=text("0"))


def partial_index(name: str, *columns: Any, where: Any) -> Index:
    return Index(name, *columns, sqlite_where=where, postgresql_where=where)


def whole_schema() -> MetaData:
    """The metadata, with every area's tables in it."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return metadata
