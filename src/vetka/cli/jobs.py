"""`vetka jobs`."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from vetka.cli.shared import AsJson, fail, open_site, print_json, print_records, say
from vetka.domain.actors import OPERATOR
from vetka.domain.ids import NIL, parse_id

commands = typer.Typer()
group = typer.Typer(help="See what awaits delivery, and retry what failed.", no_args_is_help=True)
commands.add_typer(group, name="jobs")

_Ids = Annotated[list[str] | None, typer.Argument(help="As `vetka jobs dead` lists them.")]
_All = Annotated[bool, typer.Option("--all", help="Every dead letter.")]


@group.command()
def status(as_json: AsJson = False) -> None:
    """Show what each channel has yet to deliver."""
    from vetka.reading.deliveries import read_backlogs

    headings = ("Channel", "Waiting", "Dead", "Waiting since")
    _show(read_backlogs(open_site(), OPERATOR), headings, "Everything has been delivered.", as_json)


@group.command()
def dead(limit: Annotated[int, typer.Option(min=1, max=100_000)] = 100, as_json: AsJson = False) -> None:
    """List the deliveries that were given up, newest first."""
    from vetka.reading.deliveries import list_dead_letters

    listing = list_dead_letters(open_site(), OPERATOR, None, limit)
    headings = ("Id", "Created", "Channel", "Kind", "Attempts", "Error", "Comment")
    _show(listing.items, headings, "There are no dead letters.", as_json)
    if listing.next_cursor:
        say("There are more. Raise --limit to see them.")


@group.command()
def retry(ids: _Ids = None, everything: _All = False, as_json: AsJson = False) -> None:
    """Queue dead letters again, for a running server to deliver."""
    from vetka.actions import deliveries

    _report("retried", deliveries.retry(open_site(), OPERATOR, _chosen(ids, everything)), as_json)


@group.command()
def discard(ids: _Ids = None, everything: _All = False, as_json: AsJson = False) -> None:
    """Remove dead letters for good."""
    from vetka.actions import deliveries

    _report("discarded", deliveries.discard(open_site(), OPERATOR, _chosen(ids, everything)), as_json)


def _chosen(ids: list[str] | None, everything: bool) -> list[str] | None:
    if bool(ids) == everything:
        fail("Give either the ids of dead letters or --all.")
    return [parse_id(text) or NIL for text in ids] if ids else None


def _report(outcome: str, count: int, as_json: bool) -> None:
    if as_json:
        print_json({outcome: count})
    else:
        print(f"Dead letters {outcome}: {count}")


def _show(items: Sequence[Any], headings: Sequence[str], if_none: str, as_json: bool) -> None:
    if items or as_json:
        print_records(headings, (item._asdict() for item in items), as_json)
    else:
        print(if_none)
