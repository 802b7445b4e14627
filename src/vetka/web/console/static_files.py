"""The console's style sheets, script and icon."""

from functools import cache

from starlette.responses import Response

from vetka.domain.errors import Code, Refusal
from vetka.web.assets import Asset
from vetka.web.call import CurrentCall

_NAMES = ("base.css", "pages.css", "console.js", "icon.svg")


@cache
def asset(name: str) -> Asset:
    return Asset.from_package("vetka.web.console", name)


async def console_file(call: CurrentCall, name: str) -> Response:
    if name not in _NAMES:
        raise Refusal(Code.NOT_FOUND)
    return asset(name).response(call)
