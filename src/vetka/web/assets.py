"""Static files: small, held in memory, and compressed once."""

import hashlib
import mimetypes
from collections.abc import Callable
from functools import cached_property
from importlib.resources import files

from starlette.responses import Response

from vetka.domain.errors import Code, Refusal
from vetka.web.answers import Answer, gzip_tightly
from vetka.web.call import Call, CurrentCall


class Asset:
    """Any site may load it. Linked with `?v={asset.version}`, browsers keep it for good."""

    def __init__(self, body: bytes, name: str) -> None:
        self.body = body
        self.version = hashlib.sha256(body).hexdigest()[:10]
        self._name = name

    def response(self, call: Call) -> Response:
        answer = self._answers[call.query.get("v") == self.version, call.accepts_gzip]
        return answer.response(call.header("if-none-match"))

    @cached_property
    def _answers(self) -> dict[tuple[bool, bool], Answer]:
        media_type = f"{mimetypes.guess_type(self._name)[0]}; charset=utf-8"
        shared = {"Vary": "Accept-Encoding", "Access-Control-Allow-Origin": "*"}
        lifetimes = {True: "public, max-age=31536000, immutable", False: "public, max-age=600"}
        return {
            (versioned, compress): Answer(
                self.body,
                media_type,
                shared | {"Cache-Control": lifetime},
                gzip_tightly if compress else None,
            )
            for versioned, lifetime in lifetimes.items()
            for compress in (False, True)
        }


class StaticFiles:
    """The files that a package serves from its `static` folder. Each is read on first use."""

    def __init__(self, package: str, *names: str, minify: Callable[[bytes], bytes] = bytes) -> None:
        self._folder = files(package) / "static"
        self._names = names
        self._minify = minify
        self._assets: dict[str, Asset] = {}

    def get(self, name: str) -> Asset:
        """`name` may come from a URL: any but the listed ones is refused."""
        if name not in self._names:
            raise Refusal(Code.NOT_FOUND)
        if name not in self._assets:
            self._assets[name] = Asset(self._minify((self._folder / name).read_bytes()), name)
        return self._assets[name]

    async def serve(self, call: CurrentCall, name: str) -> Response:
        """The handler of a route that ends in `{name}`."""
        return self.get(name).response(call)
