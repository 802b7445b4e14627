import json

import pytest

from tests.support.api import ARTICLE
from tests.support.planting import plant
from tests.support.stored import all_rows, query, tamper
from vetka.domain.actors import OPERATOR
from vetka.jobs.checkup import check_up
from vetka.store import migrations

OTHER = ("article", "2")
REPLY = "body = 'Planted 1' AND depth = 1"
ALIAS = (
    "INSERT INTO targets (id, name, commentable_type, commentable_id, status, opened_at, moved_to)"
    " VALUES ({0}, 'old:{0}', 'old', '{0}', 'published', 0, {1})"
)


@pytest.fixture
def ids(site):
    planted = plant(site, ARTICLE, [None, 0, 1, 1, None])
    plant(site, OTHER, [None])
    return planted


def codes(findings):
    return {finding.code for finding in findings}


def derived(site):
    rows = all_rows(site)
    totals = query(site, "SELECT name, total FROM targets WHERE moved_to IS NULL ORDER BY name")
    return (
        rows["comments"],
        rows["tallies"],
        totals,
        query(site, "SELECT rowid FROM comment_search ORDER BY 1"),
    )


@pytest.mark.parametrize(
    ("code", "damage"),
    [
        ("PATH", f"UPDATE comments SET path = substr(path, 25) WHERE {REPLY}"),
        ("PATH", f"UPDATE comments SET root_id = id WHERE {REPLY}"),
        ("DEPTH", f"UPDATE comments SET depth = 5 WHERE {REPLY}"),
        ("REPLY_COUNT", f"UPDATE comments SET reply_count = 9 WHERE {REPLY}"),
        ("VISIBILITY", f"UPDATE comments SET in_tree = false WHERE {REPLY}"),
        ("TOTAL", "UPDATE targets SET total = total + 1"),
        ("VOTES", f"UPDATE comments SET rank = -3 WHERE {REPLY}"),
        ("QUEUE_SIZES", "UPDATE tallies SET pending = 4"),
        ("SEARCH_MISSING", "DELETE FROM comment_search WHERE rowid = 2"),
        ("SEARCH_STALE", "INSERT INTO comment_search (rowid, terms) VALUES (99, 'word')"),
        ("INDEX_MISSING", "DROP INDEX ix_comments_replies"),
        ("ALIAS", f"{ALIAS.format(8, 1)}; {ALIAS.format(9, 8)}"),
        ("ALIAS", f"{ALIAS.format(8, 1)}; UPDATE comments SET target_id = 8 WHERE {REPLY}"),
    ],
)
def test_derived_data_is_put_back_exactly(site, ids, code, damage):
    sound = derived(site)
    assert check_up(site, OPERATOR) == ([], [], [])
    tamper(site, *damage.split(";"))
    damaged = all_rows(site)

    assert code in codes(check_up(site, OPERATOR).problems)
    assert all_rows(site) == damaged
    checkup = check_up(site, OPERATOR, repair=True)

    assert (code in codes(checkup.repaired), checkup.problems) == (True, [])
    assert derived(site) == sound


@pytest.mark.parametrize(
    ("code", "damage", "roots", "total"),
    [
        ("ORPHAN", f"DELETE FROM comments WHERE {REPLY}", [0, 2, 3, 4], 4),
        ("ORPHAN", f"UPDATE comments SET target_id = 2 WHERE {REPLY}", [0, 2, 3, 4], 4),
        (
            "PATH",
            "UPDATE comments SET parent_id = (SELECT id FROM comments WHERE seq = 3) WHERE seq = 1",
            [0, 4],
            5,
        ),
        ("NOT_WIPED", f"UPDATE comments SET status = 'deleted' WHERE {REPLY}", [0, 4], 4),
    ],
    ids=["lost parent", "foreign parent", "loop", "text of a deleted comment"],
)
def test_a_broken_tree_is_mended_under_a_running_server(api, site, ids, code, damage, roots, total):
    order = query(site, "SELECT id FROM comments WHERE depth = 2 ORDER BY path")[0][0]
    tamper(site, damage.replace("seq = 3", f"id = '{order}'").replace("seq = 1", f"id = '{ids[0]}'"))
    api.thread(replies_limit=0)  # cached as it is
    checkup = check_up(site, OPERATOR, repair=True)
    assert (code in codes(checkup.repaired), checkup.problems) == (True, [])
    thread = api.thread(replies_limit=0)
    assert ([ids.index(node["id"]) for node in thread["data"]], thread["meta"]["total"]) == (roots, total)


