import pytest

from tests.signin.providers import running_providers
from tests.support.api import SITE
from tests.support.receivers import Mailbox


@pytest.fixture
def mailbox():
    with Mailbox() as running:
        yield running


@pytest.fixture
def providers():
    with running_providers() as running:
        yield running


@pytest.fixture
def origin():
    return SITE


@pytest.fixture
def api(start, mailbox, providers, origin):
    """An open thread on a server with every way of signing in."""
    served = start(sites=origin, mail_sign_in=True, **mailbox.config, **providers.config)
    served.open_up()
    return served
