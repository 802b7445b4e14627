import pytest

from tests.importing.samples import Staging, as_csv, saved
from tests.importing.stored import check_tree, everything
from vetka.actions import batches
from vetka.domain.actors import OPERATOR
from vetka.importing import loader
from vetka.importing.preparing import Options, prepared


@pytest.fixture
def read(tmp_path):
    """Stages the given content as a file of that source."""
    return lambda source, content, **options: Staging(source, saved(tmp_path, content), **options)


@pytest.fixture
def run(site, tmp_path):
    """Imports rows as CSV, or a file's content. Each run is first tried dry, and checked afterwards."""

    def run(content, source="csv", owners=(), on_progress=None, **options):
        file = saved(tmp_path, as_csv(content) if isinstance(content, list) else content)

        def load(**more):
            with prepared(Options(source, file, **options)) as (stage, report):
                loader.load(site, OPERATOR, stage, report, owners=owners, **more)
            return report

        before = everything(site)
        dry = load(dry_run=True)
        assert everything(site) == before
        report = load(**{"on_progress": on_progress} if on_progress else {})
        assert on_progress or dry == report
        check_tree(site)
        return report

    return run


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(loader, "MIN_ROWS", 3)
    monkeypatch.setattr(loader, "MAX_ROWS", 3)
    monkeypatch.setattr(batches, "LONGEST_TURN_SECONDS", 0)
