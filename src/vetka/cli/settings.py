"""`vetka settings`."""

import json
from typing import Annotated

import typer

from vetka.cli.shared import AsJson, fail, open_site, print_json, print_table, say

commands = typer.Typer()
group = typer.Typer(help="Read and change run-time settings.", no_args_is_help=True)
commands.add_typer(group, name="settings")

ForType = Annotated[str, typer.Option("--type", help="For one commentable_type only.", show_default=False)]


@group.command()
def get(
    key: Annotated[str | None, typer.Argument()] = None, kind: ForType = "", as_json: AsJson = False
) -> None:
    """Show one setting, or all of them."""
    from vetka.domain.targets import check_type

    key, kind = key and _known(key), kind and check_type(kind)
    values = open_site(create=True).settings(kind).model_dump()
    if as_json:
        print_json(values[key] if key else values)
    elif key:
        print(_shown(values[key]))
    else:
        print_table(("Key", "Value"), ((name, _shown(value)) for name, value in values.items()))


@group.command("set", context_settings={"ignore_unknown_options": True})  # -1 is a value
def set_(key: str, value: str, kind: ForType = "") -> None:
    """Change a setting. Running servers follow from their next request."""

    from vetka.domain.fields import refusing_invalid
    from vetka.domain.settings import Settings

    key = _known(key)
    with refusing_invalid():
        parsed = getattr(Settings.model_validate({key: value}, strict=False), key)
    _change(key, parsed, kind)


@group.command()
def unset(key: str, kind: ForType = "") -> None:
    """Put a setting back to its default, or a type's setting back to the site's."""
    _change(_known(key), None, kind)


def _change(key: str, value: object, kind: str) -> None:
    from vetka.actions.settings import change_settings
    from vetka.domain.actors import OPERATOR

    settings = change_settings(open_site(create=True), OPERATOR, {key: value}, kind)
    say(f"{key} is now {_shown(getattr(settings, key))}{f' for type {kind}' if kind else ''}.")


def _known(key: str) -> str:
    from vetka.domain.settings import Settings

    key = key.removeprefix("comments.")
    if key not in Settings.model_fields:
        fail(f"There is no setting {key}. `vetka settings get` lists them.")
    return key


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
