"""The first schema."""

import secrets

import sqlalchemy as sa
from alembic import op

from vetka.store.tables import whole_schema

revision = "0001"
down_revision = None


def upgrade() -> None:
    whole_schema().create_all(op.get_bind())
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE comment_search USING fts5(terms, tokenize=ascii, detail=none, columnsize=0)"
        )
    else:
        op.execute("CREATE TABLE comment_search (rowid bigint PRIMARY KEY, terms tsvector NOT NULL)")
        op.execute("CREATE INDEX ix_comment_search_terms ON comment_search USING gin (terms)")
    site = sa.table("site", sa.column("id"), sa.column("secret_key"))
    op.execute(site.insert().values(id=1, secret_key=secrets.token_urlsafe(32)))
