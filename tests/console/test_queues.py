"""Queues, their counts, filters and search."""

import random
from itertools import product

import pytest

from tests.console.support import seed
from tests.support.api import as_user, ok
from vetka.domain import clock
from vetka.domain.cursors import Position
from vetka.domain.targets import TargetKey
from vetka.store import comments, queue, tallies, targets

OTHER = ("product", "2")


def test_a_card_shows_what_a_decision_needs(console, api):
    parent = api.comment("The question", headers=as_user("7", "Sample Reader"))
    api.decide(parent, "approved")
    api.decide(api.comment("An earlier one"), "rejected", is_spam=True)
    api.configure(spam_filter_enabled=True, spam_max_links=0)
    name = '" onmouseover="x'
    api.comment("List<String> & https://example.net/", parent_id=parent, guest_name=name)
    ok(api.post(f"/api/v1/comments/{parent}/report", json={"reason": "<b>Rude</b>"}), 201)

    shown = console.open()
    for part in (
        name,
        "List<String> & https://example.net/",
        "A sample article",
        "In reply to Sample Reader",
    ):
        assert part in shown.text
    for part in ("The question", "too many links", "Spam: 1", "unverified address"):
        assert part in shown.text
    assert not shown.html.xpath("//*[@onmouseover or @style] | //script[not(@src)] | //style")
    reported = console.open(queue="reported")
    assert reported.ids == [parent]
    assert "<b>Rude</b>" in reported.text
    assert "unverified" not in reported.text
    sizes = {
        name: shown.size(name) for name in ("pending", "reported", "approved", "rejected", "spam", "all")
    }
    assert sizes == {"pending": 1, "reported": 1, "approved": 1, "rejected": 0, "spam": 1, "all": 3}


def test_filters_and_word_forms(console, api):
    api.register(OTHER)
    book = api.comment("Отличные книги про ёжиков", guest_email="Reader@example.org")
    user = api.comment("Running shoes", OTHER, headers=as_user("42", email="user@example.org"))
    [old] = seed(api.site, [{"body": "Long ago", "created_at": 365 * clock.DAY + 23 * clock.HOUR}])
    for query, expected in [
        ({"q": "книга ежик"}, [book]),
        ({"q": "RUNS"}, [user]),
        ({"q": "книга shoes"}, []),
        ({"q": "\"' * & :\0"}, []),
        ({"target": "product:2"}, [user]),
        ({"target": "product:3"}, []),
        ({"author": " READER@example.org "}, [book]),
        ({"author": "42"}, [user]),
        ({"author": "user@example.org"}, [user]),
        ({"author": "nobody"}, []),
        ({"since": "1971-01-01", "until": "1971-01-01"}, [old]),
        ({"since": "1971-01-02", "order": "oldest", "until": "9999-12-31"}, [book, user]),
    ]:
        shown = console.open(**query)
        assert (shown.status, shown.ids) == (200, expected), query
        assert f"Matching comments: {len(expected)}" in console.open("/matches", **query).text


def test_a_user_is_found_by_an_address_with_capitals_in_any_script(console, api):
    theirs = api.comment("Hello", headers=as_user("42", email="Читатель@example.org"))
    assert console.open(author="читатель@example.org").ids == [theirs]


@pytest.mark.parametrize("database_kind", ["sqlite"])
@pytest.mark.parametrize("query", [{"since": "soon"}, {"queue": "x"}, {"target": "a b"}, {"cursor": "x"}])
def test_a_bad_filter_gets_a_sentence_above_the_form(console, query):
    shown = console.open(**query)
    assert shown.status == 422
    assert shown.html.xpath("//*[@role='alert']")
    assert shown.html.xpath("//input[@name='q']")


