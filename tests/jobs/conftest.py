import pytest

from tests.support.api import wait_until
from tests.support.receivers import Mailbox, Receiver
from vetka.domain.actors import OPERATOR
from vetka.domain.clock import SECOND
from vetka.jobs import courier, fan_out, worker
from vetka.reading.deliveries import read_backlogs


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(worker, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(fan_out, "GATHER", 0)
    monkeypatch.setattr(fan_out, "SPACING", 0)
    monkeypatch.setattr(courier, "BACKOFF", (SECOND // 20,) * 2)
    monkeypatch.setattr(courier, "_REST_SECONDS", 0)


@pytest.fixture
def mailbox():
    with Mailbox() as running:
        yield running


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture
def drained(site):
    """`drained()` waits until all that will be delivered has been."""
    return lambda: wait_until(lambda: not any(b.waiting for b in read_backlogs(site, OPERATOR)), 60)
