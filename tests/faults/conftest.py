import pytest

from tests.support.api import ARTICLE
from tests.support.planting import plant


@pytest.fixture
def busy_server(spawn, site):
    """A server with a thread to read, which has answered once of each kind and so has loaded its code."""
    plant(site, ARTICLE, [None] * 50 + [number % 50 for number in range(250)])
    server = spawn()
    server.api.thread()
    server.api.comment()
    return server
