"""The first half of an import: the whole file is read, checked and staged, and the site is not touched."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from vetka.importing.dates import DateReader, Order
from vetka.importing.files import SourceFile, no_room
from vetka.importing.mapping import MAX_ID_LENGTH, Mapper
from vetka.importing.placing import placer
from vetka.importing.profile import Profile, load_profile
from vetka.importing.readers import fitting_profile, read_rows
from vetka.importing.records import BadFile, BadRow
from vetka.importing.report import Report
from vetka.importing.staging import Stage

OnProgress = Callable[[int, int], None]

# When every row fails in one of these ways, the fault is in the profile or the options.
_MISFITS = {"ID_MISSING", "TARGET_MISSING", "TARGET_INVALID", "DATE_INVALID", "ROW_INVALID"}
_REMEMBERED_THREADS = 20_000


@dataclass(frozen=True)
class Options:
    source: str
    file: Path
    site: str | None = None
    target: str | None = None
    map_file: Path | None = None
    encoding: str | None = None
    date_format: str | None = None
    timezone: str | None = None


@contextmanager
def prepared(
    options: Options, on_read: OnProgress = lambda done, total: None
) -> Iterator[tuple[Stage, Report]]:
    """The staged file, and the report so far. Raises BadFile for a file that cannot be imported."""
    profile = load_profile(options.source)
    places = placer(options.site, options.target, options.map_file)
    file = SourceFile(options.file, options.encoding or profile.encoding, on_read)
    profile = fitting_profile(profile, file)
    if profile.threads and profile.comments.thread_key:
        places = replace(places, shelf=profile.name)

    with ExitStack() as stack:

        def read(order: Order) -> tuple[Stage, Report, Order]:
            zone = options.timezone or profile.timezone
            dates = DateReader(options.date_format or profile.date_format, zone, order)
            stage = stack.enter_context(closing(Stage(profile.name)))
            return stage, _read(file, profile, Mapper(profile, dates), stage), dates.proven_order()

        try:
            stage, report, order = read("day")
            if order != "day":
                stage.close()
                stage, report, _ = read(order)
            stage.arrange(places, report)
        except (sqlite3.OperationalError, OSError) as error:
            raise no_room(error) from None
        _check_fit(file, profile, stage, report)
        on_read(1, 1)
        yield stage, report


def _read(file: SourceFile, profile: Profile, mapper: Mapper, stage: Stage) -> Report:
    report = Report()
    described: set[str] = set()
    for row in read_rows(file, profile, report.notes):
        if row.section == "threads":
            stage.add_thread(mapper.thread(row))
        elif row.section == "authors":
            stage.add_author(mapper.author(row))
        elif not mapper.ignores(row):
            thread_key = mapper.thread_key(row)
            try:
                stage.add_comment(mapper.comment(row, thread_key))
            except BadRow as failure:
                external_id = mapper.external_id(row)[:MAX_ID_LENGTH]
                report.skip(row.number, external_id, failure.code, str(failure))
                if failure.code == "NOT_A_COMMENT" and external_id:
                    stage.add_ping(thread_key, external_id)
                continue
            if thread_key not in described:
                if len(described) > _REMEMBERED_THREADS:
                    described.clear()
                described.add(thread_key)
                stage.add_thread(mapper.thread(row))
    if not mapper.found_texts and stage.added:
        raise BadFile(f"No comment in {file.path} has the text field of the profile {profile.name}.")
    return report


def _check_fit(file: SourceFile, profile: Profile, stage: Stage, report: Report) -> None:
    if stage.has_real_places():
        return
    if stage.size:
        raise BadFile(f"{file.path} names no thread's page. Check --source, or add --target or --map.")
    if not report.problems:
        report.notes.append("The file holds no comments.")
        return
    code, _ = Counter(problem.code for problem in report.problems).most_common(1)[0]
    if code in _MISFITS:
        first = next(problem for problem in report.problems if problem.code == code)
        hint = " Check --source." if code == "ID_MISSING" else ""
        raise BadFile(
            f"No row of {file.path} can be imported as {profile.name}. Row {first.row}: {first.message}{hint}"
        )
