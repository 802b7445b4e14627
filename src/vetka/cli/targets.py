"""`vetka targets`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vetka.cli.shared import AsJson, DryRun, fail, open_site, print_json, print_table
from vetka.domain.actors import OPERATOR

if TYPE_CHECKING:
    from vetka.actions.move import Move

commands = typer.Typer()
group = typer.Typer(help="List, register, move and merge threads.", no_args_is_help=True)
commands.add_typer(group, name="targets")

Force = Annotated[bool, typer.Option("--force", help="Merge even a hidden thread into a published one.")]

_LISTED_MOVES = 50


@group.command("list")
def list_(
    commentable_type: Annotated[str | None, typer.Option("--type", help="Only those of this type.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the targets, with their approved comments and their old names."""
    from vetka.reading.targets import all_targets

    found = all_targets(open_site(create=True), OPERATOR, commentable_type)
    if as_json:
        hidden = ("id", "opened_at", "version")
        print_json(
            [{k: v for k, v in t._asdict().items() if k not in hidden} | {"aliases": a} for t, a in found]
        )
    else:
        rows = (
            (t.key, t.status + ", closed" * t.closed, t.total, t.title, " ".join(aliases))
            for t, aliases in found
        )
        print_table(("Target", "Status", "Comments", "Title", "Old names"), rows)


@group.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="CSV or JSON, with the admin API's fields for a target.")],
    encoding: Annotated[str | None, typer.Option(help="For a file that is not UTF-8.")] = None,
    as_json: AsJson = False,
) -> None:
    """Register or update targets in bulk."""
    from vetka.actions.targets import register_targets
    from vetka.importing.target_files import read_targets

    items = read_targets(file, encoding)
    done = register_targets(open_site(create=True), OPERATOR, items)
    if as_json:
        print_json(done)
    else:
        print(", ".join(f"{name} {count:,}" for name, count in done.items()).capitalize() + ".")


@group.command()
def move(
    source: Annotated[str | None, typer.Argument(metavar="FROM", help="TYPE:ID, or a page's URL.")] = None,
    destination: Annotated[str | None, typer.Argument(metavar="TO")] = None,
    map_file: Annotated[Path | None, typer.Option("--map", metavar="FILE", help="Lines of FROM,TO.")] = None,
    force: Force = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Move a thread, or merge it into the one at TO. The old name stays as an alias."""
    from vetka.actions.move import move_targets
    from vetka.importing.target_files import named, read_moves

    if map_file and not source:
        pairs = read_moves(map_file)
    elif source and destination and not map_file:
        pairs = [(named(source), named(destination))]
    else:
        fail("Give either FROM and TO, or --map FILE.")
    moves = move_targets(open_site(), OPERATOR, pairs, force=force, dry_run=dry_run)
    if not map_file and moves[0].reason:
        fail(f"Cannot move {moves[0].source}. {moves[0].reason}")
    _report(moves, dry_run, as_json)


@group.command()
def rehost(
    old: Annotated[str, typer.Argument(help="Such as https://old.example, or old.example/blog.")],
    new: str,
    force: Force = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Move every page's thread from one site's address to another's."""
    from vetka.actions import move as action

    moves, relinked = action.rehost(open_site(), OPERATOR, old, new, force=force, dry_run=dry_run)
    _report(moves, dry_run, as_json, relinked=relinked)


def _report(moves: list[Move], dry_run: bool, as_json: bool, **more: int) -> None:
    outcomes = Counter(move.outcome for move in moves)
    counts = dict.fromkeys(("moved", "merged", "unchanged", "refused"), 0) | dict(outcomes) | more
    if as_json:
        print_json({"dry_run": dry_run, **counts, "moves": moves})
    else:
        listed = [move for number, move in enumerate(moves) if number < _LISTED_MOVES or move.reason]
        if listed:
            rows = ((m.source, m.destination, m.comments, m.reason or m.outcome) for m in listed)
            print_table(("From", "To", "Comments", "Outcome"), rows)
        summary = ", ".join(f"{name} {count:,}" for name, count in counts.items()).capitalize()
        print(f"{summary}.{' This was a dry run: nothing was changed.' * dry_run}")
    if outcomes["refused"]:
        raise typer.Exit(1)
