"""Vetka as an ASGI application that a Python host mounts."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

from starlette.routing import Mount, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from vetka.domain.errors import SetupError
from vetka.hooks import Hooks
from vetka.host.comments import Comments, open_site
from vetka.jobs import jobs_are_running, running_jobs
from vetka.site import Site
from vetka.telemetry import log
from vetka.web.app import build_app

_NO_JOBS = (
    "Vetka's background jobs are not running, so no mail, webhook or event is being delivered. "
    "Give the host `lifespan=comments.lifespan`, or wrap it with `comments.beside(...)`."
)


class App(Comments):
    """An ASGI application that also has all the methods of `Comments`."""

    def __init__(self, site: Site, prefix: str) -> None:
        super().__init__(site)
        self._gateway = build_app(site)
        self._prefix = f"/{prefix.strip('/')}".rstrip("/")
        self._checked_jobs = False
        site.db.close()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not self._checked_jobs:
            self._checked_jobs = True
            if not jobs_are_running(self._site):
                log.error("jobs_not_running", hint=_NO_JOBS)
        await self._gateway(scope, receive, send)

    @asynccontextmanager
    async def lifespan(self, _host: object = None) -> AsyncIterator[None]:
        """Runs the background jobs. A mounted app gets no lifespan events, so the host lends its own."""
        try:
            async with running_jobs(self._site):
                yield
        finally:
            self.close()

    def beside(self, host: ASGIApp) -> ASGIApp:
        """Vetka under its `prefix`, with its jobs, and `host` for everything else.

        This is for a host that has no mounts and no lifespan of its own, such as Django.
        """
        if not self._prefix:
            raise SetupError("Give create_app a prefix, such as /comments.")
        return Router(
            [Mount(self._prefix, self)], redirect_slashes=False, default=host, lifespan=self.lifespan
        )

    def close(self) -> None:
        self._gateway.close()

    def _base_url(self) -> str:
        """A path, where there is one: the host may answer to several names, each with its own cookies."""
        public_url = super()._base_url()
        return urlsplit(public_url).path or self._prefix or public_url


def create_app(*, hooks: Hooks | None = None, prefix: str = "", **config: Any) -> App:
    """Migrate the database and build the application.

    `prefix` is the path that it is mounted under, for `render_block` and `beside`. Other keywords are the
    `VETKA_*` variables in lower case, and take precedence over them.
    """
    return App(open_site(hooks, config), prefix)
