"""Decisions, bulk actions, replies, reports and undo."""

from tests.console.support import Console, seed
from tests.support.api import ok
from vetka.actions import review
from vetka.domain import clock
from vetka.store import comments


def stored(api, comment_id):
    with api.site.db.peek() as tx:
        return comments.get(tx, comment_id)


def test_undo_puts_a_comment_back_exactly_and_goes_back_step_by_step(console, api):
    ids = [api.comment() for _ in range(3)]
    before = [stored(api, each) for each in ids]
    for decision, comment_id in zip(("approve", "reject", "spam"), ids, strict=True):
        console.decide(decision, comment_id)
    assert api.count() == 1
    with Console(api, "manager") as colleague:
        assert colleague.submit("/undo").toast == "There is nothing to undo."
    assert [console.submit("/undo").ids[-1] for _ in ids] == ids[::-1]
    assert [stored(api, each)._replace(lock_version=1) for each in ids] == before
    assert (api.count(), api.thread()["data"]) == (0, [])
    assert console.submit("/undo").toast == "There is nothing to undo."


def test_a_lost_race_and_a_deleted_comment_get_a_sentence(console, api):
    raced, gone, fine = (api.comment() for _ in range(3))
    items = [console.item(each) for each in (raced, gone, fine)]
    api.decide(raced, "rejected")
    api.decide(gone, "deleted")
    for item, sentence in zip(items, ("Someone else has just changed", "already been deleted"), strict=False):
        shown = console.submit("/decide", decision="approve", item=item)
        assert shown.status == 200
        assert sentence in shown.toast
    assert console.submit("/decide", decision="approve", item=items).toast.endswith("since: 2.")
    api.decide(fine, "rejected")
    assert "Someone else" in console.submit("/undo").toast
    assert api.row(fine)["status"] == "rejected"
    assert console.submit("/decide", decision="approve").toast == "Select from 1 to 500 comments."


def test_deletion_is_confirmed_and_final(console, api):
    earlier, *ids = (api.comment() for _ in range(3))
    console.decide("approve", earlier)
    question = console.decide("delete", *ids)
    assert "Delete these comments (2)?" in question.text
    assert console.open().size("deleted") == 0
    assert console.confirm(question).size("deleted") == 2
    assert console.submit("/undo").size("deleted") == 2
    assert api.row(earlier)["status"] == "approved"


def test_a_wave_goes_in_one_step_and_comes_back_in_one(console, api):
    seed(api.site, [{"body": "Cheap pills" if n % 10 else "An honest remark"} for n in range(700)])
    counted = console.open("/matches", q="pill")
    assert "Matching comments: 630" in counted.text
    late = api.comment("Pills, sent after the count")
    done = console.submit("/matches", **counted.fields("/matches"), decision="spam")
    assert (done.toast, done.ids, done.size("spam")) == ("Marked as spam: 630.", [late], 630)
    undone = console.submit("/undo", **done.fields("/undo"))
    assert (undone.toast, undone.size("pending")) == ("Undone: 630.", 701)
    question = console.submit("/matches", **counted.fields("/matches"), decision="delete")
    assert "(630)?" in question.text
    assert console.confirm(question).size("pending") == 71


def test_a_reply_approves_its_parent_or_changes_nothing(console, api):
    parent = api.comment()
    place = f"/comments/{parent}/reply"
    api.configure(max_body_length=10)
    refused = console.submit(place, lock_version=1, body="Far too long a reply")
    assert refused.html.xpath("//details[@open]//textarea/text()") == ["Far too long a reply"]
    assert api.row(parent)["status"] == "pending"
    assert "Someone else" in console.submit(place, lock_version=9, body="Thanks").text
    console.submit(place, lock_version=1, body="Thanks")
    [reply] = api.thread()["data"][0]["replies"]
    assert (reply["body"], reply["author"]["is_staff"]) == ("Thanks", True)


