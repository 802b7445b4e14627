import pytest

from tests.console.support import Console
from tests.support.browser import browser, new_page, page  # noqa: F401


@pytest.fixture
def console(api):
    """An administrator's browser without scripts, on a site with one page and no limits."""
    api.register(title="A sample article")
    api.configure(rate_limit_per_minute=1_000_000, spam_filter_enabled=False)
    with Console(api) as client:
        yield client
