"""`vetka staff`."""

import sys
from typing import Annotated

import typer

from vetka.cli.shared import AsJson, open_site, print_records, say
from vetka.domain.actors import OPERATOR

commands = typer.Typer()
group = typer.Typer(help="Add, list and remove the console's accounts.", no_args_is_help=True)
commands.add_typer(group, name="staff")


@group.command()
def add(
    email: str,
    role: Annotated[str, typer.Option(help="admin, studio, manager or editor.")],
    name: Annotated[str | None, typer.Option(help="Shown on their public replies.")] = None,
) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    from vetka.actions.accounts import Newcomer, add_account

    site = open_site(create=True)
    account = add_account(site, OPERATOR, Newcomer(email, _new_password(), role.lower(), name))
    say(f"Added {account.email} as {account.role}.")


@group.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the accounts."""
    from vetka.reading.accounts import list_accounts

    rows = [
        {"email": each.email, "name": each.name, "role": each.role, "created_at": each.created_at}
        for each in list_accounts(open_site(create=True), OPERATOR)
    ]
    print_records(("Email", "Name", "Role", "Created"), rows, as_json)


@group.command()
def passwd(email: str) -> None:
    """Set a new password, and end the account's sessions."""
    from vetka.actions.accounts import set_password

    say(f"Changed the password of {set_password(open_site(), OPERATOR, email, _new_password()).email}.")


@group.command()
def remove(email: str) -> None:
    """Remove an account, and end its sessions. Its comments stay."""
    from vetka.actions.accounts import remove_account

    remove_account(open_site(), OPERATOR, email)
    say("Removed the account.")


def _new_password() -> str:
    """Never an argument, which the shell's history and the process list would show."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
