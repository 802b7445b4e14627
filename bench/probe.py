"""Times one small, fixed piece of work again and again, to show when the machine itself is slow."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from bench.processes import SERVER_CORE, pinned

_PAUSE_SECONDS = 0.2


@contextmanager
def probing() -> Iterator[list[float]]:
    """On the server's core, of which it takes a few thousandths. The list is filled when the block ends."""
    with pinned(SERVER_CORE):
        process = subprocess.Popen([sys.executable, "-u", "-m", __name__], stdout=subprocess.PIPE, text=True)
    milliseconds: list[float] = []
    with ThreadPoolExecutor(1) as pool:
        output = pool.submit(process.communicate)
        try:
            yield milliseconds
        finally:
            process.terminate()
    milliseconds += map(float, output.result()[0].split())


if __name__ == "__main__":
    while True:
        started = time.thread_time()
        json.loads(json.dumps([{"number": number, "text": str(number)} for number in range(300)]))
        print((time.thread_time() - started) * 1000)
        time.sleep(_PAUSE_SECONDS)
