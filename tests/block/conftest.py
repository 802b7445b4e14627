import pytest

from tests.support.browser import browser, host, new_page, page  # noqa: F401


@pytest.fixture
def served(start, host):  # noqa: F811
    """An open thread on a server that lets the host's origin in."""
    api = start(sites=host.origin)
    api.open_up()
    host.vetka_url = api.url
    return api
