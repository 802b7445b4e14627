"""Files into a real database, and out again through the API."""

import random

import orjson
import pytest
from sqlalchemy import select

from tests.importing import samples as s
from tests.importing.samples import PAGE, as_csv, disqus, disqus_post, disqus_thread, row
from tests.importing.stored import THREAD, by_body, counts, everything, problems, shape, stored
from tests.support.api import as_user, ok, refused
from vetka.actions.authors import address_digest, user_digest
from vetka.actions.move import move_targets
from vetka.actions.unit import perform
from vetka.domain.actors import HOST, OPERATOR, Actor, Role
from vetka.domain.errors import Refusal
from vetka.domain.paths import MAX_DEPTH
from vetka.domain.targets import parse_target
from vetka.importing import loader
from vetka.importing.preparing import Options, prepared
from vetka.store import authors
from vetka.store.tables.outbox import outbox


def test_a_tree_in_any_order_shows_on_its_page(api, run):
    assert api.thread(THREAD)["data"] == []
    rows = [row(3, 2), row(2, 1, status="deleted"), row(1), row(4, status="pending"), row(5, status="spam")]
    report = run([*rows, row(6, 4), row(7, 5, status="rejected"), row(8, status="deleted")])
    assert (counts(report), report.problems, report.hosts) == ((8, 0, 0), [], {"example.org": 8})
    thread = api.thread(("url", "http://www.example.org/page/"))
    assert shape(thread["data"]) == [("Text 1", [(None, ["Text 3"])]), (None, ["Text 6"])]
    assert thread["meta"]["total"] == 3
    assert [found["body"] for found in ok(api.admin("GET", "/comments", q="text 5"))["data"]] == ["Text 5"]


def test_statuses_are_kept(site, run):
    run(
        [
            row(1, status="spam"),
            row(2, status="deleted", email="a@example.org"),
            row(3, body="<script></script>"),
        ]
    )
    spam, deleted, empty = stored(site)
    assert (spam.status, spam.is_spam, spam.rejected_at) == ("rejected", True, spam.created_at)
    assert (deleted.status, deleted.body, deleted.guest_name, deleted.guest_email) == (
        "deleted",
        "",
        None,
        None,
    )
    assert (empty.status, empty.body) == ("approved", "")


def test_siblings_of_one_second_keep_their_order(site, run):
    names = random.Random(1).sample(range(1000), 300)
    run([row(name) for name in names])
    assert list(by_body(site)) == [f"Text {name}" for name in names]


def test_depth_is_kept_to_the_limit(site, run):
    chain = [row(number, number - 1) for number in range(1, 41)]
    assert run(chain).problems == []
    found = by_body(site)
    assert [found[f"Text {n}"].depth for n in range(1, 41)] == [min(n, MAX_DEPTH) for n in range(40)]
    assert found["Text 40"].reply_to_id == found["Text 39"].id
    assert counts(run(chain)) == (0, 0, 40)


def test_orphans_and_cycles_become_roots_once(api, run):
    rows = [row(1, 9), row(2, 3), row(3, 2), row(4, 4), row(5, 1, url=PAGE + "/2"), row(4, body="Same id")]
    assert problems(run(rows)) == [
        ("1", "PARENT_NOT_FOUND"),
        ("2", "PARENT_CYCLE"),
        ("4", "PARENT_CYCLE"),
        ("5", "PARENT_NOT_FOUND"),
        ("4", "DUPLICATE_ID"),
    ]
    assert shape(api.thread(THREAD)["data"]) == ["Text 1", ("Text 2", ["Text 3"]), "Text 4", "Same id"]
    again = run(rows)
    assert (counts(again), again.problems) == ((0, 0, 6), [])


def test_a_forgotten_person_does_not_come_in(site, run):
    def mark(unit):
        authors.mark_forgotten(unit.tx, address_digest(site, "gone@example.org"), unit.now)
        authors.mark_forgotten(unit.tx, user_digest(site, HOST, "7"), unit.now)

    perform(site, mark)
    report = run(
        [row(1, author="Gone", email="Gone@Example.org"), row(2, 1), row(3, author="Gone", user_id="7")]
    )
    assert problems(report) == [("1", "PERSON_FORGOTTEN"), ("3", "PERSON_FORGOTTEN")]
    assert [comment.body for comment in stored(site)] == ["", "Text 2", ""]
    assert "gone" not in repr(everything(site)).lower()


