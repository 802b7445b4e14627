"""Checks of the stored data, each with its repair where what is right can be derived."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from vetka.actions import repair
from vetka.domain.actors import Actor, Permission
from vetka.domain.comments import Comment
from vetka.domain.findings import Finding
from vetka.domain.paths import KEY_SIZE, ancestor_id, path_key
from vetka.domain.settings import invalid_keys
from vetka.domain.tree import belongs_in_tree
from vetka.site import Site
from vetka.store import checks, migrations, tallies, votes
from vetka.store.site import stored_settings
from vetka.store.sql import Tx

_TREE_FAULTS = {
    "ORPHAN": "Replies whose parent is missing, or is in another thread. A repair makes them roots.",
    "PATH": "Comments whose path or root does not follow from their parent.",
    "DEPTH": "Comments whose depth does not follow from their parent.",
    "REPLY_COUNT": "Comments with a wrong number of replies.",
    "VISIBILITY": "Comments that are wrongly in, or out of, the public tree.",
}
_RESTORE = "Restore a backup."


def examine_storage(site: Site, actor: Actor) -> list[Finding]:
    """The file and the schema. Other checks are neither sound nor quick until these pass."""
    actor.require(Permission.MANAGE)
    if (revision := migrations.current_revision(site.db)) != migrations.REVISIONS[-1]:
        message = "The schema is not up to date. `vetka migrate` also mends this."
        return [Finding("MIGRATIONS", message, [revision], partial(migrations.migrate, site.db))]
    damaged = partial(Finding, "FILE_DAMAGED", f"The database is damaged. {_RESTORE}")
    try:
        with site.db.read() as tx:
            if faults := checks.file_faults(tx):
                return [damaged(faults)]
            if tables := checks.missing_tables(tx):
                return [Finding("TABLE_MISSING", f"Tables of the schema are missing. {_RESTORE}", tables)]
            indexes = [index.name for index in checks.missing_indexes(tx)]
    except site.db.driver.errors as error:
        return [damaged([error])]
    missing = Finding("INDEX_MISSING", "Indexes are missing.", indexes, partial(repair.create_indexes, site))
    return [missing] if indexes else []


def examine_data(site: Site, actor: Actor) -> list[Finding]:
    """From one snapshot, in the order in which they are to be repaired."""
    actor.require(Permission.MANAGE)
    with site.db.read() as tx:
        found = [*_threads(site, tx), *_derived(site, tx), *_beyond_repair(tx)]
    return [finding for finding in found if finding.subjects]


def _threads(site: Site, tx: Tx) -> Iterator[Finding]:
    aliases = checks.bad_aliases(tx)
    message = "Old names that hold comments, or that lead to another old name."
    yield Finding("ALIAS", message, aliases.values(), partial(repair.settle_aliases, site, aliases))

    faulty: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for row in checks.places(tx):
        for code in _faults(row):
            faulty[code][row.id] = row.target_id
    for code, message in _TREE_FAULTS.items():
        threads = set(faulty[code].values())
        yield Finding(code, message, faulty[code], partial(repair.rebuild_threads, site, threads))

    totals = checks.wrong_totals(tx)
    message = "Threads with a wrong number of comments."
    yield Finding("TOTAL", message, totals.values(), partial(repair.rebuild_threads, site, totals))


def _faults(row: checks.Placed) -> Iterator[str]:
    if row.parent_id and row.parent_target_id != row.target_id:
        yield "ORPHAN"
    else:
        path = (row.parent_path or b"") + path_key(row.created_at, row.id)
        if row.path != path or row.root_id != (ancestor_id(path, 0) if row.parent_id else row.id):
            yield "PATH"
        elif row.depth != len(path) // KEY_SIZE - 1:
            yield "DEPTH"
    if row.reply_count != row.counted_replies:
        yield "REPLY_COUNT"
    elif row.in_tree != (row.status == "approved" or belongs_in_tree(_as_comment(row))):
        yield "VISIBILITY"


def _as_comment(row: checks.Placed) -> Comment:
    state = {"was_public": row.was_public, "is_spam": row.is_spam, "reply_count": row.reply_count}
    return Comment(row.id, row.target_id, row.created_at, row.status, "")._replace(**state)  # type: ignore[arg-type]


def _derived(site: Site, tx: Tx) -> Iterator[Finding]:
    ids = checks.unwiped(tx)
    message = "Deleted comments that still hold a text or a guest's details."
    yield Finding("NOT_WIPED", message, ids, partial(repair.wipe_deleted, site, ids))
    ids = checks.unindexed(tx)
    message = "Comments that search cannot find."
    yield Finding("SEARCH_MISSING", message, ids, partial(repair.index_comments, site, ids))
    seqs = checks.stale_terms(tx)
    message = "Search entries for texts that are gone."
    yield Finding("SEARCH_STALE", message, seqs, partial(repair.drop_stale_terms, site, seqs))
    message = "Comments with a wrong number of votes."
    yield Finding("VOTES", message, votes.miscounted(tx), partial(repair.recount_votes, site))
    days = tallies.wrong_days(tx)
    subjects = [f"on {days} of the days"] if days else []
    yield Finding(
        "QUEUE_SIZES", "The console's counts are wrong.", subjects, partial(repair.recount_queues, site)
    )


def _beyond_repair(tx: Tx) -> Iterator[Finding]:
    yield Finding(
        "REFERENCE", f"Rows refer to others that are missing. {_RESTORE}", list(checks.dangling(tx))
    )
    keys = [key for values in stored_settings(tx).values() for key in invalid_keys(values)]
    yield Finding("SETTING", "Stored settings are not valid. Use `vetka settings unset`.", keys)