@pytest.mark.parametrize(
    ("code", "damage"),
    [
        ("TABLE_MISSING", "DROP TABLE reports"),
        ("REFERENCE", f"UPDATE comments SET author_id = 77 WHERE {REPLY}"),
        ("REFERENCE", "DELETE FROM targets WHERE id = 2"),
        ("SETTING", "INSERT INTO settings VALUES ('', 'max_depth', '-1')"),
        ("JOBS_STUCK", "UPDATE outbox SET due_at = 1"),
    ],
)
def test_what_cannot_be_derived_stays_a_problem(site, ids, code, damage):
    tamper(site, damage)
    assert codes(check_up(site, OPERATOR, repair=True).problems) == {code}


@pytest.mark.parametrize("database_kind", ["sqlite"])
class TestCommand:
    def test_exit_codes_and_the_report(self, cli, site, ids):
        tamper(site, f"UPDATE comments SET depth = 5 WHERE {REPLY}")
        found = cli("doctor", "--json")
        [problem] = json.loads(found.stdout)["problems"]
        assert (found.returncode, problem["code"], problem["examples"]) == (1, "DEPTH", [ids[1]])
        repaired = cli("doctor", "--repair")
        assert (repaired.returncode, repaired.stdout.splitlines()[-1]) == (0, "No problems remain.")

    def test_invalid_settings_can_be_unset_one_by_one_as_advised(self, cli, site):
        tamper(site, "INSERT INTO settings VALUES ('', 'max_depth', '-1'), ('post', 'enabled', '7')")
        assert "vetka settings unset" in cli("doctor").stdout
        for arguments in (["max_depth"], ["enabled", "--type", "post"]):
            done = cli("settings", "unset", *arguments)
            assert done.returncode == 0, done.stderr
        assert check_up(site, OPERATOR).problems == []

    def test_configuration_and_warnings(self, cli, site, ids):
        plant(site, ("url", "https://old.example/page"), [None])
        tamper(site, "UPDATE outbox SET due_at = NULL")
        file = site.db.driver.path
        file.chmod(0o644)
        report = json.loads(cli("doctor", "--json", smtp_url="ftp://127.0.0.1").stdout)
        assert [problem["code"] for problem in report["problems"]] == ["CONFIGURATION"]
        warnings = {warning["code"] for warning in report["warnings"]}
        assert warnings == {"JOBS_FAILED", "PUBLIC_URL", "FILE_MODE", "FOREIGN_HOSTS"}
        assert check_up(site, OPERATOR, repair=True).problems == []
        assert file.stat().st_mode & 0o777 == 0o600

    def test_a_schema_that_is_behind(self, site, monkeypatch):
        monkeypatch.setattr(migrations, "REVISIONS", (*migrations.REVISIONS, "next"))
        assert codes(check_up(site, OPERATOR).problems) == {"MIGRATIONS"}

    def test_a_damaged_file_and_a_newer_schema(self, cli, site, ids):
        [(page,)] = query(site, "SELECT rootpage FROM sqlite_master WHERE name = 'comments'")
        site.db.close()
        with site.db.driver.path.open("r+b") as file:
            file.seek((page - 1) * 4096)
            file.write(b"\xff" * 4096)
        assert [problem["code"] for problem in json.loads(cli("doctor", "--json").stdout)["problems"]] == [
            "FILE_DAMAGED"
        ]
        tamper(site, "UPDATE alembic_version SET version_num = '9999'")
        newer = cli("doctor")
        assert (newer.returncode, "newer Vetka" in newer.stderr) == (1, True)

    @pytest.mark.parametrize(
        "command", ["doctor", "backup b.db", "export e.jsonl", "purge-spam", "privacy export --user-id 1"]
    )
    def test_no_database_is_refused(self, cli, tmp_path, command):
        refused = cli(*command.split(), data_dir=tmp_path / "none")
        assert (refused.returncode, "no Vetka database" in refused.stderr) == (1, True)
        assert list(tmp_path.iterdir()) == []
