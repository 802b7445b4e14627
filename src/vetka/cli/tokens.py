"""`vetka token`."""

from typing import Annotated

import typer

from vetka.cli.shared import AsJson, open_site, print_records, say
from vetka.domain.actors import OPERATOR, Role

commands = typer.Typer()
group = typer.Typer(help="Create, list and revoke API tokens.", no_args_is_help=True)
commands.add_typer(group, name="token")


@group.command()
def create(
    role: Annotated[Role, typer.Option(case_sensitive=False)],
    name: Annotated[str | None, typer.Option(help="Shown in lists, and on comments sent with it.")] = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    from vetka.actions.tokens import create_token

    print(create_token(open_site(create=True), OPERATOR, role, name)[1])


@group.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the tokens, without their secrets."""
    from vetka.reading.admin import list_tokens

    tokens = list_tokens(open_site(create=True), OPERATOR)
    print_records(("Id", "Name", "Role", "Created"), (token._asdict() for token in tokens), as_json)


@group.command()
def revoke(token: Annotated[str, typer.Argument(help="Its id, its name, or the token itself.")]) -> None:
    """Stop a token from working, at once."""
    from vetka.actions.tokens import revoke_token

    say(f"Revoked token {revoke_token(open_site(), OPERATOR, token).id}.")
