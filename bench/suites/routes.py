"""Every route, page and command on small, large and oddly shaped data, slowest first.

Each row is the slowest of the three. Reads are timed on a cache miss, and a step on many rows is given
a twentieth of the thread's length. Commands that go through every comment skip the large site, where
the `data` suite times them. Sizes: `comments` (the large site), `thread`, `crowd` and `samples`.
"""

import dataclasses
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

import typer
from fastapi.routing import iter_route_contexts

from bench import crowd, moderated_site
from bench.results import Row, at_most
from bench.run import Run
from bench.servers.vetka import Vetka
from bench.threads import Thread, discussion, from_parents
from bench.tours import admin_api, commands, console, public, signing_in
from bench.tours.tour import Tour
from tests.signin.providers import running_providers
from tests.support.receivers import Mailbox
from vetka import cli
from vetka.web.app import _ROUTES

READ_LIMIT_MS = 200
TARGETS = {"vetka --help": at_most(300)}
SQLITE_ONLY = {"vetka backup", "vetka privacy scrub"}
LEFT_OUT = {"GET /demo"}  # its own sample thread, whatever else the site holds


def measure(run: Run) -> Iterator[Row]:
    comments = run.size("comments", 1_000_000, quick=100_000)
    size = run.size("thread", 20_000, quick=1000)
    people = run.size("crowd", 200_000, quick=2000)
    shapes: dict[str, Callable[[Run], tuple[Vetka, Thread, int]]] = {
        "small": lambda run: (run.vetka(), discussion("small", 200), 100),
        "large": lambda run: (
            run.copied_vetka(*moderated_site.recipe(comments)),
            discussion("big", size),
            100,
        ),
        "odd": lambda run: (run.vetka(), _odd_thread(size), people),
    }
    tours = {}
    for shape, make in shapes.items():
        with ExitStack() as cleanup:
            vetka, thread, users = make(dataclasses.replace(run, cleanup=cleanup))
            vetka.load([thread])
            crowd.add(vetka, users)
            tours[shape] = Tour(vetka, thread, bulk=len(thread.comments) // 20)
            take(tours[shape], run.size("samples", 3, quick=1), whole_site=shape != "large")

    steps = {step for tour in tours.values() for step in tour.ms}
    rows = [_row(step, tours) for step in steps]
    yield from sorted(rows, key=lambda row: (row.work.startswith("`vetka"), -row.value))

    untimed = {*_routes(), *_commands(typer.main.get_command(cli.app), "vetka")} - LEFT_OUT
    untimed -= {step.partition(", ")[0] for step in steps} | (
        set() if run.database == "sqlite" else SQLITE_ONLY
    )
    for name in sorted(untimed):
        print(f"not timed: {name}", file=sys.stderr)
    failed = sum(tour.failed.total() for tour in tours.values())
    yield Row("Not timed", "routes and commands", len(untimed), target=at_most(0), failed=failed)


def take(tour: Tour, samples: int, *, whole_site: bool) -> None:
    """A step's first call pays for imports and compiled statements, which the median leaves out."""
    vetka = tour.vetka
    vetka.publish_at_once()
    vetka.configure(site_feed_enabled=True, rejected_retention_days=36_500)  # or the server would purge
    with Mailbox() as mailbox, running_providers() as providers:
        config = mailbox.config | providers.config | {"mail_sign_in": "true", "public_url": vetka.url}
        vetka.env |= {f"VETKA_{name.upper()}": value for name, value in config.items()}
        started = time.perf_counter()
        with vetka.running():
            tour.call("GET /healthz")
            tour.ms["vetka serve, until it answers"].append((time.perf_counter() - started) * 1000)
            console.set_up(tour)
            signing_in.subscribe(tour, mailbox)
            for tour.round in range(1, samples + 1):
                for name, part in _parts(mailbox).items():
                    with tour.noting_failure(name):
                        part(tour)
            for _ in range(samples):
                signing_in.unsubscribe(tour, mailbox)
        commands.run_all(tour, whole_site=whole_site)


def _parts(mailbox: Mailbox) -> dict[str, Callable[[Tour], None]]:
    return {
        "writing": public.write,
        "reading": public.read,
        "a stream": public.follow,
        "sign-in by mail": partial(signing_in.as_reader, mailbox=mailbox),
        "sign-in by a provider": signing_in.by_provider,
        "sign-in as staff": signing_in.as_staff,
        "the console's pages": console.look_around,
        "moderation in the console": console.moderate,
        "administration in the console": console.administer,
        "privacy in the console": console.erase,
        "moderation": admin_api.moderate,
        "administration": admin_api.administer,
        "deliveries": admin_api.redeliver,
        "bans": admin_api.fight_spam,
        "privacy": admin_api.forget,
    }


def _routes() -> Iterator[str]:
    for route in iter_route_contexts([route for module in _ROUTES for route in module.router.routes]):
        yield from (f"{method} {route.path_format}" for method in route.methods or ())


def _commands(command: Any, name: str) -> Iterator[str]:
    if not hasattr(command, "commands"):
        yield name
        return
    for word, inner in command.commands.items():
        yield from _commands(inner, f"{name} {word}")


def _row(step: str, tours: dict[str, Tour]) -> Row:
    medians = {shape: statistics.median(tour.ms[step]) for shape, tour in tours.items() if tour.ms[step]}
    target = at_most(READ_LIMIT_MS) if step.startswith("GET") else TARGETS.get(step)
    name, comma, variant = step.partition(", ")
    return Row(f"`{name}`{comma}{variant}", "ms", max(medians.values(), default=0), medians, target)


def _odd_thread(size: int) -> Thread:
    """A root with thousands of replies, a chain 32 deep, and a flood of held comments among the roots.

    Every text is as long as a submission may be.
    """
    public_roots, flood = 100, size * 3 // 5
    chain = [None, *range(2, 34)]
    parents = [None, *chain, *[None] * (flood + public_roots)]
    thread = from_parents("odd", parents + [1] * (size - len(parents)), length=2000)
    for index in range(1 + len(chain), 1 + len(chain) + flood):
        status = "pending" if index % 2 else "spam"
        thread.comments[index] = dataclasses.replace(thread.comments[index], status=status)
    return thread
