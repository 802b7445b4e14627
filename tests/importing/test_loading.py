"""Files into a real database, and out again through the API."""

import random
from collections import Counter

import orjson
import pytest
from sqlalchemy import select

from tests.importing import samples as s
from tests.importing.samples import PAGE, as_csv, row
from tests.support.api import POST, POST_ID, as_user, ok, refused
from vetka.actions.authors import address_digest, user_digest
from vetka.actions.unit import perform
from vetka.domain.actors import HOST, OPERATOR, Actor, Role
from vetka.domain.comments import Comment
from vetka.domain.errors import Refusal
from vetka.domain.paths import MAX_DEPTH, path_key
from vetka.domain.tree import belongs_in_tree
from vetka.importing import loader
from vetka.importing.preparing import Options, prepared
from vetka.store import authors, comments
from vetka.store.tables import whole_schema
from vetka.store.tables.comments import targets
from vetka.store.tables.outbox import outbox

THREAD = ("url", PAGE)


@pytest.fixture
def run(site, tmp_path):
    """Imports rows as CSV, or a file's content. Each run is first tried dry, and checked afterwards."""

    def run(content, source="csv", owners=(), on_progress=None, **options):
        file = s.saved(tmp_path, as_csv(content) if isinstance(content, list) else content)

        def load(**more):
            with prepared(Options(source, file, **options)) as (stage, report):
                loader.load(site, OPERATOR, stage, report, owners=owners, **more)
            return report

        before = everything(site)
        dry = load(dry_run=True)
        assert everything(site) == before
        report = load(**{"on_progress": on_progress} if on_progress else {})
        assert on_progress or dry == report
        check_tree(site)
        return report

    return run


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(loader, "MIN_ROWS", 3)
    monkeypatch.setattr(loader, "MAX_ROWS", 3)


def everything(site):
    with site.db.read() as tx:
        return {name: tx.rows(select(table)) for name, table in whole_schema().tables.items()}


def stored(site):
    with site.db.read() as tx:
        return [Comment._make(each) for each in tx.rows(select(*comments.COLUMNS).order_by("path"))]


def by_body(site):
    return {comment.body: comment for comment in stored(site)}


def counts(report):
    return report.created, report.updated, report.skipped


def problems(report):
    return [(problem.external_id, problem.code) for problem in report.problems]


def shape(nodes):
    return [(node["body"], shape(node["replies"])) if node["replies"] else node["body"] for node in nodes]


def check_tree(site):
    rows = {comment.id: comment for comment in stored(site)}
    replies = Counter(comment.parent_id for comment in rows.values() if comment.in_tree)
    for comment in rows.values():
        parent = rows[comment.parent_id] if comment.parent_id else None
        above = (parent.path, parent.depth + 1, parent.root_id) if parent else (b"", 0, comment.id)
        assert comment.path == above[0] + path_key(comment.created_at, comment.id)
        assert (comment.depth, comment.root_id) == above[1:]
        assert (comment.reply_count, comment.in_tree) == (replies[comment.id], belongs_in_tree(comment))
    with site.db.read() as tx:
        totals = Counter(dict(tx.rows(select(targets.c.id, targets.c.total))))
    assert +totals == Counter(comment.target_id for comment in rows.values() if comment.is_approved)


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


@pytest.mark.parametrize("with_the_orphan", [True, False])
def test_an_orphan_moves_under_a_late_parent_with_its_replies(api, run, with_the_orphan):
    run([row(2, 1), row(3, 2, status="pending")])
    api.configure(premoderation_enabled=False)
    api.comment("A new reply", THREAD, parent_id=api.thread(THREAD)["data"][0]["id"])
    report = run([row(1, status="pending"), *[row(2, 1)] * with_the_orphan, row(4, 3)])
    assert (counts(report), report.problems) == ((2, with_the_orphan, 0), [])
    assert shape(api.thread(THREAD)["data"]) == [(None, [("Text 2", [(None, ["Text 4"]), "A new reply"])])]


def test_a_second_run_takes_the_sources_changes(api, run):
    run([row(1), row(2, status="pending"), row(3), row(4), row(5), row(6, 1)])
    api.thread(THREAD)
    changed = [row(1, body="Edited"), row(2), row(3, status="spam"), row(4), row(6, 4), row(7)]
    changed.append(row(5, created_at="2020-01-01"))
    assert counts(run(changed)) == (1, 5, 1)
    assert shape(api.thread(THREAD)["data"]) == [
        "Text 5",
        "Edited",
        "Text 2",
        ("Text 4", ["Text 6"]),
        "Text 7",
    ]
    assert counts(run(changed)) == (0, 0, 7)


def test_a_second_run_undoes_nothing_that_was_done_here(api, site, run):
    run([row(1), row(2, status="pending"), row(3, status="pending"), row(4, status="pending")])
    for comment, status in zip(stored(site), ("deleted", "approved", "rejected", "approved"), strict=True):
        api.decide(comment.id, status)
    before = stored(site)
    assert counts(run([row(1), row(2, status="spam"), row(3), row(4, status="deleted", body="")])) == (
        0,
        0,
        4,
    )
    assert stored(site) == before


def test_a_forgotten_person_does_not_come_in(site, run):
    def forget(unit):
        authors.mark_forgotten(unit.tx, address_digest(site, "gone@example.org"), unit.now)
        authors.mark_forgotten(unit.tx, user_digest(site, HOST, "7"), unit.now)

    perform(site, forget)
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


def test_a_map_serves_the_posts_api_and_a_thread_keeps_its_first_target(api, run, tmp_path):
    run([row(1), row(2, 1)], map_file=s.saved(tmp_path, f"{PAGE},post:{POST_ID.upper()}", "map"))
    assert ok(api.post_tree())["items"][0]["children"][0]["body"] == "Text 2"
    report = run([row(1), row(2, 1), row(3, 1)])
    assert (counts(report), api.count(POST)) == ((1, 0, 2), 3)
    assert f"vetka targets move post:{POST_ID} url:{PAGE}" in report.notes[0]


def test_a_post_is_known_by_its_guid_and_not_by_a_number_that_other_blogs_use_too(api, run):
    def blog(name, link):
        item = s.wp_item(s.wp_comment(1, name), link=link, guid=f"{PAGE}/{name}/?p=1", post_id=1)
        return counts(run(s.wxr(item), "wordpress"))

    assert blog("first", PAGE) == blog("second", f"{PAGE}/2") == (1, 0, 0)
    assert blog("first", f"{PAGE}/renamed") == (0, 0, 1)
    assert shape(api.thread(THREAD)["data"]) == ["first"]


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


@pytest.mark.parametrize("seed", range(3))
def test_parts_of_a_file_in_any_order_end_as_the_whole_file_would(site, run, small_batches, seed):
    rng = random.Random(seed)

    def forest():
        order = rng.sample(range(1, 31), 30)
        parents = {name: rng.choice(["", *order[:at][-3:]]) for at, name in enumerate(order)}
        statuses = ["approved", "approved", "pending", "spam"]
        return parents, [row(name, parents[name], status=rng.choice(statuses)) for name in sorted(order)]

    def check(parents):
        names = {comment.id: int(comment.body[5:]) for comment in stored(site)}
        assert {names[c.id]: names.get(c.parent_id, "") for c in stored(site)} == parents

    parents, rows = forest()
    for start in range(3):
        run(rows[start::3])
    check(parents)
    assert counts(run(rows)) == (0, 0, 30)
    parents, rows = forest()
    run(rows)
    check(parents)
