"""Real servers on loopback: one in a thread of the test's own process, or `vetka serve` as a child."""

import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import httpx
import uvicorn

from tests.support.api import Api, wait_until
from tests.support.postgres import free_port

VETKA = (sys.executable, "-m", "vetka")


def listen():
    """A bound socket and its base URL, for an app that must know its address before it starts."""
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, f"http://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def serve_in_thread(app, listener, lifespan="on"):
    config = uvicorn.Config(
        app, log_config=None, lifespan=lifespan, ws="none", proxy_headers=False, timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    wait_until(lambda: server.started or not thread.is_alive())
    assert server.started
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(30)


def environment(config):
    """Our own environment, with `VETKA_*` from `config` alone."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("VETKA_")}
    return inherited | {f"VETKA_{name.upper()}": str(value) for name, value in config.items()}


def run_cli(config, *arguments, folder, stdin=None):
    command = [*VETKA, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(config), cwd=folder, input=stdin, capture_output=True, text=True, timeout=120
    )


class ServerProcess:
    """`vetka serve` in its own process group. It can be killed and started again on the same port."""

    def __init__(self, config, folder, *arguments, env=None, command=VETKA):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = Api(self.url)
        self.process = None
        self._command = [*command, "serve", "--port", str(self.port), *map(str, arguments)]
        self._environment = environment(config) | (env or {})
        self._log = folder / f"server-{self.port}.log"

    @property
    def log(self):
        return self._log.read_text()

    def start(self, *, wait=True):
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command,
                env=self._environment,
                cwd=self._log.parent,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self.wait_until_ready() if wait else self

    def wait_until_ready(self):
        wait_until(self._is_ready, 90)
        return self

    def stop(self):
        """SIGTERM, and wait for it to finish."""
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _is_ready(self):
        assert self.process.poll() is None, self.log
        with suppress(httpx.TransportError):
            return self.api.get("/readyz").status_code == 200
        return False
