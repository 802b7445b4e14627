"""Importing from CSV and from WordPress, beside Remark42's import of its own format."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from bench.processes import BenchError, Finished
from bench.results import Row, at_least, at_most
from bench.run import Run
from bench.servers.remark42 import Remark42
from bench.threads import Comment, Thread, discussion, write_csv

THREAD_SIZE = 200


def measure(run: Run) -> Iterator[Row]:
    small = run.size("import_small", 20_000, quick=1000)
    usual = run.size("import", 100_000, quick=2000)
    large = run.size("import_large", 1_000_000, quick=4000)
    peers = {}
    if run.remark42:
        peers["Remark42"] = _remark42_rate(run, run.remark42, run.size("import_peer", 4000, quick=400))
    sqlite = run.database == "sqlite"

    for source, name, times in ("csv", "CSV", 25), ("wordpress", "WXR with HTML texts", 16):
        first, again = _import(run, source, usual, runs=2)
        target = at_least(times, of="Remark42") if sqlite else None
        yield Row(
            f"Import of {usual:,} comments from {name}", "comments/s", usual / first.seconds, peers, target
        )
        yield Row(f"The same {name} again, unchanged", "comments/s", usual / again.seconds)

    # Starting up and migrating take a fixed time, which would flatter the large import.
    [start] = _import(run, "csv", 1)
    [few], [many] = _import(run, "csv", small), _import(run, "csv", large)
    label = f"{small:,} comments"
    rate = {label: small / max(few.seconds - start.seconds, 0.001)}
    yield Row(
        f"Import of {large:,} comments", "comments/s", large / many.seconds, rate, at_least(0.6, of=label)
    )
    yield Row(f"Peak memory in an import of {large:,} comments", "MiB", many.peak_mib, target=at_most(300))


def _threads(comments: int) -> Iterator[Thread]:
    for number, first in enumerate(range(0, comments, THREAD_SIZE)):
        yield discussion(f"thread-{number}", min(THREAD_SIZE, comments - first), shape=number)


def _import(run: Run, source: str, comments: int, runs: int = 1) -> list[Finished]:
    """Whole commands, from start to exit, into an empty database."""
    vetka = run.vetka()
    write = write_csv if source == "csv" else write_wxr
    file = write(vetka.folder / "export", _threads(comments))
    results = [vetka.cli("import-legacy", f"--source={source}", file, "--json") for _ in range(runs)]
    file.unlink()
    if [each.json()["created"] for each in results] != [comments] + [0] * (runs - 1):
        raise BenchError(f"the import from {source} did not create each comment once")
    return results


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
