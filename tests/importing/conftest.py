import pytest

from tests.importing.samples import Staging, saved


@pytest.fixture
def read(tmp_path):
    """Stages the given content as a file of that source."""
    return lambda source, content, **options: Staging(source, saved(tmp_path, content), **options)
