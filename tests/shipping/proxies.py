"""The configurations in deploy/, run by the real proxies, with only addresses and paths changed."""

import os
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.support.api import Api, wait_until
from tests.support.postgres import free_port
from tests.support.programs import program, run

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def adapted(name, changes):
    text = (DEPLOY / name).read_text()
    for old, new in changes.items():
        assert old in text, old
        text = text.replace(old, new)
    return text


def home_in(folder):
    """An environment in which a program keeps its own files in `folder`."""
    return os.environ | dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))


@contextmanager
def _serving(command, url, folder):
    log = folder / "proxy.log"
    with log.open("wb") as output, Api(url) as api:
        process = subprocess.Popen(command, env=home_in(folder), stdout=output, stderr=output)

        def is_ready():
            assert process.poll() is None, log.read_text()
            with suppress(httpx.TransportError):
                return api.get("/readyz").status_code == 200

        try:
            wait_until(is_ready, 60)
            yield api
        finally:
            process.terminate()
            process.wait(30)


def nginx(folder, nodes):
    """A context with an `Api` that reaches these servers over TLS."""
    port = free_port()
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout privkey.pem -out fullchain.pem"
    run(program("openssl"), *certificate.split(), cwd=folder)
    site = adapted(
        "nginx.conf",
        {
            "server 127.0.0.1:8080;": "".join(f"server 127.0.0.1:{node.port};" for node in nodes),
            "listen 80;": f"listen 127.0.0.1:{free_port()};",
            "listen 443": f"listen 127.0.0.1:{port}",
            "listen [::]": "# listen [::]",
            "/etc/ssl/vetka": str(folder),
        },
    )
    spools = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {spools}\n{site} }}"
    )
    command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    run(*command, "-t")
    return _serving(command, f"https://127.0.0.1:{port}", folder)


def caddy(folder, nodes):
    """The same over plain HTTP, so that Caddy asks nobody for a certificate."""
    url = f"http://127.0.0.1:{free_port()}"
    site = adapted(
        "Caddyfile",
        {
            "127.0.0.1:8080": " ".join(f"127.0.0.1:{node.port}" for node in nodes),
            "comments.example.org {": f"{url} {{\nbind 127.0.0.1",
        },
    )
    (folder / "Caddyfile").write_text("{\nadmin off\nauto_https off\n}\n" + site)
    return _serving([program("caddy"), "run", "--config", folder / "Caddyfile"], url, folder)
