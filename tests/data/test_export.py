import gzip
import json
import random
import re
import shutil
import time

import pytest

from tests.support.api import ARTICLE, POST, as_user, bearer, ok, refused, where
from tests.support.planting import plant
from tests.support.stored import all_rows, stored_bytes
from vetka.actions.move import move_targets
from vetka.actions.privacy.forget import forget
from vetka.domain.actors import OPERATOR
from vetka.domain.errors import SetupError
from vetka.domain.people import Selector
from vetka.domain.targets import target_key
from vetka.importing import restoring
from vetka.importing.export_file import ExportFile
from vetka.importing.restoring import restore
from vetka.jobs.checkup import check_up
from vetka.reading.export import back_up, export_site
from vetka.store.portable import CARRIED

PAGE = ("url", "https://example.org/%D1%8F")
MOVED = ("article", "moved")
TARGETS = (ARTICLE, POST, PAGE, MOVED)
TEXTS = ("plain", "два\nабзаца", "👩‍👩‍👧 مرحبا", 'a "quoted" \\ back\u2028slash', "`<script>` **bold**")


def live_a_little(api, seed, steps=60):
    """A seeded history of comments, decisions, votes, pins, reports, a merge and an erasure."""
    rng = random.Random(seed)
    api.open_up(*TARGETS)
    api.configure(report_rate_limit_per_minute=1000, vote_rate_limit_per_minute=1000, site_feed_enabled=True)
    api.configure("article", max_depth=2)
    written = []
    for step in range(steps):
        number = rng.randrange(4)
        user = as_user(str(number), f"Reader {number}")
        comment, target = rng.choice(written) if written else (None, None)
        act = rng.choice(["root", "reply", "reply", "decide", "vote", "pin", "report"]) if written else "root"
        if act in ("root", "reply"):
            parent, target = (comment, target) if act == "reply" else (None, rng.choice(TARGETS))
            sent = api.submit(
                f"{rng.choice(TEXTS)} {step}", target, rng.choice([user, None]), parent_id=parent
            )
            written += [(sent.json()["data"]["id"], target)] if sent.is_success else []
        elif act == "decide" and api.row(comment)["status"] != "deleted":
            status = rng.choice(["pending", "approved", "rejected", "deleted"])
            api.decide(comment, status, is_spam=status == "rejected" and rng.random() < 0.5)
        elif act == "vote":
            api.put(f"/api/v1/comments/{comment}/vote", headers=rng.choice([user, None]))
        elif act == "pin":
            api.admin("PUT", f"/comments/{comment}/pin")
        elif act == "report":
            api.post(f"/api/v1/comments/{comment}/report", json={"reason": "A reason"}, headers=user)
    move_targets(api.site, OPERATOR, [(target_key(*MOVED), target_key(*ARTICLE))])
    forget(api.site, OPERATOR, Selector.of("0"))
    return len(written)


def public_answers(api):
    responses = [api.post_tree(), api.get("/api/v1/comments/latest")]
    for target in TARGETS:
        responses += [api.read(target, sort=sort, format="html") for sort in ("oldest", "newest", "top")]
        responses += [
            api.get(path, params=where(target)) for path in ("/api/v1/comments/counts", "/embed/block")
        ]
    assert {response.status_code for response in responses} == {200}
    # The block names its place in the stream of live updates, which each database counts for itself.
    return [re.sub(r'data-version="\d+"', "", response.text.replace(api.url, "")) for response in responses]


def comparable(path):
    """An export's rows, with names in place of row numbers."""
    names, rows = {}, []
    for line in path.read_bytes().splitlines()[1:-1]:
        [(table, row)] = json.loads(line).items()
        if table in ("targets", "authors"):
            names[table, row.pop("id")] = row.get("commentable_id") or row["subject"]
        for column in row.keys() & {"target_id", "moved_to", "author_id", "reporter_author_id"}:
            row[column] = names["authors" if "author" in column else "targets", row[column]]
        if "moved_to" in row:
            row = {name: row[name] for name in ("commentable_id", "moved_to")}
        if not row.get("action", "").startswith("restore."):
            rows.append(json.dumps([table, row]))
    return sorted(rows)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "site.jsonl"


