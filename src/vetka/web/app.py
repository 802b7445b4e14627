"""The ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from fastapi import FastAPI

from vetka import __version__
from vetka.auth.bearer import jwt_check
from vetka.config import Config
from vetka.jobs import running_jobs
from vetka.site import Site
from vetka.telemetry import flush_traces, log_to_stderr, start_tracing
from vetka.web import (
    block,
    comments_api,
    console,
    feeds,
    live,
    operations,
    posts_api,
    signin,
    subscriptions,
    votes,
)
from vetka.web.admin_api import antispam, authors, comments, deliveries, privacy, reports, settings, targets
from vetka.web.gateway import Gateway
from vetka.web.openapi import describe
from vetka.web.problems import handle_errors
from vetka.web.process import import_without, tune_process

# The router tries them in turn, so the busiest come first.
_ROUTES = (
    *(posts_api, comments_api, block, votes, live, feeds, subscriptions, signin),
    *(comments, reports, targets, authors, settings, antispam, deliveries, privacy),
    *(console, operations),
)


def build_app(site: Site) -> Gateway:
    """The application for a site whose database is up to date. Its lifespan runs the background jobs."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with running_jobs(site):
            yield
        gateway.close()
        flush_traces()

    api = FastAPI(
        title="Vetka",
        summary="Self-hosted threaded comments.",
        version=__version__,
        lifespan=lifespan,
        # The stock documentation pages load scripts from another host.
        docs_url=None,
        redoc_url=None,
        # A redirect would be built from the Host header.
        redirect_slashes=False,
        # FastAPI's own telemetry would record error messages, which may quote what someone typed.
        telemetry={"tracing": False, "metrics": False, "logs": False, "operation_spans": False},
        generate_unique_id_function=lambda route: route.name,
    )
    handle_errors(api)
    for module in _ROUTES:
        api.include_router(module.router)
    api.openapi = partial(describe, api)  # type: ignore[method-assign]
    # Both now, so that no request waits for them on the event loop.
    site.secret  # noqa: B018
    site.part(jwt_check)
    gateway = Gateway(site, api)
    return gateway


def from_environment() -> Gateway:
    """What each worker of `vetka serve` runs."""
    config = Config.load()
    log_to_stderr(config.log_level)
    start_tracing()
    if config.jwt_secret and not config.jwks_url:
        import_without("jwt", "cryptography")  # it takes 9 MiB, and only public keys need it
    app = build_app(Site(config))
    tune_process()
    return app