def test_reports_are_settled_by_hand_or_by_a_decision(console, api):
    ids = seed(api.site, [{"body": "Text", "status": "approved"}] * 3)
    for comment_id in ids:
        ok(api.post(f"/api/v1/comments/{comment_id}/report", json={"reason": "Rude"}), 201)

    def statuses():
        by_comment = {row["comment_id"]: row["status"] for row in ok(api.admin("GET", "/reports"))["data"]}
        return [by_comment[each] for each in ids]

    console.submit(f"/comments/{ids[0]}/reports", reports="resolved")
    console.submit(f"/comments/{ids[1]}/reports", reports="dismissed")
    console.submit(f"/comments/{ids[2]}/pin", pinned=1)
    assert console.decide("reject", ids[2]).size("reported") == 0
    assert statuses() == ["resolved", "dismissed", "resolved"]
    assert console.submit("/undo", back="?queue=reported").ids == [ids[2]]
    assert statuses() == ["resolved", "dismissed", "open"]
    assert [node["id"] for node in api.thread()["meta"]["pinned"]] == [ids[2]]
    assert "already been dealt with" in console.submit(f"/comments/{ids[0]}/reports").toast


def test_undo_after_a_dismissal_reopens_the_reports_and_spares_the_approval(console, api):
    comment_id = api.comment()
    console.decide("approve", comment_id)
    ok(api.post(f"/api/v1/comments/{comment_id}/report", json={"reason": "Rude"}), 201)
    console.submit(f"/comments/{comment_id}/reports", reports="dismissed")
    assert (console.submit("/undo").size("reported"), api.count()) == (1, 1)
    assert console.submit("/undo").ids == [comment_id]


def test_old_steps_are_pruned(console, api, monkeypatch):
    console.decide("approve", api.comment())
    later = clock.now() + review.UNDO_WINDOW + clock.SECOND
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda: later)
        review.prune_undo(api.site)
    console.decide("approve", api.comment())
    review.prune_undo(api.site)
    assert [console.submit("/undo").toast for _ in range(2)] == ["Undone: 1.", "There is nothing to undo."]


def test_undo_goes_back_through_several_decisions_on_one_comment(console, api):
    comment_id = api.comment()
    history = []
    for decision in ("approve", "reject", "spam", "approve"):
        history.append(stored(api, comment_id))
        console.decide(decision, comment_id)
    for earlier in reversed(history):
        assert console.submit("/undo").toast == "Undone: 1."
        assert stored(api, comment_id)._replace(lock_version=earlier.lock_version) == earlier


def test_a_second_undo_stops_at_someone_elses_decision(console, api):
    comment_id = api.comment()
    console.decide("approve", comment_id)
    api.decide(comment_id, "pending")
    api.decide(comment_id, "rejected")
    console.decide("spam", comment_id)
    assert console.submit("/undo").toast == "Undone: 1."
    assert "Someone else" in console.submit("/undo").toast
    assert api.row(comment_id)["status"] == "rejected"


def pinned(api):
    return {node["id"] for node in api.thread()["meta"]["pinned"]}


def test_undo_restores_only_the_pins_that_there_is_room_for(console, api):
    ids = seed(api.site, [{"body": "Text", "status": "approved"}] * 6)
    for comment_id in ids[:5]:
        console.submit(f"/comments/{comment_id}/pin", pinned=1)
    console.decide("reject", *ids[:2])
    console.submit(f"/comments/{ids[5]}/pin", pinned=1)
    assert console.submit("/undo").toast == "Undone: 2."
    assert (api.count(), pinned(api)) == (6, {ids[0], *ids[2:]})


def test_undo_leaves_a_pin_that_its_step_did_not_take(console, api):
    [comment_id] = seed(api.site, [{"body": "Text", "status": "approved"}])
    ok(api.post(f"/api/v1/comments/{comment_id}/report", json={"reason": "Rude"}), 201)
    console.submit(f"/comments/{comment_id}/reports", reports="dismissed")
    console.submit(f"/comments/{comment_id}/pin", pinned=1)
    assert (console.submit("/undo").size("reported"), pinned(api)) == (1, {comment_id})
