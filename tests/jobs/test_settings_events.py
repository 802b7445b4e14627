"""A change of settings reaches more threads than one transaction should announce."""

import pytest

from tests.support.api import POST
from vetka.actions.settings import change_settings
from vetka.domain.actors import OPERATOR
from vetka.hooks import Hooks

ARTICLES = [("article", str(number)) for number in range(7)]


class Killed(BaseException):
    pass


def test_every_thread_is_announced_though_the_process_dies_after_the_first_commit(
    start, drained, monkeypatch
):
    monkeypatch.setattr("vetka.actions.settings.BATCH_SIZE", 2)
    api = start()
    for target in (*ARTICLES, ("note", "1"), POST):
        api.register(target)
    api.configure("note", guest_allowed=True)  # so the site-wide change does not reach it
    api.site.db.write(lambda tx: tx.connection.execute("DELETE FROM outbox"))
    write = api.site.db.write

    def write_and_die(work):
        write(work)
        raise Killed

    monkeypatch.setattr(api.site.db, "write", write_and_die)
    with pytest.raises(Killed):
        change_settings(api.site, OPERATOR, {"guest_allowed": False})

    heard = []
    start(Hooks(subscribers=[heard.append]), jobs=True)
    drained()
    assert sorted((event.commentable_type, event.commentable_id) for event in heard) == [*ARTICLES, POST]
