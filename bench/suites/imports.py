"""Importing from CSV and from WordPress, beside Remark42's import of the same comments in its own format."""

import dataclasses
import itertools
import statistics
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from bench.processes import BenchError, Finished
from bench.results import Row, at_least, at_most
from bench.run import Run
from bench.servers.remark42 import Remark42
from bench.servers.vetka import Vetka
from bench.threads import Comment, Thread, discussion, texts, write_csv

THREAD_SIZE = 200
GOALS = {"csv": ("CSV", 25), "wordpress": ("WXR with HTML texts", 16)}


def measure(run: Run) -> Iterator[Row]:
    small = run.size("import_small", 20_000, quick=1000)
    usual = run.size("import", 100_000, quick=400)
    large = run.size("import_large", 1_000_000, quick=4000)
    rounds = run.size("rounds", 3, quick=1)

    files = {source: _written(run, source, _threads(usual)) for source in GOALS}
    first: dict[str, list[float]] = {source: [] for source in GOALS}
    again = {}

    def take_turn() -> None:
        for number, source in itertools.product(range(rounds), GOALS):
            with ExitStack() as cleanup:
                vetka = dataclasses.replace(run, cleanup=cleanup).vetka()
                first[source].append(usual / _import(vetka, files[source], usual).seconds)
                if number == 0:
                    again[source] = usual / _import(vetka, files[source], 0).seconds

    # The peer takes minutes, in which a shared machine's speed drifts, so we run before and after it.
    take_turn()
    peers = {"Remark42": _remark42_rate(run, run.remark42, usual)} if run.remark42 else {}
    take_turn()
    for source, (name, times) in GOALS.items():
        rates = first[source]
        beside = peers | {"slowest run": min(rates), "fastest run": max(rates)}
        target = at_least(times, of="Remark42") if run.database == "sqlite" else None
        yield Row(f"Import of {usual:,} from {name}", "comments/s", statistics.median(rates), beside, target)
        yield Row(f"The same {name} again, unchanged", "comments/s", again[source])

    for shape, threads in (
        ("in threads of 5", _threads(usual, size=5)),
        ("in one thread", _threads(usual, size=usual)),
        ("in threads that all began at once", _threads(usual, hours_apart=0)),
    ):
        yield Row(f"From CSV, {shape}", "comments/s", usual / _import_csv(run, threads, usual).seconds)
    yield from _beside_a_server(run, usual)

    # Starting up and migrating take a fixed time, which would flatter the large import.
    start, few, many = (_import_csv(run, _threads(size), size) for size in (1, small, large))
    label = f"{small:,} comments"
    rate = {label: small / max(few.seconds - start.seconds, 0.001)}
    yield Row(
        f"Import of {large:,} comments", "comments/s", large / many.seconds, rate, at_least(0.6, of=label)
    )
    yield Row(f"Peak memory in an import of {large:,} comments", "MiB", many.peak_mib, target=at_most(300))


def _threads(comments: int, size: int = THREAD_SIZE, hours_apart: int = 1) -> Iterator[Thread]:
    for number, first in enumerate(range(0, comments, size)):
        thread = discussion(f"thread-{number}", min(size, comments - first), shape=number)
        hour = number * hours_apart
        yield Thread(thread.name, [dataclasses.replace(each, hour=hour) for each in thread.comments])


def _written(run: Run, source: str, threads: Iterable[Thread]) -> Path:
    """A file that is named after its source."""
    return (write_csv if source == "csv" else write_wxr)(run.folder() / source, threads)


def _import(vetka: Vetka, file: Path, created: int) -> Finished:
    """The whole command, from start to exit."""
    finished = vetka.cli("import-legacy", f"--source={file.name}", file, "--json")
    if finished.json()["created"] != created:
        raise BenchError(f"the import from {file.name} did not create each comment once")
    return finished


def _import_csv(run: Run, threads: Iterable[Thread], comments: int) -> Finished:
    return _import(run.vetka(), _written(run, "csv", threads), comments)


def _beside_a_server(run: Run, comments: int) -> Iterator[Row]:
    """On the same core, with a new comment every tenth of a second."""
    vetka, inbox = run.vetka(), discussion("inbox", 1)
    vetka.load([inbox])
    vetka.publish_at_once()
    file = _written(run, "csv", _threads(comments))
    posts = map(vetka.post, itertools.repeat(inbox), texts("during an import"), itertools.count())
    with vetka.running(), ThreadPoolExecutor(1) as pool:
        vetka.send(next(posts))  # the first loads code
        importing = pool.submit(_import, vetka, file, comments)
        waits: list[float] = []
        while not (waits and importing.done()):
            waits.append(vetka.send(next(posts)).ms)
            time.sleep(0.1)
    yield Row("From CSV, beside a busy server", "comments/s", comments / importing.result().seconds)
    yield Row("A new comment meanwhile, median", "ms", statistics.median(waits))
    yield Row("A new comment meanwhile, slowest", "ms", max(waits))


def _remark42_rate(run: Run, program: Path, comments: int) -> float:
    """The time includes a few tenths of a second to see that it is done, as ours includes starting up."""
    threads = list(_threads(comments))
    with Remark42(run.folder(), program).running() as peer:
        started = time.perf_counter()
        peer.load(threads)
        seconds = time.perf_counter() - started
        if peer.published(threads[-1]) != len(threads[-1].comments):
            raise BenchError("Remark42 left comments out")
    return comments / seconds


def write_wxr(path: Path, threads: Iterable[Thread]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0"?>\n<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel>\n')
        for thread in threads:
            file.write(f"<item><title>Post</title><link>https://example.org/{thread.name}/</link>\n")
            file.writelines(map(_wxr_comment, thread.comments))
            file.write("</item>\n")
        file.write("</channel></rss>\n")
    return path


def _wxr_comment(comment: Comment) -> str:
    """Every field that WordPress writes, and a text with paragraphs, emphasis, a link and an entity."""
    first, second, third, rest = comment.text.split(" ", 3)
    link = f'<a href="https://example.org/{third}" rel="nofollow">{third}</a>'
    date = f"{comment.created_at:%Y-%m-%d %H:%M:%S}"
    fields = {
        "id": comment.number,
        "author": comment.author,
        "author_email": comment.email,
        "author_url": "",
        "author_IP": "192.0.2.1",
        "date": date,
        "date_gmt": date,
        "content": f"<p>{first} <strong>{second}</strong> &amp; {link}</p>\n<p>{rest}</p>",
        "approved": 1,
        "type": "comment",
        "parent": comment.parent or 0,
        "user_id": 0,
    }
    lines = "".join(f"\t<wp:comment_{k}><![CDATA[{v}]]></wp:comment_{k}>\n" for k, v in fields.items())
    return f"<wp:comment>\n{lines}</wp:comment>\n"
