"""Seeded sample threads, shaped like a busy discussion.

Five roots in six get no reply, a few gather dozens, and replies tend to answer other replies.
"""

import csv
import itertools
import random
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

TEXT_LENGTH = 300
AUTHORS = 500
# What a page holds in every server. The generator keeps the first page within these limits.
PAGE_ROOTS, PAGE_REPLIES, MAX_DEPTH = 30, 50, 6

_START = datetime(2024, 1, 1, tzinfo=UTC)
_SYLLABLES = [consonant + vowel for consonant in "bdgklmnprstv" for vowel in "aeiou"]
_vocabulary = random.Random(0)
WORDS = ["".join(_vocabulary.choices(_SYLLABLES, k=1 + len(str(rank)) // 2)) for rank in range(20_000)]
"""Made-up words, the most common first. They are used with Zipf's frequencies, as real ones are."""
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


@dataclass(frozen=True, slots=True)
class Comment:
    number: int
    parent: int | None
    text: str
    status: str = "approved"
    hour: int = 0
    """When its thread began."""

    @property
    def author(self) -> str:
        return f"Reader {self.number % AUTHORS}"

    @property
    def email(self) -> str:
        return f"reader{self.number % AUTHORS}@example.org"

    @property
    def created_at(self) -> datetime:
        return _START + timedelta(hours=self.hour, seconds=self.number)


@dataclass(frozen=True)
class Thread:
    """Comments numbered from 1, parents first. In Vetka a thread is a `post`, which both APIs serve."""

    name: str
    comments: list[Comment]

    @property
    def id(self) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_URL, self.name))

    @property
    def target(self) -> dict[str, str]:
        return {"commentable_type": "post", "commentable_id": self.id}

    def nodes_on_first_page(self) -> int:
        roots: dict[int, int] = {}
        sizes: dict[int, int] = {}
        for comment in self.comments:
            root = roots[comment.number] = roots[comment.parent] if comment.parent else comment.number
            sizes[root] = sizes.get(root, 0) + 1
        return sum(min(size, 1 + PAGE_REPLIES) for size in list(sizes.values())[:PAGE_ROOTS])


def texts(seed: str, length: int = TEXT_LENGTH) -> Iterator[str]:
    """Endless different texts of exactly this length."""
    rng = random.Random(seed)
    while True:
        words = rng.choices(WORDS, cum_weights=_ZIPF, k=length // 3 + 1)
        yield " ".join(words)[: length - 1].capitalize() + "."


def from_parents(name: str, parents: Iterable[int | None], length: int = TEXT_LENGTH) -> Thread:
    """A thread of any shape: the nth item is the parent of comment n."""
    return Thread(name, list(map(Comment, itertools.count(1), parents, texts(name, length))))


def discussion(name: str, size: int, shape: int = 0) -> Thread:
    """Discussions of one `shape` begin alike, whatever their size, so their first pages cost the same."""
    return from_parents(name, itertools.islice(_discussion_parents(random.Random(shape)), size))


def _discussion_parents(rng: random.Random) -> Iterator[int | None]:
    number = 0
    for root in itertools.count():
        number += 1
        yield None
        if rng.random() < 5 / 6:
            continue
        most = PAGE_REPLIES if root < PAGE_ROOTS else 200
        answerable = [(number, 0)]
        for _ in range(min(most, 1 + int(rng.lognormvariate(1.4, 1.4)))):
            parent, depth = rng.choice(answerable)
            number += 1
            yield parent
            if depth + 1 < MAX_DEPTH:
                answerable.append((number, depth + 1))


def write_csv(path: Path, threads: Iterable[Thread]) -> Path:
    """Writes the file that `vetka import-legacy --source=csv` reads."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        columns = ["external_id", "parent_external_id", "author", "email", "body", "created_at", "status"]
        writer.writerow([*columns, "commentable_type", "commentable_id"])
        for thread in threads:
            target = thread.target.values()
            writer.writerows(
                [c.number, c.parent, c.author, c.email, c.text, c.created_at.isoformat(), c.status, *target]
                for c in thread.comments
            )
    return path
