"""Work that is owed to the outside world, and the clocks that background work runs by."""

from sqlalchemy import Column, Table, Text

from vetka.store.tables import Key, Time, counter, metadata, partial_index

outbox = Table(
    "outbox",
    metadata,
    Column("id", Key, primary_key=True),
    Column("created_at", Time, nullable=False),
    Column("channel", Key, nullable=False),
    Column("kind", Key, nullable=False),
    Column("payload", Text, nullable=False),  # JSON
    Column("recipient", Key),  # jobs that share one leave as one digest; never an address
    counter("attempts"),
    Column("due_at", Time),  # the next attempt, or the end of the lease; empty for a dead letter
    Column("lease", Key),  # names the claim that is delivering it
    Column("error", Text),
    sqlite_with_rowid=False,
)

_o = outbox.c
partial_index("ix_outbox_due", _o.channel, _o.due_at, _o.id, where=_o.due_at.is_not(None))
partial_index("ix_outbox_recipient", _o.recipient, _o.due_at, where=_o.recipient.is_not(None))
partial_index("ix_outbox_dead", _o.created_at, _o.id, where=_o.due_at.is_(None))

# When each recipient's latest digest left, or will leave.
digests = Table(
    "digests",
    metadata,
    Column("recipient", Key, primary_key=True),
    Column("due_at", Time, nullable=False),
)

schedule = Table(
    "schedule",
    metadata,
    Column("task", Key, primary_key=True),
    Column("due_at", Time, nullable=False),  # the next run, or the end of the lease
    Column("lease", Key),
)
