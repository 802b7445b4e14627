"""A later import into a site that has had one."""

import random

import pytest

from tests.importing import samples as s
from tests.importing.samples import PAGE, row
from tests.importing.stored import THREAD, by_body, counts, everything, shape, stored
from tests.support.api import POST, POST_ID, ok
from vetka.actions.move import rehost
from vetka.actions.privacy.forget import forget
from vetka.domain.actors import OPERATOR
from vetka.domain.people import Selector
from vetka.store import spam_examples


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


def test_the_old_file_does_not_bring_back_someone_who_was_forgotten_since(site, run):
    rows = [row(n, author="Gone", email="gone@example.org") for n in (1, 2)] + [row(3, 1)]
    run(rows)
    forget(site, OPERATOR, Selector.of(email="GONE@example.org"))
    assert counts(run(rows)) == (0, 0, 3)
    run([each | {"url": f"{PAGE}/copy"} for each in rows])
    assert "gone" not in repr(everything(site)).lower()


@pytest.mark.parametrize("new_page_exists", [False, True])
def test_imports_follow_a_move_from_the_old_address_and_from_the_new(api, site, run, new_page_exists):
    def export(page, size):
        return [row(number, number - 1, url=page) for number in range(1, size + 1)]

    old = "https://old.example.net/page"
    run(export(old, 2))
    api.decide(by_body(site)["Text 2"].id, "deleted")
    if new_page_exists:
        run([row(name) for name in "abc"])
    rehost(site, OPERATOR, "https://old.example.net", "https://example.org")
    report = run(export(old, 3))
    assert (counts(report), report.notes) == ((1, 0, 2), [])
    assert counts(run(export(PAGE, 4))) == (1, 0, 3)
    assert ("Text 1", [(None, [("Text 3", ["Text 4"])])]) in shape(api.thread(THREAD)["data"])
    assert len(stored(site)) == 4 + 3 * new_page_exists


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


def test_a_run_stopped_after_its_last_row_leaves_the_spam_filter_to_the_next(site, run):
    def stop(done, total):
        if done == total:
            raise InterruptedError

    rows = [row(1), row(2, status="spam")]
    with pytest.raises(InterruptedError):
        run(rows, on_progress=stop)
    assert counts(run(rows)) == (0, 0, 2)
    with site.db.read() as tx:
        assert spam_examples.newest(tx, True, 10) == [by_body(site)["Text 2"].id]
