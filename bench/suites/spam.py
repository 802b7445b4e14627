"""The spam filter: its accuracy through real submissions, its scoring time, and writes once it is trained.

Accuracy needs labelled comments. Set BENCH_SPAM_DATA to a folder of CSV files with the columns CONTENT
(HTML) and CLASS (1 for spam), as in the YouTube Spam Collection. Each file gets a new site, where a
moderator decides on the first 70% of each class. The rest count as caught if they are not published.
"""

import csv
import html
import itertools
import os
import re
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bench.client import get, with_json
from bench.processes import BenchError
from bench.results import Row, at_least, at_most
from bench.run import Run
from bench.servers.vetka import Vetka
from bench.threads import Comment, Thread, discussion, texts
from bench.workloads import published_writes, rates_by_turns
from vetka.antispam import features, model

_TARGET = {"commentable_type": "video", "commentable_id": "1"}
_guests = itertools.count()


def measure(run: Run) -> Iterator[Row]:
    if folder := os.environ.get("BENCH_SPAM_DATA"):
        yield from _accuracy(run, Path(folder))
    size = run.size("examples", 2000, quick=100)
    good = list(itertools.islice(texts("good"), size))
    spam = [f"{text[::-1]} https://spam.example/" for text in itertools.islice(texts("spam"), size)]
    yield from _scoring(good, spam)
    yield from _writes(run, good, spam)


def _accuracy(run: Run, folder: Path) -> Iterator[Row]:
    accuracies, good_rows = [], []
    for file in sorted(folder.glob("*.csv")):
        vetka = run.vetka()
        vetka.publish_at_once()
        with vetka.running():
            good, spam = _trial(vetka, *_labelled(file))
        right = sum(row["status"] == "approved" for row in good) + sum(
            r["status"] != "approved" for r in spam
        )
        accuracies.append(100 * right / (len(good) + len(spam)))
        good_rows += good
        yield Row(f"Accuracy, {file.stem}", "%", accuracies[-1])
    if not accuracies:
        raise BenchError(f"no CSV files in {folder}")
    yield Row("Mean accuracy", "%", statistics.mean(accuracies), target=at_least(97.5))
    for status, what, target in ("pending", "held", None), ("rejected", "rejected outright", at_most(0.5)):
        share = 100 * statistics.mean(row["status"] == status for row in good_rows)
        yield Row(f"Good comments {what}", "%", share, target=target)


def _labelled(file: Path) -> list[list[str]]:
    """The good texts and the spam, as their authors typed them."""
    classes: list[list[str]] = [[], []]
    with file.open(newline="", encoding="utf-8-sig") as lines:
        for row in csv.DictReader(lines):
            typed = html.unescape(re.sub("<[^<>]*>", "", row["CONTENT"].replace("<br />", "\n")))
            classes[int(row["CLASS"])].append(typed)
    return classes


def _trial(vetka: Vetka, good: Sequence[str], spam: Sequence[str]) -> list[list[dict[str, Any]]]:
    """What became of the untaught good comments, and of the untaught spam."""
    vetka.send(with_json("PUT", "/api/v1/admin/targets/video/1", {}, vetka.admin))
    cuts = [int(len(each) * 0.7) for each in (good, spam)]
    decisions = {"status": "approved"}, {"status": "rejected", "is_spam": True}
    for each, cut, decision in zip((good, spam), cuts, decisions, strict=True):
        for row in [_submit(vetka, text) for text in each[:cut]]:
            form = {**decision, "lock_version": row["lock_version"]}
            vetka.send(with_json("PUT", f"/api/v1/admin/comments/{row['id']}", form, vetka.admin))
    vetka.cli("spam", "train")
    return [
        [_submit(vetka, text) for text in each[cut:]] for each, cut in zip((good, spam), cuts, strict=True)
    ]


def _submit(vetka: Vetka, text: str) -> dict[str, Any]:
    guest = {"guest_name": "Guest", "guest_email": f"guest{next(_guests)}@example.org"}
    node = vetka.send(with_json("POST", "/api/v1/comments", {**_TARGET, **guest, "body": text})).json()[
        "data"
    ]
    return dict(vetka.send(get(f"/api/v1/admin/comments/{node['id']}", vetka.admin)).json()["data"])


def _scoring(good: Sequence[str], spam: Sequence[str]) -> Iterator[Row]:
    started = time.process_time()
    trained = model.train([(features.features_of(t), each is spam) for each in (good, spam) for t in each])
    yield Row(f"Training on {len(good) + len(spam):,} examples", "s", time.process_time() - started)

    # Each text gives its words an ending of its own, so that the cache of words cannot help.
    strange = [
        " ".join(f"{word}{chr(97 + n % 26)}{chr(97 + n // 26 % 26)}" for word in text.split())[:300]
        for n, text in enumerate(good)
    ]
    for words, batch in ("familiar", good), ("unseen", strange):
        started = time.process_time()
        for text in batch:
            trained.score(features.features_of(text))
        ms = 1000 * (time.process_time() - started) / len(batch)
        yield Row(f"Scoring 300 characters of {words} words", "ms", ms, target=at_most(0.5))


def _writes(run: Run, good: Sequence[str], spam: Sequence[str]) -> Iterator[Row]:
    labelled = [(text, "approved") for text in good] + [(text, "spam") for text in spam]
    examples = Thread("examples", [Comment(n, None, *each) for n, each in enumerate(labelled, 1)])
    inbox = discussion("inbox", 1)
    vetka = run.vetka()
    vetka.load([examples, inbox])
    vetka.publish_at_once()
    if not vetka.cli("spam", "train", "--json").json()["trained"]:
        raise BenchError("the filter was not trained")
    run.cleanup.enter_context(vetka.running())
    peers = run.peers() if run.remark42 else []
    for peer in peers:
        peer.load([inbox])
    seconds = run.size("seconds", 3, quick=1)
    yield from rates_by_turns(
        "Published writes with a trained filter",
        lambda server: published_writes(server, inbox, seconds),
        run.size("rounds", 5, quick=1),
        [vetka],
        peers,
        at_least(2, of="Remark42") if run.database == "sqlite" else None,
    )
    yield Row("Peak memory with a trained filter", "MiB", vetka.memory_mib(), target=at_most(120))
