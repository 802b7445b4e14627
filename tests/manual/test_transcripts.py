"""The manual's `console` blocks, with only addresses, paths and the user changed."""

import json
import os
import re
import shlex
import subprocess
from itertools import takewhile

import pytest

from tests.manual.manual import PAGES, ROOT, bash, fenced, typed
from tests.support import postgres
from tests.support.api import ARTICLE
from tests.support.planting import chain, plant
from tests.support.programs import program
from tests.support.servers import VETKA, ServerProcess, environment
from tests.support.stored import all_rows
from vetka.config import Config
from vetka.site import Site

# These change the machine's users, or need systemd or a Docker engine. `make installs` runs the last.
NOT_RUN = re.compile("useradd|systemctl|journalctl|docker compose|pip install")


def test_no_other_page_has_such_a_block():
    with_blocks = {page.name for page in PAGES if fenced(page, "console")}
    assert with_blocks == {"backup.md", "conversations.md", "operations.md"}


@pytest.mark.parametrize("database_kind", ["postgresql"])
def test_a_dump_is_private_and_restores_every_row(config, site, new_database, tmp_path):
    plant(site, ARTICLE, chain(3))
    empty = new_database("postgresql", empty=True)
    script = re.sub(r"postgresql://\S+", shlex.quote(empty["database_url"]), "\n".join(typed("backup.md")))
    path = f"{postgres.binaries()}{os.pathsep}{os.environ['PATH']}"
    bash(script, tmp_path, environment(config) | {"PATH": path})
    assert (tmp_path / "vetka.dump").stat().st_mode & 0o777 == 0o600
    restored = Site(Config(**empty))
    rows = all_rows(restored)
    restored.db.close()
    assert len(rows["comments"]) == 3
    assert rows == all_rows(site)


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_the_stream_looks_as_it_is_shown(api):
    api.open_up()
    [block], [command] = fenced(ROOT / "docs/conversations.md", "console"), typed("conversations.md")
    name, *arguments = shlex.split(command.replace("http://127.0.0.1:8080", api.url))
    curl = [program(name), "--silent", "--max-time", "60", *arguments]
    with subprocess.Popen(curl, stdout=subprocess.PIPE, text=True) as process:
        try:
            greeting = "".join(takewhile(str.strip, process.stdout))
            comment_id = api.comment()
            event = "".join(takewhile(str.strip, process.stdout))
        finally:
            process.kill()

    def outline(text):
        return re.sub(r"[\da-f-]{36}|(?<=id: )\d+|(?<=:)\d+", "…", text)

    assert outline(f"{greeting}\n{event}") == outline(block.partition("\n")[2])
    assert json.loads(event.partition("data: ")[2])["added"] == [comment_id]


def test_the_service_and_its_commands_share_one_configuration(tmp_path):
    home = tmp_path / "home"
    changes = {
        "/var/lib/vetka": str(home),
        "-o vetka": f"-o {os.getuid()}",
        "runuser -u vetka -- /opt/vetka/bin/vetka": shlex.join(VETKA),
    }
    script = [command for command in typed("operations.md") if not NOT_RUN.search(command)]
    *setting_up, doctor = (re.sub("|".join(changes), lambda old: changes[old[0]], each) for each in script)
    bash("\n".join(setting_up), tmp_path)
    server = ServerProcess({}, home)
    try:
        server.start()
        assert "https://comments.example.org/admin/" in server.log
        assert server.api.thread(("url", "https://example.org/hello"))["data"] == []
        bash(doctor, tmp_path, environment({}))  # it refuses where there is no database
    finally:
        server.kill()