@pytest.mark.parametrize(("database_kind", "seed"), [("sqlite", 1), ("postgresql", 2)])
def test_the_other_database_gives_the_same_answers(api, start, other_site, file, seed):
    written = live_a_little(api, seed)
    counts = export_site(api.site, OPERATOR, file)
    assert all(counts[table] for table in ("reports", "votes", "authors", "forgotten", "spam_examples"))
    other = other_site()
    plant(other, ("taken", "row"), [])  # so that row numbers differ

    empty = all_rows(other)
    rehearsal = restore(other, OPERATOR, ExportFile(file), dry_run=True)
    assert all_rows(other) == empty
    report = restore(other, OPERATOR, ExportFile(file))

    assert (report.created, report.problems) == (written, [])
    assert (rehearsal.created, rehearsal.problems, rehearsal.hosts) == (written, [], report.hosts)
    assert public_answers(start(**{"database_url": None} | other.test_config)) == public_answers(api)
    assert check_up(other, OPERATOR).problems == []
    export_site(other, OPERATOR, again := file.with_name("again.jsonl"))
    assert [row for row in comparable(again) if '"taken"' not in row] == comparable(file)
    before = all_rows(other)
    assert restore(other, OPERATOR, ExportFile(file)).skipped == written
    assert all_rows(other) == before


def test_a_killed_run_is_finished_by_the_next(api, other_site, file, monkeypatch):
    live_a_little(api, 3, steps=30)
    export_site(api.site, OPERATOR, file)
    other, take = other_site(), restoring.Restorer.take
    monkeypatch.setattr(restoring, "_ROWS_IN_STEP", 4)
    monkeypatch.setattr("vetka.actions.batches.LONGEST_TURN_SECONDS", -1)  # a commit for each step

    def die_after_some_comments(restorer, unit, lines):
        if restorer.report.created >= 8:
            raise KeyboardInterrupt
        take(restorer, unit, lines)

    with monkeypatch.context() as patch:
        patch.setattr(restoring.Restorer, "take", die_after_some_comments)
        with pytest.raises(KeyboardInterrupt):
            restore(other, OPERATOR, ExportFile(file))
    assert check_up(other, OPERATOR).problems == []

    assert restore(other, OPERATOR, ExportFile(file)).skipped == 8
    export_site(other, OPERATOR, again := file.with_name("again.jsonl"))
    assert comparable(again) == comparable(file)


@pytest.mark.parametrize("into", ["the same site", "a site with the same key"])
def test_an_old_export_does_not_bring_back_the_forgotten(start, other_site, file, into):
    api = start(secret_key="one key for both sites")
    api.open_up()
    user = as_user("zq-4711", "Quillon", email="quillon@example.org", iat=int(time.time()) - 60)
    api.comment(headers=user)
    api.comment(guest_name="Quillon", guest_email="quillon@example.org")
    stays = api.comment()
    ok(api.put(f"/api/v1/comments/{stays}/vote", headers=user))
    ok(api.post(f"/api/v1/comments/{stays}/report", json={"reason": "From Quillon"}, headers=user), 201)
    export_site(api.site, OPERATOR, file)
    if into != "the same site":
        api = start(secret_key="one key for both sites", **{"database_url": None} | other_site().test_config)
    forget(api.site, OPERATOR, Selector.of("zq-4711", "quillon@example.org"))

    restore(api.site, OPERATOR, ExportFile(file))

    stored = stored_bytes(api.site)
    assert (api.count(), b"quillon" in stored, b"zq-4711" in stored) == (1, False, False)
    assert check_up(api.site, OPERATOR).problems == []
    refused(api.submit(headers=user), 401, "UNAUTHENTICATED")


