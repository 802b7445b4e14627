"""`vetka notify`."""

from collections.abc import Callable
from typing import Annotated

import typer

from vetka.cli.shared import AsJson, fail, open_site, print_json, print_table

commands = typer.Typer()
group = typer.Typer(help="Check the notification channels.", no_args_is_help=True)
commands.add_typer(group, name="notify")


@group.command("test")
def try_channels(
    to: Annotated[
        str | None, typer.Option(help="Where to mail. By default owner_email, or else the sender's address.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Send a test message through each channel, and say which failed and why."""
    from vetka.jobs.notifications.notices import OWNER_MAIL, mail_sample
    from vetka.jobs.registry import channels_of

    site = open_site(create=True)
    probes = {channel.name: channel.probe for channel in channels_of(site) if channel.probe}
    if not probes:
        fail("No channel is configured. Set VETKA_SMTP_URL, VETKA_NOTIFY_URLS or VETKA_WEBHOOK_URL.")
    if OWNER_MAIL in probes:
        probes[OWNER_MAIL] = lambda: mail_sample(site, to)
    errors = {name: _error_of(probe) for name, probe in probes.items()}
    if as_json:
        print_json([{"channel": name, "ok": not error, "error": error} for name, error in errors.items()])
    else:
        rows = ((name, f"failed: {error}" if error else "sent") for name, error in errors.items())
        print_table(("Channel", "Result"), rows)
    if any(errors.values()):
        raise typer.Exit(1)


def _error_of(probe: Callable[[], object]) -> str | None:
    """A test message is about nobody, so the other side's own words can be shown."""
    from vetka.jobs.channel import DeliveryError

    try:
        probe()
    except DeliveryError as error:
        return f"{error}: {error.__cause__}" if error.__cause__ else str(error)
    return None
