"""Fixtures. A test that needs a database runs once on SQLite and once on PostgreSQL."""

import os
import shutil
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.support import postgres
from tests.support.api import JWT_SECRET, SITE, Api
from tests.support.servers import VETKA, ServerProcess, listen, run_cli, serve_in_thread
from vetka.config import Config
from vetka.site import Site
from vetka.store.migrations import migrate
from vetka.web.app import build_app

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("VETKA_")]:
    del os.environ[name]  # a developer's own database is never touched


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")
    parser.addoption("--kill-rounds", type=int, default=2, help="how often tests/faults kills the server")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def migrated(**config):
    site = Site(Config(**config))
    migrate(site.db)
    site.db.close()


@pytest.fixture(scope="session")
def cluster():
    if postgres.binaries() is None:
        pytest.skip("PostgreSQL is not installed")
    with postgres.cluster() as running:
        yield running


@pytest.fixture(scope="session")
def postgres_template(cluster):
    name = cluster.create_database()
    migrated(database_url=cluster.url(name))
    return name


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    migrated(data_dir=folder)
    return folder


@pytest.fixture(params=["sqlite", "postgresql"])
def database_kind(request):
    """Override it, or parametrize it, where the database makes no difference."""
    return request.param


@pytest.fixture
def new_database(request, tmp_path_factory):
    """`new_database(kind)` gives the configuration for a fresh database. `empty` leaves it unmigrated."""
    with ExitStack() as stack:

        def make(kind, *, empty=False):
            config = {
                "data_dir": tmp_path_factory.mktemp("site") / "data",
                "jwt_secret": JWT_SECRET,
                "sites": SITE,
            }
            if kind == "postgresql":
                cluster = request.getfixturevalue("cluster")
                name = cluster.create_database(
                    None if empty else request.getfixturevalue("postgres_template")
                )
                stack.callback(cluster.drop_database, name)
                config["database_url"] = cluster.url(name)
            elif not empty:
                shutil.copytree(request.getfixturevalue("sqlite_template"), config["data_dir"])
            return config

        yield make


@pytest.fixture
def config(new_database, database_kind):
    """The test's database, as `Config` fields. `site`, `start`, `api`, `cli` and `spawn` all share it."""
    return new_database(database_kind)


@pytest.fixture
def site(config):
    opened = Site(Config(**config))
    yield opened
    opened.db.close()


@pytest.fixture
def start(config):
    """`start(hooks=None, jobs=False, **config)` serves in this process, and gives an `Api` with `.site`."""
    with ExitStack() as stack:

        def start(hooks=None, *, jobs=False, **overrides):
            listener, url = listen()
            app = build_app(Site(Config(**config | {"bind_url": url} | overrides), hooks))
            stack.callback(app.close)
            stack.enter_context(serve_in_thread(app, listener, lifespan="on" if jobs else "off"))
            api = stack.enter_context(Api(url))
            api.site = app.site
            return api

        yield start


@pytest.fixture
def api(start):
    return start()


@pytest.fixture
def cli(config, tmp_path):
    """`cli("doctor", "--json", stdin=None, **config)` runs the real command."""
    return lambda *arguments, stdin=None, **overrides: run_cli(
        config | overrides, *arguments, folder=tmp_path, stdin=stdin
    )


@pytest.fixture
def spawn(config, tmp_path):
    """`spawn("--workers", 2, env=None, **config)` starts `vetka serve`, and gives a `ServerProcess`."""
    with ExitStack() as stack:

        def spawn(*arguments, env=None, wait=True, command=VETKA, **overrides):
            server = ServerProcess(config | overrides, tmp_path, *arguments, env=env, command=command)
            server.start(wait=False)
            stack.callback(server.kill)
            return server.wait_until_ready() if wait else server

        yield spawn