@pytest.mark.parametrize("database_kind", ["sqlite"])
class TestFiles:
    def test_a_site_in_use_keeps_its_settings_and_its_key(self, api, other_site, file):
        api.open_up()
        api.comment()
        export_site(api.site, OPERATOR, file)
        other = other_site()
        plant(other, ARTICLE, [None])
        key = all_rows(other)["site"][0][1]
        report = restore(other, OPERATOR, ExportFile(file))
        assert (report.created, other.settings().premoderation_enabled) == (1, True)
        assert all_rows(other)["site"][0][1] == key
        assert "another secret key" in report.notes[-1]

    def test_bad_rows_are_reported_and_the_rest_go_in(self, site, other_site, file):
        ids = plant(site, ARTICLE, [None, 0, None, None])
        export_site(site, OPERATOR, file)
        lines = file.read_text().splitlines()
        row = {id_: next(n for n, line in enumerate(lines) if f'{{"id":"{id_}"' in line) for id_ in ids}
        lines[row[ids[0]]] = lines[row[ids[0]]].replace('"approved"', '"fine"')
        lines[row[ids[2]]] = "{ broken"
        file.write_text("\ufeff" + "\r\n".join(lines) + "\r\n\r\n")
        report = restore(other_site("sqlite"), OPERATOR, ExportFile(file))
        assert (report.created, report.skipped) == (2, 2)
        assert [(problem.row - 1, problem.code) for problem in report.problems] == [
            (row[ids[0]], "ROW_INVALID"),
            (row[ids[1]], "PARENT_NOT_FOUND"),
            (row[ids[2]], "ROW_INVALID"),
        ]

    @pytest.mark.parametrize(
        ("spoil", "message"),
        [
            (lambda data: data[:-30], "cut off"),
            (lambda data: data[: data.rindex(b'{"end"')], "cut off"),
            (lambda data: gzip.compress(data)[:-20], "cut off"),
            (lambda data: data.replace(b'"version":1', b'"version":2'), "Upgrade"),
            (lambda data: b"", "Check --source"),
            (lambda data: b"SQLite format 3\0", "To restore a backup"),
        ],
    )
    def test_a_wrong_file_is_refused_on_opening(self, site, file, spoil, message):
        export_site(site, OPERATOR, file)
        file.write_bytes(spoil(file.read_bytes()))
        with pytest.raises(SetupError, match=message):
            ExportFile(file)

    def test_a_backup_alone_serves_the_same_site(self, api, start, cli, tmp_path):
        live_a_little(api, 4, steps=20)
        own = ok(api.submit(), 201)
        assert cli("backup", "copy.db").returncode == 0
        assert [(path.name, path.stat().st_mode & 0o777) for path in tmp_path.iterdir()] == [
            ("copy.db", 0o600)
        ]
        (tmp_path / "restored").mkdir()
        shutil.move(tmp_path / "copy.db", tmp_path / "restored" / "vetka.db")

        restored = start(data_dir=tmp_path / "restored")

        assert public_answers(restored) == public_answers(api)
        token = {"X-Author-Token": own["meta"]["author_token"]}
        ok(restored.delete(f"/api/v1/comments/{own['data']['id']}", headers=token), 204)

    def test_the_export_command_writes_an_owner_only_gzip(self, site, cli, tmp_path):
        plant(site, ARTICLE, [None, 0])
        assert json.loads(cli("export", "site.jsonl.gz", "--json").stdout)["rows"].keys() == CARRIED.keys()
        [path] = tmp_path.iterdir()
        assert (path.stat().st_mode & 0o777, gzip.decompress(path.read_bytes()).count(b"Planted")) == (
            0o600,
            2,
        )

    def test_the_commands_move_a_site_with_its_tokens(self, api, cli, start, new_database):
        api.open_up()
        comment = api.comment()
        token = cli("token", "create", "--role", "admin").stdout.strip()
        cli("export", "site.jsonl.gz")
        empty = new_database("postgresql", empty=True)
        report = json.loads(cli("import-legacy", "--source=vetka", "site.jsonl.gz", "--json", **empty).stdout)
        assert (report["read"], report["created"], report["problems"]) == (1, 1, [])
        ok(start(**empty).get(f"/api/v1/admin/comments/{comment}", headers=bearer(token)))

    @pytest.mark.parametrize("write", [export_site, back_up])
    def test_neither_overwrites_the_database_or_a_folder(self, site, tmp_path, write):
        (tmp_path / "link").symlink_to(site.db.driver.path)
        for path, message in (
            (tmp_path / "link", "live database"),
            (tmp_path, "regular"),
            (tmp_path / "a/b", "no folder"),
        ):
            with pytest.raises(SetupError, match=message):
                write(site, OPERATOR, path)


@pytest.mark.parametrize("database_kind", ["postgresql"])
def test_backup_points_postgresql_users_elsewhere(site, file):
    with pytest.raises(SetupError, match="pg_dump"):
        back_up(site, OPERATOR, file)
