"""Vetka as a user installs it: outside the checkout, with only its declared dependencies, unpinned.

`make installs` runs this file. It downloads packages, so its name keeps it out of `make test`.
"""

import re
import sys
from urllib.parse import urljoin

import pytest

from tests.manual.manual import bash, typed
from tests.shipping.proxies import ROOT
from tests.support.api import as_staff, ok
from tests.support.programs import program, run

IMPORT_EVERYTHING = """
import importlib, pkgutil, vetka
for module in pkgutil.walk_packages(vetka.__path__, "vetka."):
    if module.name not in ("vetka.__main__", "vetka.store.migrations.env"):  # these act when imported
        importlib.import_module(module.name)
print(vetka.__path__[0])
"""


def wheel(python, folder):
    run(python, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("vetka-*.whl"))


def git_url(_python, _folder):
    return f"git+{ROOT.as_uri()}@{run(program('git'), 'rev-parse', 'HEAD', cwd=ROOT).strip()}"


@pytest.fixture
def config(new_database):
    return new_database("sqlite", empty=True)


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_works(source, spawn, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    python, vetka = venv / "bin/python", venv / "bin/vetka"
    run(python, "-m", "pip", "install", "--no-compile", source(python, tmp_path))

    package = run(python, "-c", IMPORT_EVERYTHING, cwd=tmp_path).splitlines()[-1]
    assert package.startswith(str(venv))
    tracked = run(program("git"), "ls-files", cwd=ROOT / "src/vetka").splitlines()
    assert [name for name in tracked if not (venv / package / name).exists()] == []
    assert "serve" in run(vetka, "--help")

    server = spawn("--demo", command=[vetka])
    api = server.api
    for path in ("/demo", "/_gallery", "/admin/sign-in"):
        page = api.get(path)
        assets = re.findall(r'(?:src|href)="([^"]+\.(?:js|css)(?:\?[^"]*)?)"', page.text)
        assert assets
        assert {api.get(urljoin(path, asset)).status_code for asset in [path, *assets]} == {200}
    assert "Ответить" in api.get("/_gallery", params={"lang": "ru"}).text
    api.register()
    api.comment("**Installed**", headers=as_staff())
    assert "<strong>Installed</strong>" in api.thread(format="html")["data"][0]["body_html"]
    assert ok(api.get("/openapi.json"))["paths"]
    server.stop()
    assert not re.search("Traceback|Warning", server.log)


def test_the_manuals_installation_for_systemd(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    [command] = [each for each in typed("operations.md") if "pip install" in each]
    bash(command.replace("python3.14", sys.executable).replace("/opt/vetka", str(tmp_path)), ROOT)
    assert "serve" in run(tmp_path / "bin/vetka", "--help")
