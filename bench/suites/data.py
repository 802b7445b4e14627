"""Whole-site work on a large database: doctor, export and its import, backup, purge and forget.

Size: `comments`. The site is the console's, and all its rejected comments are past retention.
"""

from collections.abc import Iterator

from bench import moderated_site
from bench.processes import BenchError, Finished
from bench.results import Row, at_most
from bench.run import Run


def measure(run: Run) -> Iterator[Row]:
    size = run.size("comments", 1_000_000, quick=100_000)
    vetka = run.copied_vetka(*moderated_site.recipe(size))

    yield from _rows(f"Doctor, {size:,} comments", vetka.cli("doctor", "--json"))

    file = run.folder() / "site.jsonl"
    yield from _rows("Export", vetka.cli("export", file))
    restored = run.vetka().cli("import-legacy", "--source=vetka", file, "--json")
    _expect(restored.json()["created"], size, "comments restored")
    yield from _rows("Import of that export", restored)
    file.unlink()

    if run.database == "sqlite":
        yield from _rows("Backup", vetka.cli("backup", file))
        file.unlink()

    rejected = size * (moderated_site.SPAM_PERCENT + moderated_site.REJECTED_PERCENT) // 100
    vetka.cli("settings", "unset", "rejected_retention_days")
    purged = vetka.cli("purge-spam", "--json")
    _expect(purged.json()["anonymised"], rejected, "comments purged")
    yield from _rows(f"Purge of {rejected:,} rejected comments", purged)
    yield Row("Purge with nothing due", "s", vetka.cli("purge-spam").seconds)

    person = "--email", "reader7@example.org"
    held = len(vetka.cli("privacy", "export", *person).json()["comments"])
    forgotten = vetka.cli("privacy", "forget", *person, "--yes", "--no-scrub", "--json")
    _expect(forgotten.json()["comments"], held, "comments forgotten")
    yield from _rows(f"Forget a person with {held:,} comments, unscrubbed", forgotten)
    if run.database == "sqlite":
        yield Row("Scrub of the file", "s", vetka.cli("privacy", "scrub").seconds)


def _rows(work: str, finished: Finished) -> Iterator[Row]:
    yield Row(work, "s", finished.seconds)
    yield Row(f"{work}: memory", "MiB", finished.peak_mib, target=at_most(300))


def _expect(found: int, wanted: int, what: str) -> None:
    if found != wanted:
        raise BenchError(f"{found:,} {what}, and not {wanted:,}")
