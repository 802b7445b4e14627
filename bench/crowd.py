"""Rows for the tables beside the comments, which also grow with a site. They are written straight in."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from sqlalchemy import text

from bench.servers.vetka import Vetka
from vetka.domain import clock
from vetka.domain.actors import HOST
from vetka.domain.ids import new_id
from vetka.store.drivers import driver_for
from vetka.store.sql import Row, Tx
from vetka.store.tables import whole_schema

SITE = "https://old.example.org"


def add(vetka: Vetka, size: int) -> None:
    """`size` users and audit entries, a tenth as many pages and bans, and one comment that drew a crowd."""
    now, everyone, some = clock.now(), range(size), range(size // 10)
    with _writing(vetka) as tx:
        users = ((HOST, f"user-{n}", f"User {n}", f"User{n}@example.org", now) for n in everyone)
        _insert(tx, "authors", "issuer subject name email as_of", users)
        entries = ((new_id(now), now - n, f"{HOST}:user-{n % 9}", "ban.lifted", n, "{}") for n in everyone)
        _insert(tx, "audit", "id created_at actor action subject detail", entries)
        urls = (f"{SITE}/page-{n}" for n in some)
        pages = ((f"url:{url}", "url", url, url, "published", now) for url in urls)
        _insert(tx, "targets", "name commentable_type commentable_id url status opened_at", pages)
        bans = ((new_id(now), now - n, "email", f"digest-{n}") for n in some)
        _insert(tx, "bans", "id created_at kind digest", bans)

        comment = tx.value(text("SELECT min(id) FROM comments WHERE status = 'approved'"))
        fans = tx.column(text(f"SELECT id FROM authors LIMIT {len(some)}"))
        _insert(tx, "votes", "comment_id voter author_id created_at", ((comment, n, n, now) for n in fans))
        tx.run(text("UPDATE comments SET rank = rank - :n WHERE id = :id"), n=len(fans), id=comment)
        reports = ((new_id(now), comment, now - n, "open", "Off topic", n, n) for n in fans)
        _insert(tx, "reports", "id comment_id created_at status reason reporter reporter_author_id", reports)
        if tx.kind == "postgresql":
            tx.run(text("ANALYZE authors, audit, targets, bans, votes, reports"))


def add_dead_letters(vetka: Vetka, count: int) -> None:
    """No worker has their channel, so those that are retried stay as a backlog."""
    now = clock.now()
    letters = ((new_id(now), now - n, "retired", "ThreadChanged", "{}", "Refused") for n in range(count))
    with _writing(vetka) as tx:
        _insert(tx, "outbox", "id created_at channel kind payload error", letters)


def _insert(tx: Tx, table: str, names: str, rows: Iterable[Row]) -> None:
    tx.insert_many(whole_schema().tables[table], names.split(), list(rows))


@contextmanager
def _writing(vetka: Vetka) -> Iterator[Tx]:
    driver = driver_for(vetka.database_url, vetka.data_dir)
    with closing(driver.connect(writer=True)) as connection:
        driver.begin_write(connection)
        yield Tx(connection, driver.kind)
        connection.execute("COMMIT")
