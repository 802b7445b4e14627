import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from vetka.actions import batches
from vetka.actions.batches import in_bulk, perform_steps
from vetka.actions.targets import put_target
from vetka.actions.unit import perform
from vetka.domain.targets import TargetKey
from vetka.store import targets
from vetka.store.tables.comments import authors


@pytest.fixture
def endless_turns(monkeypatch):
    monkeypatch.setattr(batches, "LONGEST_TURN_SECONDS", 60)


def names(site):
    with site.db.read() as tx:
        return [target.commentable_id for target in targets.page(tx, "", None, 100)]


def test_steps_share_one_commit_while_nobody_waits(site, endless_turns):
    left, seen = ["c", "b", "a"], []

    def step(unit):
        put_target(unit, TargetKey("item", left.pop()), {})
        seen.extend(names(site))
        return bool(left)

    assert perform_steps(site, step) is False
    assert (seen, names(site)) == ([], ["a", "b", "c"])


def test_a_waiting_writer_ends_the_turn(site, endless_turns):
    other = []

    def step(unit):
        if not other:
            other.append(
                pool.submit(perform, site, lambda unit: put_target(unit, TargetKey("item", "x"), {}))
            )
        time.sleep(0.001)
        return True

    with ThreadPoolExecutor(1) as pool, in_bulk(site) as bulk:
        assert perform_steps(bulk, step) is True
        other[0].result()  # it would have given up after five seconds
    assert names(site) == ["x"]


def test_a_turn_ends_by_itself(site, monkeypatch):
    monkeypatch.setattr(batches, "LONGEST_TURN_SECONDS", 0)
    steps = itertools.count(1)
    assert perform_steps(site, lambda unit: next(steps) < 100) is True
    assert next(steps) == 2


@pytest.mark.parametrize("odd_one", [0, 1, 2, None])
def test_rows_that_go_in_together_keep_every_value(site, odd_one):
    rows = [(number, "issuer", str(number), "Name", None, True, -1) for number in range(3)]
    if odd_one is not None:
        rows[odd_one] = (*rows[odd_one][:4], "reader@example.org", False, 0)
    site.db.write(lambda tx: tx.insert_many(authors, authors.c.keys(), rows))
    with site.db.read() as tx:
        assert list(map(tuple, tx.rows(authors.select().order_by(authors.c.id)))) == rows
