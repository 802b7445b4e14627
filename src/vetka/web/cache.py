"""The response cache.

A handler describes a public answer as a recipe: a renderer and its arguments. The recipe is the cache
key, so an answer cannot depend on anything that its key leaves out. A request that has been seen before
leads straight to its recipe, and is served, or built again, without passing through the router.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Hashable
from time import perf_counter
from typing import Concatenate, NamedTuple

from starlette.responses import Response

from vetka.reading.threads import Stamp
from vetka.site import Site
from vetka.telemetry import CACHE_BUILDS
from vetka.web.answers import Answer, Public, View, finish
from vetka.web.call import Call
from vetka.web.freshness import Freshness
from vetka.web.lanes import Lanes

SHORTCUT_KEY = "vetka.shortcut"
"""Where the gateway leaves, in the scope, the name by which it would know this request again."""

_SHORTCUTS_PER_MB = 128
_SHORTCUT_SIZE = 1300
_ENTRY_OVERHEAD = 3000  # the headers, the key and the bookkeeping
_KEY_OVERHEAD = 1000


class Recipe(NamedTuple):
    render: Callable[..., Public]
    args: tuple[Hashable, ...]
    view: View
    compress: bool


class Shortcut(NamedTuple):
    recipe: Recipe
    route: str


class _Entry(NamedTuple):
    answer: Answer
    stamp: Stamp

    @property
    def size(self) -> int:
        return len(self.answer.body) + _ENTRY_OVERHEAD + _KEY_OVERHEAD * len(self.stamp.keys or ())


class ResponseCache:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._most_shortcuts = site.config.cache_mb * _SHORTCUTS_PER_MB
        self._room = (site.config.cache_mb << 20) - self._most_shortcuts * _SHORTCUT_SIZE
        self._entries: OrderedDict[Recipe, _Entry] = OrderedDict()
        self._building: dict[Recipe, asyncio.Task[_Entry]] = {}
        self.shortcuts: OrderedDict[Hashable, Shortcut] = OrderedDict()
        self.freshness = Freshness(site)

    async def answer(self, recipe: Recipe, arrived: float) -> Answer:
        """An answer that reflects every write acknowledged before `arrived`, by `perf_counter`."""
        earlier = self._building.get(recipe)
        # A build that began before this request may have missed a write, so it is checked like any entry.
        entry = await asyncio.shield(earlier) if earlier else self._entries.get(recipe)
        if entry and await self.freshness.holds(entry.stamp, arrived):
            if recipe in self._entries:
                self._entries.move_to_end(recipe)
            return entry.answer
        # Any other build began after this request did, whether it has finished or not.
        if (later := self._entries.get(recipe)) and later is not entry:
            return later.answer
        if recipe not in self._building:
            self._building[recipe] = asyncio.create_task(self._build(recipe))
        return (await asyncio.shield(self._building[recipe])).answer

    def remember(self, request: Hashable, shortcut: Shortcut) -> None:
        self.shortcuts[request] = shortcut
        if len(self.shortcuts) > self._most_shortcuts:
            self.shortcuts.popitem(last=False)

    async def _build(self, recipe: Recipe) -> _Entry:
        self._drop(recipe)
        try:
            entry = await self._site.part(Lanes).public_reads.run(_cook, recipe)
        finally:
            del self._building[recipe]
        self._entries[recipe] = entry
        self._room -= entry.size
        while self._room < 0:
            self._drop(next(iter(self._entries)))
        return entry

    def _drop(self, recipe: Recipe) -> None:
        if entry := self._entries.pop(recipe, None):
            self._room += entry.size


def _cook(recipe: Recipe) -> _Entry:
    CACHE_BUILDS.inc()
    public = recipe.render(recipe.view, *recipe.args)
    return _Entry(finish(public, recipe.view, compress=recipe.compress), public.stamp)


async def publish[**P](
    call: Call, render: Callable[Concatenate[View, P], Public], *args: P.args, **_: P.kwargs
) -> Response:
    """Answer a GET with `render(view, *args)`, from the cache when it can.

    `render` is a module-level function, and `args` are positional, hashable, and follow from the URL alone.
    """
    view = View(call.site, call.language, call.root, call.base_url)
    recipe = Recipe(render, args, view, call.accepts_gzip)
    answer = await call.cache.answer(recipe, perf_counter())
    if request := call.scope.get(SHORTCUT_KEY):
        call.cache.remember(request, Shortcut(recipe, call.scope["route"].path))
    return answer.response(call.header("if-none-match"))
