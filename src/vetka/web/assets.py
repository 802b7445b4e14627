"""Static files: small, held in memory, and compressed once."""

import hashlib
import mimetypes
from functools import cached_property
from importlib.resources import files

from starlette.responses import Response

from vetka.web.answers import Answer
from vetka.web.call import Call


class Asset:
    """Any site may load it. Linked with `?v={asset.version}`, browsers keep it for good."""

    def __init__(self, body: bytes, name: str) -> None:
        self.body = body
        self.version = hashlib.sha256(body).hexdigest()[:10]
        self._name = name

    @classmethod
    def from_package(cls, package: str, name: str) -> "Asset":
        """The file `name` in the package's `static` folder."""
        return cls((files(package) / "static" / name).read_bytes(), name)

    def response(self, call: Call) -> Response:
        answer = self._answers[call.query.get("v") == self.version, call.accepts_gzip]
        return answer.response(call.header("if-none-match"))

    @cached_property
    def _answers(self) -> dict[tuple[bool, bool], Answer]:
        media_type = f"{mimetypes.guess_type(self._name)[0]}; charset=utf-8"
        shared = {"Vary": "Accept-Encoding", "Access-Control-Allow-Origin": "*"}
        lifetimes = {True: "public, max-age=31536000, immutable", False: "public, max-age=600"}
        return {
            (versioned, level > 0): Answer(
                self.body, media_type, shared | {"Cache-Control": lifetime}, gzip_level=level
            )
            for versioned, lifetime in lifetimes.items()
            for level in (0, 9)
        }
