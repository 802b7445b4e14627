"""`vetka serve` and `vetka migrate`."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from vetka.cli.shared import fail, open_site, say

if TYPE_CHECKING:
    from vetka.site import Site

commands = typer.Typer()


@commands.command()
def serve(
    host: str = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8080,
    workers: Annotated[int, typer.Option(min=1, max=256)] = 1,
    demo: Annotated[bool, typer.Option("--demo", help="Seed a demo thread at /demo.")] = False,
    no_migrate: Annotated[bool, typer.Option("--no-migrate", help="Refuse a schema that is behind.")] = False,
) -> None:
    """Migrate, then serve and run the background jobs."""
    _check_port(host, port)
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    os.environ["VETKA_BIND_URL"] = f"http://{shown}:{port}"
    if demo:
        os.environ["VETKA_DEMO"] = "true"
    with ExitStack() as stack:
        if workers > 1:  # before anything imports prometheus_client
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="vetka-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        _prepare(demo=demo, upgrade=not no_migrate)

        import uvicorn

        uvicorn.run(
            "vetka.web.app:from_environment",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            http="vetka.web.connections:BoundedConnection",
            ws="none",
            lifespan="on",
            log_level="error",  # any client can cause its warnings, which are not JSON
            access_log=False,  # it would hold network addresses
            proxy_headers=False,  # the gateway reads them, by VETKA_TRUSTED_PROXIES
            server_header=False,
            timeout_graceful_shutdown=5,
        )


@commands.command()
def migrate() -> None:
    """Bring the database's schema up to date."""
    say(f"The schema of {open_site(create=True).db.driver.location} is up to date.")


def _check_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        fail(f"Cannot listen on {host}:{port}: {error.strerror}")


def _prepare(*, demo: bool, upgrade: bool) -> None:
    from vetka.actions.accounts import new_set_up_link
    from vetka.actions.demo import seed_demo
    from vetka.jobs.registry import channels_of

    site = open_site(create=True, upgrade=_migrate_in_a_child if upgrade else _refuse_to_migrate)
    channels_of(site)  # a wrong setting gets one line here, and not a traceback from each worker
    base_url = site.config.base_url
    say(f"Vetka is starting at {base_url}")
    if demo:
        seed_demo(site)
        say(f"The demo thread: {base_url}/demo")
    if link := new_set_up_link(site):
        say(f"Create the first console account with this one-time link: {link}")
    else:
        say(f"The moderation console: {base_url}/admin")
    site.db.close()


def _migrate_in_a_child(_: Site) -> None:
    """Alembic would otherwise stay in the server's memory for good."""
    if status := subprocess.run([sys.executable, "-m", "vetka", "migrate"]).returncode:
        raise SystemExit(status)


def _refuse_to_migrate(site: Site) -> None:
    fail(f"The schema of {site.db.driver.location} is not up to date. Run `vetka migrate`.")
