"""`vetka import-legacy`."""

import gc
import io
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vetka.cli.shared import (
    AsJson,
    DryRun,
    Step,
    fail,
    open_site,
    print_json,
    print_table,
    printable,
    progress_bars,
    say,
)
from vetka.domain.actors import OPERATOR

if TYPE_CHECKING:
    from vetka.config import Config
    from vetka.importing.preparing import Options
    from vetka.importing.report import Report
    from vetka.site import Site


commands = typer.Typer()

_SOURCES = "wordpress, disqus, vk, isso, remark42, commento, artalk, csv, json, vetka, or a TOML file."
_LISTED_PROBLEMS = 200
_LISTED_HOSTS = 20


def _option(name: str, metavar: str, text: str) -> object:
    return typer.Option(name, metavar=metavar, help=text)


@commands.command("import-legacy")
def import_legacy(
    file: Annotated[Path, typer.Argument(help="The export, plain or gzipped.")],
    source: Annotated[str, _option("--source", "PROFILE", _SOURCES)],
    dry_run: DryRun = False,
    site: Annotated[str | None, _option("--site", "URL", "Completes pages given as paths.")] = None,
    target: Annotated[str | None, _option("--target", "TYPE:ID", "The thread, where none is named.")] = None,
    map_file: Annotated[Path | None, _option("--map", "FILE", "Lines of: old URL or id, TYPE:ID.")] = None,
    owners: Annotated[list[str] | None, _option("--owner", "NAME", "Mark this author as staff.")] = None,
    encoding: Annotated[str | None, _option("--encoding", "NAME", "For a file that is not UTF-8.")] = None,
    date_format: Annotated[str | None, _option("--date-format", "FORMAT", "Such as '%d/%m/%Y'.")] = None,
    timezone: Annotated[str | None, _option("--timezone", "NAME", "For dates with no zone.")] = None,
    as_json: AsJson = False,
) -> None:
    """Bring in comments from another system. Running it again updates, and never duplicates."""
    # An import makes millions of tuples and hardly any cycles, so the collector need seldom look.
    gc.set_threshold(500_000, 50)

    from vetka.config import Config
    from vetka.importing.preparing import Options

    options = Options(source, file, site, target, map_file, encoding, date_format, timezone)
    if source == "vetka" and (owners or options != Options(source, file)):
        fail("--source=vetka restores a site as it was, and takes only --dry-run and --json.")
    config = Config.load()
    with progress_bars() as step:
        if source == "vetka":
            report = _restore(config, file, dry_run, step)
        else:
            report = _import(config, options, owners or [], dry_run, step)
    gc.freeze()  # or the interpreter would look through everything as it exits
    report.notes += _foreign_hosts(config, report)
    if as_json:
        for note in report.notes:
            say(printable(note))
        print_json(report.as_json())
    else:
        _print_report(report, dry_run)


def _import(config: Config, options: Options, owners: list[str], dry_run: bool, step: Step) -> Report:
    from vetka.importing.loader import load
    from vetka.importing.preparing import prepared

    with prepared(options, step("Reading")) as (stage, report), _opened(config, dry_run) as site:
        on_progress = step("Comparing" if dry_run else "Importing")
        load(site, OPERATOR, stage, report, owners=owners, dry_run=dry_run, on_progress=on_progress)
    return report


def _restore(config: Config, file: Path, dry_run: bool, step: Step) -> Report:
    from vetka.importing.export_file import ExportFile
    from vetka.importing.restoring import restore

    export = ExportFile(file)
    with _opened(config, dry_run) as site:
        return restore(site, OPERATOR, export, dry_run=dry_run, on_progress=step("Restoring"))


@contextmanager
def _opened(config: Config, dry_run: bool) -> Iterator[Site]:
    """The configured site. A dry run creates no database, so with none it gets a throwaway one."""
    from tempfile import TemporaryDirectory

    from vetka.config import Config
    from vetka.site import Site
    from vetka.store.migrations import current_revision, migrate

    if dry_run and current_revision(Site(config).db) is None:
        with TemporaryDirectory() as folder:
            site = Site(Config.load(data_dir=Path(folder), database_url=None))
            migrate(site.db)
            with closing(site.db):
                yield site
    else:
        site = open_site(create=True)
        with closing(site.db):
            yield site


def _foreign_hosts(config: Config, report: Report) -> list[str]:
    hosts = [host for host, _ in report.page_hosts.most_common() if not config.is_our_page(f"https://{host}")]
    ours = config.sites[0] if config.sites else "https://YOUR-SITE"
    return [
        f"{host} is not in VETKA_SITES. Add it there, or move its threads: "
        f"vetka targets rehost https://{host} {ours}"
        for host in hosts[:_LISTED_HOSTS]
    ]


def _print_report(report: Report, dry_run: bool) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # the import is done, whatever the terminal can show
        sys.stdout.reconfigure(errors="replace")
    if problems := report.problems:
        print_table(("Row", "Id", "Problem", "Reason"), map(astuple, problems[:_LISTED_PROBLEMS]))
        if len(problems) > _LISTED_PROBLEMS:
            totals = Counter(problem.code for problem in problems).most_common()
            print(f"In all: {', '.join(f'{n:,} {code}' for code, n in totals)}. --json lists every one.")
        print()
    if hosts := report.hosts.most_common(_LISTED_HOSTS):
        print_table(("Host", "Comments"), ((host, f"{count:,}") for host, count in hosts))
        print()
    counts = report.read, report.created, report.updated, report.skipped, len(problems)
    print_table(("Read", "Created", "Updated", "Skipped", "Problems"), [[f"{count:,}" for count in counts]])
    for note in report.notes:
        print(f"\n{printable(note)}")
    if dry_run:
        print("\nThis was a dry run: nothing was changed.")
