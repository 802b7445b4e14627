"""`vetka import-legacy` as a process."""

import gzip
import json
import resource
import subprocess
import sys

import pytest

from tests.importing import samples as s
from tests.importing.samples import PAGE, as_csv, row
from tests.importing.stored import THREAD, check_tree, stored
from tests.support.api import wait_until
from tests.support.servers import environment

only_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"])


@only_sqlite
def test_the_report_as_json_and_as_a_table(cli, tmp_path):
    file = s.saved(
        tmp_path, as_csv([row(1), row("[red]\x1b2", 9, url="http://localhost:4000/a"), row(3, status="?")])
    )
    table = cli("import-legacy", "--source=csv", file, "--dry-run").stdout
    assert "[red]2  PARENT_NOT_FOUND" in table
    assert "vetka targets rehost https://localhost:4000 https://example.org" in table
    report = json.loads(cli("import-legacy", "--source=csv", file, "--json").stdout)
    assert [report[key] for key in ("read", "created", "updated", "skipped")] == [3, 2, 0, 1]
    assert [(p["row"], p["code"]) for p in report["problems"]] == [
        (3, "PARENT_NOT_FOUND"),
        (4, "STATUS_UNKNOWN"),
    ]
    assert report["hosts"] == {"example.org": 1, "localhost:4000": 1}


@only_sqlite
def test_neither_a_refusal_nor_a_dry_run_creates_a_database(cli, tmp_path):
    file, data_dir = s.saved(tmp_path, as_csv([row(1)])), tmp_path / "new"
    wrong = cli("import-legacy", "--source=wordpress", file, "--json", data_dir=data_dir)
    assert (wrong.returncode, wrong.stdout, len(wrong.stderr.splitlines())) == (1, "", 1)
    dry = cli("import-legacy", "--source=csv", file, "--json", "--dry-run", data_dir=data_dir)
    assert json.loads(dry.stdout)["created"] == 1
    assert not data_dir.exists()


@only_sqlite
def test_an_export_is_restored_with_what_a_later_import_needs(cli, tmp_path):
    file, other = s.saved(tmp_path, as_csv([row(1), row(2, 1)])), tmp_path / "other"

    def created(*arguments, **config):
        return json.loads(cli("import-legacy", *arguments, "--json", **config).stdout)["created"]

    assert created("--source=csv", file) == 2
    cli("export", "site.jsonl")
    assert created("--source=vetka", "site.jsonl", data_dir=other) == 2
    assert created("--source=csv", file, data_dir=other) == 0
    assert "takes only" in cli("import-legacy", "--source=vetka", "site.jsonl", "--target=post:1").stderr


def test_a_killed_import_is_finished_by_the_next_while_the_site_is_served(api, site, cli, config, tmp_path):
    size = 8000
    file = s.saved(tmp_path, as_csv([row(n, n // 5 or "", url=PAGE) for n in range(1, size + 1)]))
    api.open_up()
    command = [sys.executable, "-m", "vetka", "import-legacy", "--source=csv", file]
    with subprocess.Popen(
        command, env=environment(config), cwd=tmp_path, stdout=subprocess.DEVNULL
    ) as process:
        wait_until(lambda: api.count(THREAD), 90)
        api.comment(target=THREAD)
        process.kill()
    check_tree(site)
    report = json.loads(cli("import-legacy", "--source=csv", file, "--json").stdout)
    assert (report["read"], report["updated"], report["problems"]) == (size, 0, [])
    assert report["skipped"] > 0
    assert api.count(THREAD) == size + 1
    check_tree(site)


def refusal_on_a_small_disk(config, source, file, size):
    """The last line that an import prints when no file can grow past `size`."""
    result = subprocess.run(
        [sys.executable, "-m", "vetka", "import-legacy", f"--source={source}", file],
        env=environment(config),
        cwd=file.parent,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    assert result.returncode == 1
    return result.stderr.splitlines()[-1]


@only_sqlite
@pytest.mark.parametrize("source", ["csv", "isso"])
def test_a_full_temporary_folder_is_named(config, tmp_path, source):
    padding = "a" * 900_000
    content = as_csv([row(1, body=padding)]) if source == "csv" else f"SQLite format 3\0{padding}"
    file = s.saved(tmp_path, gzip.compress(content.encode()))
    assert "Set TMPDIR" in refusal_on_a_small_disk(config, source, file, 500_000)


@only_sqlite
def test_a_full_disk_is_named_and_the_next_run_finishes(site, cli, config, tmp_path):
    file = s.saved(tmp_path, as_csv([row(n, n // 5 or "") for n in range(1, 5001)]))
    assert "unavailable: disk I/O error" in refusal_on_a_small_disk(config, "csv", file, 1_500_000)
    check_tree(site)
    cli("import-legacy", "--source=csv", file)
    assert len(stored(site)) == 5000
