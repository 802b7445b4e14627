"""The `vetka` command. Commands import the product inside their bodies, which keeps `--help` quick."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from vetka import __version__
from vetka.cli import data, importing, jobs, notify, privacy, serve, settings, spam, staff, targets, tokens
from vetka.cli.shared import fail, say
from vetka.domain.errors import Refusal, SetupError, Unavailable

app = typer.Typer(
    help="Self-hosted threaded comments.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (serve, settings, tokens, staff, targets, importing, data, privacy, spam, jobs, notify):
    app.add_typer(module.commands)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"vetka {__version__}")
        raise typer.Exit


@app.callback()
def _configure(
    env_file: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Read VETKA_* from this file, not from .env."),
    ] = None,
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    from dotenv import load_dotenv

    load_dotenv(env_file or ".env", interpolate=False, encoding="utf-8-sig")


def _env_file_first(arguments: list[str]) -> list[str]:
    """`--env-file` belongs to `vetka` itself, but people also write it after the command."""
    for index, argument in enumerate(arguments):
        if argument.partition("=")[0] == "--env-file":
            end = index + (1 if "=" in argument else 2)
            return arguments[index:end] + arguments[:index] + arguments[end:]
    return arguments


def main() -> None:
    try:
        # Left to itself, Typer would put a usage summary before each of its errors.
        sys.exit(app(args=_env_file_first(sys.argv[1:]), prog_name="vetka", standalone_mode=False))
    except typer.TyperException as error:
        message = error.format_message()
        if message.startswith("Usage:"):  # a group with no command shows its help
            say(message)
            sys.exit(error.exit_code)
        fail(" ".join(message.replace("Value error, ", "").split()), error.exit_code)
    except typer.Abort:
        fail("Stopped.")
    except Unavailable as error:  # an operator, unlike a visitor, can mend the cause, such as a full disk
        cause = str(error.__cause__ or "it is busy").partition("\n")[0].rstrip(".")
        fail(f"The database is unavailable: {cause}. When that is mended, run the command again.")
    except (Refusal, SetupError, OSError, UnicodeError) as error:
        fail(str(error))
