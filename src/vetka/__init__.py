"""Vetka: self-hosted threaded comments.

The names below are the public Python interface; see docs/integration.md. Each is imported on first
use, so that the command line does not pay for the web framework.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vetka.host import *  # noqa: F403

__version__ = "0.1.0"


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # `from vetka import site` asks here too, before it looks for the submodule.
        if name[0].isupper() or name in ("connect", "create_app"):
            return getattr(import_module("vetka.host"), name)
        raise AttributeError(f"module 'vetka' has no attribute {name!r}")