def test_users_guests_and_the_owner(api, site, run):
    api.open_up()
    for name, verified in ("sure", True), ("unsure", False):
        api.comment(headers=as_user(name, name.title(), email=f"{name}@example.org", email_verified=verified))
    rows = [row(1, email="SURE@example.org"), row(2, email="unsure@example.org"), row(3, user_id="42")]
    report = run([*rows, row(4, author="The Owner")], owners=["the owner", "Nobody"])
    assert [tuple(node["author"].values()) for node in api.thread(THREAD)["data"]] == [
        ("Sure", False, False),
        ("Reader", True, False),
        ("Reader", False, False),
        ("The Owner", True, True),
    ]
    assert ["nobody" in note for note in report.notes] == [True]
    assert counts(run([*rows, row(4, author="The Owner")])) == (0, 0, 4)
    api.comment(headers=as_user("42", "New Name"))
    assert api.thread(THREAD)["data"][2]["author"]["name"] == "New Name"


def test_a_private_post_stays_private(api, site, run):
    api.register(("url", f"{PAGE}/public"), title="Ours")
    export = s.wxr(
        s.wp_item(s.wp_comment(1, "Private"), status="private"),
        s.wp_item(s.wp_comment(2, "Held"), link=f"{PAGE}/public", post_password="x", comment_status="closed"),
        s.wp_item(s.wp_comment(3, "Closed"), link=f"{PAGE}/closed", comment_status="closed"),
    )
    run(export, "wordpress")
    refused(api.read(THREAD), 404, "TARGET_NOT_FOUND")
    refused(api.submit(target=("url", f"{PAGE}/closed")), 403, "THREAD_CLOSED")
    assert {body: comment.status for body, comment in by_body(site).items()} == {
        "Private": "approved",
        "Held": "pending",
        "Closed": "approved",
    }
    untouched = api.register(("url", f"{PAGE}/public"))
    assert (untouched["title"], untouched["status"], untouched["closed"]) == ("Ours", "published", False)
    api.register(THREAD, status="published")
    assert counts(run(export, "wordpress")) == (0, 0, 3)


def test_an_import_sends_one_event_for_each_thread(site, run, small_batches):
    rows = [row(number, url=f"{PAGE}/{number % 3}") for number in range(1, 19)]
    run(rows)
    run(rows)
    with site.db.read() as tx:
        events = tx.rows(select(outbox.c.kind, outbox.c.payload))
    sent = sorted((kind, orjson.loads(payload)["commentable_id"]) for kind, payload in events)
    assert sent == [("ThreadChanged", f"{PAGE}/{number}") for number in range(3)]


def test_moderation_between_batches_is_respected(api, site, run, small_batches):
    def delete_the_root(done, total):
        if done == 3:
            api.decide(stored(site)[0].id, "deleted")

    run([row(1), *(row(number, 1) for number in range(2, 9))], on_progress=delete_the_root)
    [root] = api.thread(THREAD)["data"]
    assert (root["status"], root["replies_count"]) == ("deleted", 7)


def test_an_import_needs_the_manage_permission(site, tmp_path):
    with prepared(Options("csv", s.saved(tmp_path, as_csv([row(1)])))) as staged, pytest.raises(Refusal):
        loader.load(site, Actor(role=Role.MANAGER), *staged)


@pytest.mark.parametrize("page", [PAGE, f"{PAGE}/new"])
def test_comments_of_an_unknown_thread_are_hidden_until_it_is_moved(api, site, run, page):
    file = disqus(disqus_thread(1), disqus_post(10, 1), disqus_post(11, 99))
    assert problems(run(file, "disqus")) == [("11", "THREAD_NOT_FOUND")]
    assert shape(api.thread(THREAD)["data"]) == ["Text 10"]
    move_targets(site, OPERATOR, [(parse_target("unplaced:disqus-99"), parse_target(page))])
    assert shape(api.thread(("url", page))["data"])[-1] == "Text 11"
    again = run(file, "disqus")
    assert (counts(again), again.problems) == ((0, 0, 2), [])
