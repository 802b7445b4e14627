"""`vetka export`, `backup` and `doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from vetka.cli.shared import AsJson, open_site, print_json, printable, progress_bars, say
from vetka.domain.actors import OPERATOR

commands = typer.Typer()


@commands.command()
def export(
    file: Annotated[Path, typer.Argument(help="The file to write. A name that ends in .gz is gzipped.")],
    as_json: AsJson = False,
) -> None:
    """Write the whole site as JSON Lines, which `import-legacy --source=vetka` reads on either database."""

    from vetka.reading.export import export_site

    site = open_site()
    with progress_bars() as step:
        rows = export_site(site, OPERATOR, file, step("Exporting"))
    if as_json:
        print_json({"file": str(file), "bytes": file.stat().st_size, "rows": rows})
    else:
        print(f"Exported {rows['comments']:,} comments to {file}.")
    say("It holds people's addresses and the site's secret key. Keep it private.")


@commands.command()
def backup(file: Annotated[Path, typer.Argument(help="The file to write.")], as_json: AsJson = False) -> None:
    """Copy the SQLite database, while the server runs. Restore it as vetka.db in an empty data folder."""
    from vetka.reading.export import back_up

    back_up(open_site(), OPERATOR, file)
    if as_json:
        print_json({"file": str(file), "bytes": file.stat().st_size})
    else:
        print(f"Backed up to {file}.")


@commands.command()
def doctor(
    repair: Annotated[bool, typer.Option("--repair", help="Mend what can be derived.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the database, the jobs and the configuration. Exit with 1 if there is a problem."""
    from vetka.jobs.checkup import check_up

    checkup = check_up(open_site(upgrade=lambda site: None), OPERATOR, repair=repair)
    if as_json:
        lists = {name: [finding.as_json() for finding in found] for name, found in checkup._asdict().items()}
        print_json({"ok": not checkup.problems, **lists})
    else:
        for label, found in (
            ("Repaired", checkup.repaired),
            ("Warning", checkup.warnings),
            ("Problem", checkup.problems),
        ):
            for finding in found:
                print(f"{label} {finding.code} ({len(finding.subjects):,}): {finding.message}")
                print(*(f"  {printable(example)}" for example in dict.fromkeys(finding.examples)), sep="\n")
        if not checkup.problems:
            print("No problems remain." if checkup.repaired else "No problems found.")
        elif any(finding.repair for finding in checkup.problems):
            print("Make a backup, and then run `vetka doctor --repair`.")
    if checkup.problems:
        raise typer.Exit(1)
