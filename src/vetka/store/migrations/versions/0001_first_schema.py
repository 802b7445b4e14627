"""The first schema. It stands on its own, so that later changes to `store.tables` leave it as it is."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    _create_tables()
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE comment_search USING fts5(terms, tokenize=ascii, detail=none, columnsize=0)"
        )
        # Each commit adds a segment. Merging eight at a time, not four, rewrites each term less often.
        op.execute("INSERT INTO comment_search (comment_search, rank) VALUES ('automerge', 8)")
        # A long transaction adds one for each megabyte of terms, unless it may hold more in memory.
        op.execute("INSERT INTO comment_search (comment_search, rank) VALUES ('hashsize', 8388608)")
    else:
        op.execute("CREATE TABLE comment_search (rowid bigint PRIMARY KEY, terms tsvector NOT NULL)")
        op.execute("CREATE INDEX ix_comment_search_terms ON comment_search USING gin (terms)")
    site = sa.table("site", sa.column("id"), sa.column("secret_key"))
    op.execute(site.insert().values(id=1, secret_key=secrets.token_urlsafe(32)))


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def _counter(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.BigInteger, nullable=False, server_default=sa.text("0"))


def _is_set(name: str) -> sa.ColumnElement[bool]:
    return sa.column(name).is_not(None)


def _index(name: str, table: str, columns: list[str], where: object = None) -> None:
    op.create_index(name, table, columns, sqlite_where=where, postgresql_where=where)


def _create_tables() -> None:
    op.create_table(
        "accounts",
        sa.Column("id", KEY),
        sa.Column("email", KEY, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", KEY, nullable=False),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("password_hash", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_accounts"),
        sa.UniqueConstraint("email", name="uq_accounts_email"),
    )
    op.create_table(
        "announced",
        sa.Column("comment_id", KEY),
        sa.PrimaryKeyConstraint("comment_id", name="pk_announced"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "api_tokens",
        sa.Column("id", KEY),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", KEY, nullable=False),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("digest", KEY, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_api_tokens"),
        sa.UniqueConstraint("digest", name="uq_api_tokens_digest"),
    )
    op.create_table(
        "audit",
        sa.Column("seq", SERIAL),
        sa.Column("id", KEY, nullable=False),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("actor", KEY, nullable=False),
        sa.Column("action", KEY, nullable=False),
        sa.Column("subject", KEY, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("seq", name="pk_audit"),
    )
    _index("ix_audit_created", "audit", ["created_at", "id"])
    op.create_table(
        "authors",
        sa.Column("id", SERIAL),
        sa.Column("issuer", KEY, nullable=False),
        sa.Column("subject", KEY, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("email", sa.Text),
        _flag("email_verified"),
        sa.Column("as_of", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_authors"),
        sa.UniqueConstraint("issuer", "subject", name="uq_authors_issuer"),
    )
    op.create_table(
        "bans",
        sa.Column("id", KEY),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("kind", KEY, nullable=False),
        sa.Column("digest", KEY, nullable=False),
        sa.Column("label", sa.Text),
        sa.Column("expires_at", sa.BigInteger),
        sa.PrimaryKeyConstraint("id", name="pk_bans"),
        sa.UniqueConstraint("digest", name="uq_bans_digest"),
    )
    _index("ix_bans_created", "bans", ["created_at", "id"])
    op.create_table(
        "closing",
        sa.Column("id", sa.Integer, autoincrement=False),
        sa.Column("announced_until", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_closing"),
    )
    op.create_table(
        "digests",
        sa.Column("recipient", KEY),
        sa.Column("due_at", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("recipient", name="pk_digests"),
    )
    op.create_table(
        "forgotten",
        sa.Column("digest", KEY),
        sa.Column("forgotten_at", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_forgotten"),
    )
    op.create_table(
        "import_links",
        sa.Column("origin", sa.BigInteger, autoincrement=False),
        sa.Column("record", sa.BigInteger, autoincrement=False),
        sa.Column("comment_id", KEY, nullable=False),
        sa.Column("source_status", KEY, nullable=False),
        sa.Column("awaits", sa.BigInteger),
        sa.PrimaryKeyConstraint("origin", "record", name="pk_import_links"),
        sqlite_with_rowid=False,
    )
    _index("ix_import_links_orphans", "import_links", ["origin"], _is_set("awaits"))
    op.create_table(
        "last_purge",
        sa.Column("started_at", sa.BigInteger, autoincrement=False),
        sa.Column("finished_at", sa.BigInteger, nullable=False),
        sa.Column("anonymised", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("started_at", name="pk_last_purge"),
    )
    op.create_table(
        "listed_words",
        sa.Column("list", KEY),
        sa.Column("position", sa.Integer, autoincrement=False),
        sa.Column("entry", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("list", "position", name="pk_listed_words"),
    )
    op.create_table(
        "live_changes",
        sa.Column("target_id", sa.BigInteger, autoincrement=False),
        sa.Column("version", sa.BigInteger, autoincrement=False),
        sa.Column("listed", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("target_id", "version", name="pk_live_changes"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "outbox",
        sa.Column("id", KEY),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("channel", KEY, nullable=False),
        sa.Column("kind", KEY, nullable=False),
        sa.Column("payload", sa.Text, nullable=False),
        sa.Column("recipient", KEY),
        _counter("attempts"),
        sa.Column("due_at", sa.BigInteger),
        sa.Column("lease", KEY),
        sa.Column("error", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_outbox"),
        sqlite_with_rowid=False,
    )
    _index("ix_outbox_dead", "outbox", ["created_at", "id"], ~_is_set("due_at"))
    _index("ix_outbox_due", "outbox", ["channel", "due_at", "id"], _is_set("due_at"))
    _index("ix_outbox_recipient", "outbox", ["recipient", "due_at"], _is_set("recipient"))
    op.create_table(
        "rate_hits",
        sa.Column("bucket", KEY),
        sa.Column("number", sa.BigInteger, autoincrement=False),
        sa.Column("expires_at", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("bucket", "number", name="pk_rate_hits"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "receipts",
        sa.Column("comment_id", KEY, nullable=False),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        _flag("published"),
        sa.Column("content", KEY, nullable=False),
        sa.Column("idempotency_key", KEY),
    )
    _index("ix_receipts_content", "receipts", ["content", "created_at"])
    _index("ix_receipts_key", "receipts", ["idempotency_key"], _is_set("idempotency_key"))
    op.create_table(
        "schedule",
        sa.Column("task", KEY),
        sa.Column("due_at", sa.BigInteger, nullable=False),
        sa.Column("lease", KEY),
        sa.PrimaryKeyConstraint("task", name="pk_schedule"),
    )
    op.create_table(
        "settings",
        sa.Column("commentable_type", KEY),
        sa.Column("key", KEY),
        sa.Column("value", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("commentable_type", "key", name="pk_settings"),
    )
    op.create_table(
        "site",
        sa.Column("id", sa.Integer, autoincrement=False),
        sa.Column("secret_key", sa.Text, nullable=False),
        _counter("version"),
        _counter("settings_version"),
        sa.PrimaryKeyConstraint("id", name="pk_site"),
    )
    op.create_table(
        "spam_examples",
        sa.Column("comment_id", KEY),
        _flag("is_spam"),
        sa.Column("learned_at", sa.BigInteger, nullable=False),
        sa.Column("features", sa.LargeBinary),
        sa.PrimaryKeyConstraint("comment_id", name="pk_spam_examples"),
    )
    _index("ix_spam_examples_class", "spam_examples", ["is_spam", "learned_at", "comment_id"])
    op.create_table(
        "spam_marks",
        sa.Column("name", KEY),
        _counter("value"),
        sa.PrimaryKeyConstraint("name", name="pk_spam_marks"),
    )
    op.create_table(
        "spam_model",
        sa.Column("smaller_class", sa.Integer, autoincrement=False),
        sa.Column("weights", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("smaller_class", name="pk_spam_model"),
    )
    op.create_table(
        "tallies",
        sa.Column("day", SERIAL, autoincrement=False),
        _counter("pending"),
        _counter("approved"),
        _counter("rejected"),
        _counter("spam"),
        _counter("deleted"),
        sa.PrimaryKeyConstraint("day", name="pk_tallies"),
    )
    op.create_table(
        "targets",
        sa.Column("id", SERIAL),
        sa.Column("name", KEY, nullable=False),
        sa.Column("commentable_type", KEY, nullable=False),
        sa.Column("commentable_id", KEY, nullable=False),
        sa.Column("status", KEY, nullable=False),
        sa.Column("title", sa.Text),
        sa.Column("url", sa.Text),
        sa.Column("owner_email", sa.Text),
        _flag("closed"),
        sa.Column("opened_at", sa.BigInteger, nullable=False),
        _counter("total"),
        _counter("version"),
        sa.Column("moved_to", SERIAL),
        sa.PrimaryKeyConstraint("id", name="pk_targets"),
        sa.ForeignKeyConstraint(["moved_to"], ["targets.id"], name="fk_targets_moved_to"),
        sa.UniqueConstraint("name", name="uq_targets_name"),
    )
    op.create_table(
        "undo",
        sa.Column("step", KEY),
        sa.Column("comment_id", KEY),
        sa.Column("actor", KEY, nullable=False),
        sa.Column("lock_version", sa.Integer, nullable=False),
        sa.Column("status", KEY, nullable=False),
        _flag("is_spam"),
        _flag("was_public"),
        sa.Column("decided_at", sa.BigInteger),
        sa.Column("rejected_at", sa.BigInteger),
        sa.Column("pinned_at", sa.BigInteger),
        sa.Column("reports", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("step", "comment_id", name="pk_undo"),
    )
    _index("ix_undo_actor", "undo", ["actor", "step"])
    _index("ix_undo_comment", "undo", ["comment_id", "step"])
    op.create_table(
        "comments",
        sa.Column("seq", SERIAL, autoincrement=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("target_id", SERIAL, nullable=False),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("status", KEY, nullable=False),
        sa.Column("parent_id", KEY),
        sa.Column("reply_to_id", KEY),
        sa.Column("root_id", KEY, nullable=False),
        sa.Column("depth", sa.Integer, nullable=False),
        sa.Column("path", sa.LargeBinary, nullable=False),
        _flag("in_tree"),
        _counter("reply_count"),
        _counter("rank"),
        sa.Column("pinned_at", sa.BigInteger),
        sa.Column("author_id", SERIAL),
        sa.Column("guest_name", sa.Text),
        sa.Column("guest_email", sa.Text),
        sa.Column("guest_email_key", KEY),
        sa.Column("guest_id", KEY),
        _flag("is_staff"),
        sa.Column("network_hash", KEY),
        sa.Column("locale", KEY),
        _flag("is_spam"),
        _flag("was_public"),
        _flag("deleted_by_author"),
        sa.Column("decided_at", sa.BigInteger),
        sa.Column("rejected_at", sa.BigInteger),
        sa.Column("anonymised_at", sa.BigInteger),
        sa.Column("held_reasons", sa.Text),
        sa.Column("text_hash", KEY),
        sa.Column("page_title", sa.Text),
        sa.Column("lock_version", sa.Integer, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("seq", name="pk_comments"),
        sa.ForeignKeyConstraint(["author_id"], ["authors.id"], name="fk_comments_author_id"),
        sa.ForeignKeyConstraint(
            ["parent_id"],
            ["comments.id"],
            name="fk_comments_parent_id",
            deferrable=True,
            initially="DEFERRED",
        ),
        sa.ForeignKeyConstraint(["target_id"], ["targets.id"], name="fk_comments_target_id"),
        sa.UniqueConstraint("id", name="uq_comments_id"),
    )
    _index("ix_comments_author", "comments", ["author_id", "target_id"], _is_set("author_id"))
    _index("ix_comments_email", "comments", ["guest_email_key", "created_at"], _is_set("guest_email_key"))
    _index("ix_comments_guest", "comments", ["guest_id", "target_id"], _is_set("guest_id"))
    _index("ix_comments_history", "comments", ["author_id", "created_at"], _is_set("author_id"))
    _index("ix_comments_network", "comments", ["network_hash"], _is_set("network_hash"))
    _index("ix_comments_pinned", "comments", ["target_id", "pinned_at"], _is_set("pinned_at"))
    _index(
        "ix_comments_replies",
        "comments",
        ["parent_id", "path"],
        sa.column("in_tree", sa.Boolean) & _is_set("parent_id"),
    )
    _index(
        "ix_comments_roots",
        "comments",
        ["target_id", "path"],
        sa.column("in_tree", sa.Boolean) & ~_is_set("parent_id"),
    )
    _index("ix_comments_status", "comments", ["status", "created_at", "id", "is_spam"])
    _index("ix_comments_target", "comments", ["target_id", "status", "created_at"])
    _index("ix_comments_text", "comments", ["text_hash", "created_at"], _is_set("text_hash"))
    _index(
        "ix_comments_thread",
        "comments",
        ["target_id", "root_id", "path", "depth"],
        sa.column("in_tree", sa.Boolean) & _is_set("parent_id"),
    )
    _index(
        "ix_comments_top",
        "comments",
        ["target_id", "rank", "path"],
        sa.column("in_tree", sa.Boolean) & ~_is_set("parent_id"),
    )
    op.create_table(
        "import_threads",
        sa.Column("origin", sa.BigInteger, autoincrement=False),
        sa.Column("target_id", SERIAL, nullable=False),
        sa.PrimaryKeyConstraint("origin", name="pk_import_threads"),
        sa.ForeignKeyConstraint(["target_id"], ["targets.id"], name="fk_import_threads_target_id"),
        sqlite_with_rowid=False,
    )
    _index("ix_import_threads_target", "import_threads", ["target_id"])
    op.create_table(
        "reader_sessions",
        sa.Column("digest", KEY),
        sa.Column("author_id", SERIAL, nullable=False),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("expires_at", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_reader_sessions"),
        sa.ForeignKeyConstraint(
            ["author_id"], ["authors.id"], name="fk_reader_sessions_author_id", ondelete="CASCADE"
        ),
    )
    _index("ix_reader_sessions_author", "reader_sessions", ["author_id"])
    _index("ix_reader_sessions_expiry", "reader_sessions", ["expires_at"])
    op.create_table(
        "sessions",
        sa.Column("digest", KEY),
        sa.Column("account_id", KEY),
        sa.Column("expires_at", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_sessions"),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_sessions_account_id"),
    )
    op.create_table(
        "subscriptions",
        sa.Column("target_id", SERIAL),
        sa.Column("author_id", SERIAL),
        sa.Column("mode", KEY, nullable=False),
        sa.Column("locale", KEY, nullable=False),
        sa.PrimaryKeyConstraint("target_id", "author_id", name="pk_subscriptions"),
        sa.ForeignKeyConstraint(
            ["author_id"], ["authors.id"], name="fk_subscriptions_author_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["target_id"], ["targets.id"], name="fk_subscriptions_target_id", ondelete="CASCADE"
        ),
    )
    _index("ix_subscriptions_author", "subscriptions", ["author_id"])
    op.create_table(
        "reports",
        sa.Column("id", KEY),
        sa.Column("comment_id", KEY, nullable=False),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("status", KEY, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("reporter_author_id", SERIAL),
        sa.Column("reporter", KEY),
        sa.PrimaryKeyConstraint("id", name="pk_reports"),
        sa.ForeignKeyConstraint(["comment_id"], ["comments.id"], name="fk_reports_comment_id"),
        sa.ForeignKeyConstraint(["reporter_author_id"], ["authors.id"], name="fk_reports_reporter_author_id"),
        sa.UniqueConstraint("comment_id", "reporter", name="uq_reports_comment_id"),
    )
    _index("ix_reports_status", "reports", ["status", "created_at", "id"])
    op.create_table(
        "votes",
        sa.Column("comment_id", KEY),
        sa.Column("voter", KEY),
        sa.Column("author_id", SERIAL),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("comment_id", "voter", name="pk_votes"),
        sa.ForeignKeyConstraint(["author_id"], ["authors.id"], name="fk_votes_author_id"),
        sa.ForeignKeyConstraint(["comment_id"], ["comments.id"], name="fk_votes_comment_id"),
        sqlite_with_rowid=False,
    )
    _index("ix_votes_author", "votes", ["author_id"], _is_set("author_id"))
