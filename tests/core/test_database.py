import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config as AlembicConfig
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import CreateIndex

from tests.support.postgres import free_port
from tests.support.servers import run_cli
from vetka.actions.targets import put_target
from vetka.actions.unit import perform
from vetka.config import Config
from vetka.domain.targets import TargetKey
from vetka.site import Site
from vetka.store import authors, migrations, targets
from vetka.store.sql import insertion
from vetka.store.tables import whole_schema
from vetka.store.tables.comments import forgotten
from vetka.store.tables.search import SEARCH_TABLE


def test_a_failed_write_takes_nothing_of_its_group_with_it(site):
    def write(number):
        def work(unit):
            put_target(unit, TargetKey("item", f"{number:03}"), {})
            if number % 3 == 0:
                raise KeyError(number)
            return number

        try:
            return perform(site, work)
        except KeyError as error:
            return -error.args[0]

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(write, range(200))) == [n if n % 3 else -n for n in range(200)]
    with site.db.read() as tx:
        stored = [int(target.commentable_id) for target in targets.page(tx, "", None, 500)]
    assert stored == [number for number in range(200) if number % 3]


def test_deferred_statements_follow_their_write(site):
    add = insertion(forgotten)

    def write(number):
        def work(tx):
            tx.defer(add, digest=str(number), forgotten_at=number)
            if number % 2:
                tx.run_deferred()  # the others' too, which must outlive this one's failure
            if number % 3 == 0:
                raise KeyError

        with suppress(KeyError):
            site.db.write(work)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(write, range(200)))
    with site.db.read() as tx:
        stored = authors.forgotten_at(tx, [str(number) for number in range(200)])
    assert sorted(stored.values()) == [number for number in range(200) if number % 3]


def test_the_migrations_build_the_schema_that_the_code_expects(site):
    def compare(tx):
        options = {"include_name": lambda name, *_: not (name or "").startswith(SEARCH_TABLE)}
        with migrations.engine_on(tx).connect() as connection:
            return compare_metadata(MigrationContext.configure(connection, opts=options), whole_schema())

    assert site.db.write(compare) == []
    config = AlembicConfig()
    config.set_main_option("script_location", "vetka.store:migrations")
    scripts = ScriptDirectory.from_config(config).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == migrations.REVISIONS


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_the_migrations_give_each_index_its_condition(site):
    """Alembic's comparison leaves these out."""
    with site.db.read() as tx:
        built = dict(tx.connection.execute("SELECT name, sql FROM sqlite_master WHERE name LIKE 'ix%'"))
    indexes = [index for table in whole_schema().tables.values() for index in table.indexes]
    assert built == {
        index.name: str(CreateIndex(index).compile(dialect=sqlite.dialect())) for index in indexes
    }


def test_simultaneous_first_starts_migrate_once(new_database, database_kind, tmp_path):
    config = new_database(database_kind, empty=True)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: run_cli(config, "migrate", folder=tmp_path), range(3)))
    assert [result.returncode for result in results] == [0] * 3, results
    assert sum("Created a new database" in result.stderr for result in results) == 1


def test_a_database_from_a_newer_release_is_refused(site, cli):
    site.db.write(lambda tx: tx.connection.execute("UPDATE alembic_version SET version_num = '9999'"))
    result = cli("migrate")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "newer Vetka" in result.stderr


def test_sqlite_files_are_owner_only_and_an_upgrade_keeps_a_copy_for_a_while(tmp_path, monkeypatch):
    site = Site(Config(data_dir=tmp_path / "data"))
    migrations.migrate(site.db)
    monkeypatch.setattr(migrations, "REVISIONS", (*migrations.REVISIONS, "next"))
    migrations.migrate(site.db)
    copy = tmp_path / "data/vetka.db.before-next"
    with closing(sqlite3.connect(copy)) as connection:
        assert connection.execute("SELECT count(*) FROM site").fetchone() == (1,)
    assert {stat.S_IMODE(path.stat().st_mode) for path in copy.parent.iterdir()} == {0o600}
    migrations.drop_copies(site.db)
    assert copy.exists()
    migrations.drop_copies(site.db, older_than=0)
    assert not copy.exists()
    site.db.close()


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_mistake_gets_one_line(cli, tmp_path):
    (tmp_path / "junk").mkdir()
    (tmp_path / "junk/vetka.db").write_text("not a database, but long enough to have a header" * 9)
    for arguments, config, words in (
        (("settings", "set", "max_depth", "many"), {}, "whole number"),
        (("settings", "get", "colour"), {}, "no setting colour"),
        (("migrate",), {"sites": "example.org"}, "VETKA_SITES"),
        (("migrate",), {"database_url": "mysql://x"}, "VETKA_DATABASE_URL"),
        (("migrate",), {"database_url": f"postgresql://127.0.0.1:{free_port()}/x"}, "Cannot open"),
        (("migrate",), {"data_dir": tmp_path / "junk"}, "not a database"),
        (("serve", "--no-migrate"), {"data_dir": tmp_path / "none"}, "vetka migrate"),
    ):
        if arguments[0] == "serve":
            arguments = (*arguments, "--port", free_port())
        result = cli(*arguments, **config)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1), result
        assert words in result.stderr


def test_configuration_comes_from_an_env_file(tmp_path):
    (tmp_path / ".env").write_text("VETKA_DATA_DIR=from-dot-env\n")
    (tmp_path / "other").write_text("VETKA_DATA_DIR=from-other\n")
    assert "from-dot-env" in run_cli({}, "migrate", folder=tmp_path).stderr
    result = run_cli(
        {}, "settings", "get", "max_depth", "--type", "post", "--env-file", "other", folder=tmp_path
    )
    assert (result.stdout, "from-other" in result.stderr) == ("6\n", True)
