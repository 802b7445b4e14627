"""One HTTP request, as our handlers see it."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING, Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, Request
from starlette.types import Receive, Scope, Send

from vetka.domain.settings import ALL_TYPES
from vetka.i18n import by_preference, known_locale, preferred_locale, translations
from vetka.site import Site
from vetka.web.lanes import Lanes

if TYPE_CHECKING:
    from vetka.web.cache import ResponseCache


SCOPE_KEY = "vetka.call"


class Call:
    commentable_type = ALL_TYPES
    """A handler sets this, so that an error falls back on that type's language."""
    sequel: Callable[[Receive, Send], Awaitable[None]] | None = None
    """The rest of a long-lived answer. The gateway runs it once the router's memory has been let go."""

    def __init__(self, site: Site, cache: ResponseCache, scope: Scope, headers: dict[bytes, bytes]) -> None:
        self.site = site
        self.cache = cache
        self.scope = scope
        self._headers = headers
        self.lanes = site.part(Lanes)

    def header(self, name: str) -> str | None:
        value = self._headers.get(name.encode())
        return None if value is None else value.decode("latin-1")

    @cached_property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.scope["query_string"].decode("latin-1")))

    @cached_property
    def language(self) -> str | None:
        """The language that the request asks for, if we have it."""
        return known_locale(self.query.get("lang")) or preferred_locale(
            (self.header("accept-language") or "")[:200]
        )

    @property
    def only_reads(self) -> bool:
        return self.scope["method"] in ("GET", "HEAD")

    @property
    def accepts_gzip(self) -> bool:
        return "gzip" in by_preference(self.header("accept-encoding") or "")

    @property
    def root(self) -> str:
        """The path that we are served under, for links within our own pages. It may be empty."""
        return str(self.scope.get("root_path", ""))

    @property
    def path(self) -> str:
        """Below `root`, which a proxy may have stripped or not."""
        path: str = self.scope["path"]
        return path.removeprefix(self.root) if path.startswith(f"{self.root}/") else path

    @property
    def base_url(self) -> str:
        """The base of links that are followed from elsewhere. It never comes from `Host`."""
        return self.site.config.base_url or self.root

    async def locale(self) -> str:
        """The language to answer in."""
        if self.language:
            return self.language
        return (await self.read(self.site.settings, self.commentable_type)).default_locale

    async def translator(self) -> Callable[[str], str]:
        return translations(await self.locale()).gettext

    async def read[**P, T](self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.lanes.reads.run(work, *args, **kwargs)

    async def write[**P, T](self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.lanes.writes.run(work, *args, **kwargs)

    async def read_public[**P, T](self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """For work that may ask a host's resolver, as is `write_public`."""
        return await self.lanes.public_reads.run(work, *args, **kwargs)

    async def write_public[**P, T](self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.lanes.public_writes.run(work, *args, **kwargs)


def call_of(request: Request) -> Call:
    call: Call = request.scope[SCOPE_KEY]
    return call


async def form_fields(request: Request) -> dict[str, str]:
    """What a plain HTML form has posted."""
    return dict(parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True))


async def _current_call(request: Request) -> Call:
    return call_of(request)


CurrentCall = Annotated[Call, Depends(_current_call)]
