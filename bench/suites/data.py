"""Whole-site work on a large database: doctor, export and its import, backup, purge and forget.

A tenth of the comments are spam that is past retention. Size: `comments`.
"""

import dataclasses
from collections.abc import Iterator

from bench.processes import BenchError, Finished
from bench.results import Row, at_most
from bench.run import Run
from bench.threads import AUTHORS, Thread, discussion

THREAD_SIZE = 200
SPAM_EVERY = 10


def measure(run: Run) -> Iterator[Row]:
    size = run.size("comments", 1_000_000, quick=4000)
    threads = [_thread(number) for number in range(size // THREAD_SIZE)]
    size = len(threads) * THREAD_SIZE
    address = threads[0].comments[0].email
    vetka = run.vetka()
    vetka.load(threads)
    del threads

    yield from _rows(f"Doctor, {size:,} comments", vetka.cli("doctor", "--json"))

    file = run.folder() / "site.jsonl"
    yield from _rows("Export", vetka.cli("export", file))
    other = run.vetka()
    restored = other.cli("import-legacy", "--source=vetka", file, "--json")
    _expect(restored.json()["created"], size, "comments restored")
    yield from _rows("Import of that export", restored)
    file.unlink()

    if run.database == "sqlite":
        yield from _rows("Backup", vetka.cli("backup", file))
        file.unlink()

    purged = vetka.cli("purge-spam", "--json")
    _expect(purged.json()["anonymised"], size // SPAM_EVERY, "comments purged")
    yield from _rows(f"Purge of {size // SPAM_EVERY:,} spam comments", purged)
    yield Row("Purge with nothing due", "s", vetka.cli("purge-spam").seconds)

    forgotten = vetka.cli("privacy", "forget", "--email", address, "--yes", "--no-scrub", "--json")
    erased = forgotten.json()["comments"]
    _expect(erased, size // THREAD_SIZE * len(range(0, THREAD_SIZE, AUTHORS)), "comments forgotten")
    yield from _rows(f"Forget a person with {erased:,} comments, unscrubbed", forgotten)
    if run.database == "sqlite":
        yield Row("Scrub of the file", "s", vetka.cli("privacy", "scrub").seconds)


def _thread(number: int) -> Thread:
    thread = discussion(f"article-{number}", THREAD_SIZE, shape=number)
    comments = [
        comment if comment.number % SPAM_EVERY else dataclasses.replace(comment, status="spam")
        for comment in thread.comments
    ]
    return Thread(thread.name, comments)


def _rows(work: str, finished: Finished) -> Iterator[Row]:
    yield Row(work, "s", finished.seconds)
    yield Row(f"{work}: memory", "MiB", finished.peak_mib, target=at_most(300))


def _expect(found: int, wanted: int, what: str) -> None:
    if found != wanted:
        raise BenchError(f"{found:,} {what}, and not {wanted:,}")
