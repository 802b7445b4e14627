"""The database: snapshots for readers, and one writer at a time that commits in groups."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from vetka.domain.errors import Unavailable
from vetka.store.drivers import Driver
from vetka.store.sql import Observer, Tx
from vetka.telemetry import log

_Job = tuple[Callable[[Tx], Any], Future[Any]]

_GROUP_SIZE = 32
_IDLE_CONNECTIONS = 16


class Database:
    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self.observer: Observer | None = None
        """Sees each statement and its values, for tests of query counts and plans."""
        self._readers: deque[Any] = deque()
        self._writers: deque[Any] = deque()
        self._waiting: deque[_Job] = deque()
        self._turn = threading.Condition()
        self._committing = False

    @contextmanager
    def read(self, *, by_index: bool = False) -> Iterator[Tx]:
        """One consistent snapshot. `by_index` promises that every query is a short walk along an index."""
        with self._connection(self._readers, partial(self.driver.begin_read, by_index=by_index)) as tx:
            yield tx
            tx.connection.execute("COMMIT")

    @contextmanager
    def peek(self) -> Iterator[Tx]:
        """No transaction: each statement sees the latest commit. It saves round trips on a lone query."""
        with self._connection(self._readers, None) as tx:
            yield tx

    def write[T](self, work: Callable[[Tx], T]) -> T:
        """Run `work` alone against the database, and return once its changes are on disk.

        If it raises, its changes are undone. Whichever caller finds no commit under way runs all the
        waiting work and commits once for everyone, so `work` may run on another thread. It must not
        wait for anything but the database, nor call `write` again.
        """
        outcome: Future[T] = Future()
        self._waiting.append((work, outcome))
        while group := self._take_turn(outcome):
            try:
                self._commit(group)
            finally:
                with self._turn:
                    self._committing = False
                    self._turn.notify_all()
        return outcome.result()

    def close(self) -> None:
        """Close the idle connections. Later use opens new ones."""
        for idle in (self._readers, self._writers):
            with suppress(IndexError):
                while True:
                    idle.pop().close()

    def _take_turn(self, outcome: Future[Any]) -> list[_Job]:
        """Wait until another thread has settled `outcome`, or there is a group for this one to commit."""
        with self._turn:
            while self._committing and not outcome.done():
                self._turn.wait()
            if outcome.done():
                return []
            self._committing = True
            return [self._waiting.popleft() for _ in range(min(len(self._waiting), _GROUP_SIZE))]

    def _commit(self, group: list[_Job]) -> None:
        try:
            with self._connection(self._writers, self.driver.begin_write) as tx:
                answers = [self._attempt(tx, work, alone=len(group) == 1) for work, _ in group]
                tx.run_deferred()
                tx.connection.execute("COMMIT")
        except BaseException as error:
            answers = [(None, error)] * len(group)
        for (_, outcome), (result, failure) in zip(group, answers, strict=True):
            if failure:
                outcome.set_exception(failure)
            else:
                outcome.set_result(result)

    def _attempt(self, tx: Tx, work: Callable[[Tx], Any], *, alone: bool) -> tuple[Any, BaseException | None]:
        if alone:
            return work(tx), None
        tx.connection.execute("SAVEPOINT action")
        deferred = tx.deferred
        try:
            answer: tuple[Any, BaseException | None] = work(tx), None
        except Exception as error:
            if self.driver.is_outage(error):
                raise
            tx.connection.execute("ROLLBACK TO action")
            tx.deferred, answer = deferred, (None, error)
        tx.connection.execute("RELEASE action")
        return answer

    @contextmanager
    def _connection(self, idle: deque[Any], begin: Callable[[Any], None] | None) -> Iterator[Tx]:
        connection = None
        try:
            connection = self._begin(idle, begin)
            yield Tx(connection, self.driver.kind, self.observer)
        except BaseException as error:
            outage = isinstance(error, self.driver.errors) and self.driver.is_outage(error)
            if connection and (outage or not self._roll_back(connection)):
                connection.close()
                connection = None
            if outage:
                self.close()  # the others are likely broken too
                log.error("database_unavailable", error=type(error).__name__)
                raise Unavailable from error
            raise
        finally:
            if connection and len(idle) < _IDLE_CONNECTIONS:
                idle.append(connection)
            elif connection:
                connection.close()

    def _begin(self, idle: deque[Any], begin: Callable[[Any], None] | None) -> Any:
        connection = None
        with suppress(IndexError):
            while self.driver.is_dropped(connection := idle.pop()):
                connection.close()
                connection = None
        connection = connection or self.driver.connect(writer=idle is self._writers)
        try:
            if begin:
                begin(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _roll_back(self, connection: Any) -> bool:
        try:
            connection.rollback()
        except self.driver.errors:
            return False
        return True
