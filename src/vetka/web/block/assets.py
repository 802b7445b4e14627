"""The block's script and style sheets.

The sources are ES modules and style sheets with their comments, for people and for the checkers. They
are joined and stripped on first use, so there is no build step and no generated file to go stale.
"""

import re
from functools import cache
from importlib.resources import files

import rjsmin  # type: ignore[import-untyped]
from fastapi import APIRouter
from starlette.responses import Response

from vetka.web.assets import Asset
from vetka.web.call import CurrentCall

router = APIRouter()

# Each file follows those that it needs at load time. Together they share one scope.
_SCRIPTS = ("support", "count", "forms", "controls", "client", "tree", "element", "main")
_MODULE_SYNTAX = re.compile(r"^import [^;]+;$|^export ", re.MULTILINE)
_CSS_PADDING = re.compile(r"\s*/\*.*?\*/\s*|\n\s*| (?=[{>/!])|(?<=[:,>/]) |(?<![\w.])0(?=\.)", re.DOTALL)
# This does not know strings, so none in the sources may have a comma or semicolon before a closing bracket.
_LAST_SEPARATOR = re.compile(r"[,;](?=})|,(?=\))")


@router.get("/embed.js")
async def block_script(call: CurrentCall) -> Response:
    return _script().response(call)


@router.get("/embed.css")
async def block_style(call: CurrentCall) -> Response:
    return _style_sheet("frame", "forms", "tree").response(call)


@router.get("/embed/page.css")
async def page_style(call: CurrentCall) -> Response:
    return _style_sheet("page").response(call)


def _source(path: str) -> str:
    return (files("vetka.web.block") / path).read_text(encoding="utf-8")


@cache
def _script() -> Asset:
    joined = "\n".join(_MODULE_SYNTAX.sub("", _source(f"scripts/{name}.js")) for name in _SCRIPTS)
    stripped = _LAST_SEPARATOR.sub("", rjsmin.jsmin(joined))
    return Asset(f'(()=>{{"use strict";{stripped}}})();'.encode(), "embed.js")


@cache
def _style_sheet(*names: str) -> Asset:
    joined = "".join(_source(f"styles/{name}.css") for name in names)
    return Asset(_LAST_SEPARATOR.sub("", _CSS_PADDING.sub("", joined)).encode(), "embed.css")
