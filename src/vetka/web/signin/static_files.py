"""The scripts and style sheets. None of them is part of the block's first load."""

from functools import cache

from fastapi import APIRouter
from starlette.responses import Response

from vetka.domain.errors import Code, Refusal
from vetka.web.assets import Asset
from vetka.web.call import CurrentCall

router = APIRouter(include_in_schema=False)

_NAMES = ("open.js", "account.js", "staff.js", "account.css", "window.js", "window.css")


@router.get("/embed/sign-in/{name}")
async def sign_in_file(call: CurrentCall, name: str) -> Response:
    if name not in _NAMES:
        raise Refusal(Code.NOT_FOUND)
    return _asset(name).response(call)


@cache
def _asset(name: str) -> Asset:
    return Asset.from_package(__package__, name)
