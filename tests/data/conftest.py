from contextlib import ExitStack

import pytest

from vetka.config import Config
from vetka.site import Site


@pytest.fixture
def other_site(new_database, database_kind):
    """`other_site(kind=None)` opens one more database: by default, of the kind that the test's is not."""
    with ExitStack() as stack:

        def make(kind=None):
            config = new_database(kind or ("sqlite" if database_kind == "postgresql" else "postgresql"))
            site = Site(Config(**config))
            site.test_config = config
            stack.callback(site.db.close)
            return site

        yield make
