"""Hearing that the server is about to stop.

ASGI tells an application only after every response has ended, and a stream never ends by itself.
"""

import asyncio
import signal
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType


def on_shutdown_signal(callback: Callable[[], None]) -> None:
    """Run `callback` on this loop at SIGTERM or SIGINT. The server's own handlers still run."""
    if threading.current_thread() is not threading.main_thread():
        return  # no other thread gets signals
    loop = asyncio.get_running_loop()

    def handle(
        servers: Callable[[int, FrameType | None], object], number: int, frame: FrameType | None
    ) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(callback)
        servers(number, frame)

    for number in (signal.SIGTERM, signal.SIGINT):
        if callable(servers := signal.getsignal(number)):
            signal.signal(number, partial(handle, servers))