def test_every_way_through_the_indexes_finds_the_same_rows(console, api, monkeypatch):
    monkeypatch.setattr(queue, "_SAMPLE", 20)
    rng, site = random.Random(1), api.site
    api.register(OTHER)

    def row():
        status = rng.choice(["pending", "approved", "rejected"])
        words = [word for word, share in (("often", 0.7), ("seldom", 0.1)) if rng.random() < share]
        return {
            "status": status,
            "is_spam": status == "rejected" and rng.random() < 0.5,
            "body": " ".join(["text", *words]),
            "created_at": rng.randrange(1, 9) * clock.DAY,  # many ties
            "guest_email_key": rng.choice(["a@example.org", "b@example.org"]),
        }

    ids = seed(site, [row() for _ in range(150)]) + seed(site, [row() for _ in range(90)], OTHER)
    api.register(("rare", "1"))
    rare = seed(site, [row() for _ in range(7)], ("rare", "1"))
    with site.db.read() as tx:
        rows = sorted(comments.by_ids(tx, ids + rare), key=lambda c: (c.created_at, c.id))
        other = targets.find(tx, TargetKey(*OTHER)).id
        narrowings = [
            ({}, lambda c: True),
            ({"status": "pending"}, lambda c: c.status == "pending"),
            ({"status": "rejected", "is_spam": False}, lambda c: c.status == "rejected" and not c.is_spam),
            ({"status": "rejected", "is_spam": True}, lambda c: c.is_spam),
            ({"status": "rejected"}, lambda c: c.status == "rejected"),
            ({"target_id": other}, lambda c: c.target_id == other),
            ({"commentable_type": OTHER[0]}, lambda c: c.target_id == other),
            ({"commentable_type": "rare"}, lambda c: c.id in rare),
            ({"commentable_type": "none"}, lambda c: False),
            ({"email_key": "a@example.org"}, lambda c: c.guest_email_key == "a@example.org"),
            ({"since": 3 * clock.DAY, "until": 6 * clock.DAY}, lambda c: 3 <= c.created_at / clock.DAY < 6),
        ]
        texts = (None, "often", "seldom", "seldom often", "never")
        for (fields, test), text, oldest in product(narrowings, texts, (True, False)):
            wanted = queue.Filter(text=text, **fields)
            expected = [c.id for c in rows if test(c) and {*(text or "").split()} <= {*c.body.split()}]
            found, after = [], None
            while batch := queue.page(tx, wanted, after, 5 if text == "seldom" else 23, oldest=oldest):
                found += [comment.id for comment in batch]
                after = Position(batch[-1].created_at, batch[-1].id)
            assert found == (expected if oldest else expected[::-1]), (fields, text, oldest)
            assert queue.count(tx, wanted) == len(expected)


def test_tallies_follow_any_run_of_decisions_and_can_be_recounted(console, api):
    rng = random.Random(2)
    ids = seed(api.site, [{"body": "Text", "created_at": n * clock.DAY // 3} for n in range(1, 13)])
    for _ in range(12):
        console.decide(rng.choice(["approve", "reject", "spam", "delete"]), *rng.sample(ids, 2), confirmed=1)
        if rng.random() < 0.3:
            console.submit("/undo")

    def check(tx):
        assert (tallies.wrong_days(tx), sum(tallies.total(tx))) == (0, 12)
        tallies.shift(tx, come=comments.by_ids(tx, ids[:1]))
        assert tallies.wrong_days(tx) == 1
        tallies.recount(tx)
        assert tallies.wrong_days(tx) == 0

    api.site.db.write(check)


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_paging_keeps_the_search_and_an_empty_queue_says_so(console, api):
    assert "Нет комментариев на рассмотрении" in console.open(lang="ru").text
    ids = seed(api.site, [{"body": "wanted" if n % 2 else "other"} for n in range(60)])
    first = console.open(q="wanted")
    assert first.html.get("lang") == "ru"
    second = console.open(first.html.xpath("//a[@rel='next']/@href")[0].removeprefix("/admin"))
    assert first.ids + second.ids == ids[::-2]
