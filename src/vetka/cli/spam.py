"""`vetka spam`."""

import typer

from vetka.cli.shared import AsJson, open_site, print_json
from vetka.domain.actors import OPERATOR

commands = typer.Typer()
group = typer.Typer(help="Train the built-in spam filter.", no_args_is_help=True)
commands.add_typer(group, name="spam")


@group.command()
def train(as_json: AsJson = False) -> None:
    """Rebuild the filter from moderators' decisions and imported statuses."""
    from vetka.actions.spam_training import MIN_EXAMPLES, train_filter

    trained = train_filter(open_site(), OPERATOR)
    counts = f"{trained.spam} spam and {trained.good} good comments"
    if as_json:
        print_json(trained._asdict() | {"trained": trained.is_enough})
    elif trained.is_enough:
        print(f"Trained on {counts}.")
    else:
        print(f"Not trained: there are {counts}, and it needs {MIN_EXAMPLES} of each.")
