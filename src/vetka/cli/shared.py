"""What commands share: opening the site, and reporting."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from vetka.domain.clock import with_readable_times

if TYPE_CHECKING:
    from vetka.site import Site

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Report, and change nothing.")]
Step = Callable[[str], Callable[[int, int], None]]
"""Starts a named bar, and gives what to call with the work done and the whole."""

_MOST_FOLDED_ROWS = 500  # Rich takes a second to fit 3,000 rows to a terminal


def _migrate(site: Site) -> None:
    from vetka.store.migrations import migrate

    if migrate(site.db):
        say(f"Created a new database: {site.db.driver.location}")


def open_site(*, create: bool = False, upgrade: Callable[[Site], None] = _migrate) -> Site:
    """The configured site, with its schema up to date. Only with `create` may its database be new."""
    from vetka.config import Config
    from vetka.site import Site
    from vetka.store.migrations import REVISIONS, current_revision
    from vetka.telemetry import log_to_stderr

    site = Site(Config.load())
    log_to_stderr("critical")  # a database that cannot be opened gets one plain line, and no log line too
    revision = current_revision(site.db)
    log_to_stderr(site.config.log_level)
    if revision is None and not create:
        location = site.db.driver.location
        fail(f"There is no Vetka database at {location}. Check VETKA_DATA_DIR or VETKA_DATABASE_URL.")
    if revision != REVISIONS[-1]:
        upgrade(site)
    return site


def say(text: str) -> None:
    """Progress and remarks go to stderr, which leaves stdout to the result."""
    print(text, file=sys.stderr, flush=True)


def fail(text: str, exit_code: int = 1) -> NoReturn:
    say(f"Error: {printable(text)}")
    raise SystemExit(exit_code)


def printable(value: object) -> str:
    """Someone else's text, on one line and unable to steer the terminal."""
    text = "" if value is None else str(value)
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)


def print_json(value: object) -> None:
    import orjson

    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE))
    sys.stdout.flush()


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(map(printable, row)) for row in rows]
    if sys.stdout.isatty() and len(cells) <= _MOST_FOLDED_ROWS:
        _print_folded(headings, cells)
    else:
        _print_lines([headings, *cells])


def _print_folded(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(Text, row))
    Console().print(table)


def _print_lines(rows: Sequence[Sequence[str]]) -> None:
    from rich.cells import cell_len, set_cell_size

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(set_cell_size, row, widths, strict=True)).rstrip())


def print_records(headings: Sequence[str], records: Iterable[Mapping[str, Any]], as_json: bool) -> None:
    """As a JSON list, or as a table with a heading for each field."""
    rows = list(map(with_readable_times, records))
    if as_json:
        print_json(rows)
    else:
        print_table(headings, (list(row.values()) for row in rows))


@contextmanager
def progress_bars() -> Iterator[Step]:
    """Bars on a terminal, and silence elsewhere."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bars:

        def step(name: str) -> Callable[[int, int], None]:
            task = bars.add_task(name)
            return lambda done, total: bars.update(task, completed=done, total=total)

        yield step
