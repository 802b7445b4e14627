"""`import-legacy --source=vetka`: a portable export goes back in, with the same ids.

It only adds. What is here already stays as it is, so an old export undoes no deletion or decision.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby

from vetka.actions.batches import announce, batches, in_bulk, perform_steps
from vetka.actions.unit import Unit, perform
from vetka.domain.actors import Actor, Permission
from vetka.importing.export_file import ExportFile, Line
from vetka.importing.report import Report
from vetka.importing.restored_rows import Restorer
from vetka.reading.export import key_check
from vetka.site import Site
from vetka.store import comments, portable, spam, spam_examples
from vetka.store.site import expire_everything

_STARTED, _FINISHED = "restore.started", "restore.finished"
_ROWS_IN_STEP = 400


def restore(
    site: Site,
    actor: Actor,
    file: ExportFile,
    *,
    dry_run: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """The report counts comments. The audit log marks the start, from which a killed run is taken up."""
    actor.require(Permission.MANAGE)
    file.source.on_read = on_progress
    export_id = file.header.id
    with site.db.read() as tx:
        fresh: portable.Record = {"is_new": portable.is_unused(tx), "first_seq": comments.next_seq(tx)}
        stage, start = portable.last_entry(tx, export_id) or (None, fresh)
    dry_run = dry_run or stage == _FINISHED
    if stage != _STARTED:
        start = fresh
        if not dry_run:
            perform(site, lambda unit: unit.audit(actor, _STARTED, export_id, **fresh))

    restorer = Restorer(start["is_new"], start["first_seq"], dry_run=dry_run)
    with in_bulk(site) as bulk:
        _take_all(bulk, restorer, _steps(file))
    if not dry_run:
        announce(site, restorer.changed_threads)
        perform(site, partial(_finish, actor, export_id))
    if stage != _FINISHED:
        restorer.report.notes += _notes(site, file, start["is_new"], dry_run)
    restorer.report.problems.sort(key=lambda problem: problem.row)
    return restorer.report


def _steps(file: ExportFile) -> Iterator[list[Line]]:
    for _, lines in groupby(file.rows(), lambda line: line.table):
        yield from batches(lines, _ROWS_IN_STEP)


def _take_all(site: Site, restorer: Restorer, steps: Iterator[list[Line]]) -> None:
    def take_next(unit: Unit) -> bool:
        if lines := next(steps, None):
            restorer.take(unit, lines)
        return bool(lines)

    if restorer.dry_run:
        for lines in steps:
            with site.db.read() as tx:
                restorer.take(Unit(site, tx), lines)
    else:
        while perform_steps(site, take_next):
            pass


def _finish(actor: Actor, export_id: str, unit: Unit) -> None:
    """Make running workers read the settings, the word lists and the filter's examples again."""
    expire_everything(unit.tx)
    spam.note_word_list_change(unit.tx)
    spam_examples.note_change(unit.tx)
    unit.audit(actor, _FINISHED, export_id)


def _notes(site: Site, file: ExportFile, is_new: bool, dry_run: bool) -> list[str]:
    notes = []
    if not is_new:
        notes.append(
            "This database was already in use, so it keeps its own settings, staff, tokens, bans, "
            "subscriptions, audit log and secret key."
        )
    elif not (site.config.secret_key or dry_run):
        notes.append("The export's secret key is now this site's. Restart any server that is running on it.")
        vars(site).pop("secret", None)  # a cached property
    will_adopt = is_new and dry_run and not site.config.secret_key
    if not will_adopt and key_check(site) != file.header.key_check:
        notes.append(
            "The export was made under another secret key, so its bans, guests' author tokens and list of "
            "forgotten people are not recognised here. For a move, give both sites the same VETKA_SECRET_KEY."
        )
    return notes
