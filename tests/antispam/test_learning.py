import csv
import json
import random
from itertools import permutations

import pytest

from tests.antispam.helpers import fate, filtering, from_new_guest, reasons, stored
from tests.antispam.samples import samples
from tests.support.api import as_user, ok, wait_until
from vetka.actions import spam_training, tree
from vetka.actions.moderate import Decision
from vetka.actions.review import review, undo_step
from vetka.actions.spam_training import keep_trained, train_filter
from vetka.actions.unit import perform
from vetka.domain.actors import OPERATOR
from vetka.store import spam, spam_examples

SPAM, GOOD = samples("ru", spam=True)[::2], samples("ru", spam=False)[::2]
NEW_SPAM, NEW_GOOD = "Быстрые заработки в казино, пиши в личку", "Автору спасибо, примеры интересные"


@pytest.fixture
def api(start):
    return filtering(start())


def decide(api, ids, status, **fields):
    items = [{"id": each, "lock_version": api.row(each)["lock_version"]} for each in ids]
    ok(api.admin("POST", "/comments/bulk", {"status": status, "items": items, **fields}))
    return ids


def teach(api, status="rejected", spam_texts=SPAM, good_texts=GOOD):
    spam_ids, good_ids = ([api.comment(text) for text in texts] for texts in (spam_texts, good_texts))
    return decide(api, spam_ids, status, is_spam=True), decide(api, good_ids, "approved")


def catches(api):
    return fate(api, from_new_guest(api, NEW_SPAM)) != "approved"


def trained(api):
    return train_filter(api.site, OPERATOR)


def test_decisions_reach_every_worker_with_no_command(start):
    api, other_worker = filtering(start(jobs=True)), start()
    assert not catches(other_worker)
    teach(api)
    wait_until(lambda: catches(other_worker))
    assert fate(api, other_worker.comment(NEW_GOOD)) == "approved"


def test_it_learns_nothing_from_itself_or_from_a_plain_rejection(api):
    for text in SPAM:
        api.comment(text, subject="the honeypot")
    decide(api, [api.comment(subject="the honeypot")], "deleted")
    decide(api, [api.comment(text) for text in GOOD][:5], "rejected")
    assert trained(api) == (0, 0)


def test_a_changed_or_undone_decision_is_forgotten(api):
    spam_ids, good_ids = teach(api)
    assert trained(api) == (10, 10)
    assert catches(api)
    decide(api, good_ids[:2], "rejected", is_spam=True)
    decide(api, good_ids[2:3], "deleted")
    assert trained(api) == (12, 7)
    decide(api, spam_ids[:5], "pending")
    decide(api, spam_ids[5:], "rejected", is_spam=False)
    keep_trained(api.site)
    assert not catches(api)
    assert trained(api) == (2, 7)


def test_examples_follow_any_run_of_decisions_and_undoing(api):
    rng = random.Random(1)
    ids = [api.comment(subject=honeypot) for honeypot in ("", "", "filled", "filled")]
    choices = [("approved", False), ("pending", False), ("rejected", False), ("rejected", True)]
    expected = {}
    for _ in range(40):
        chosen, (status, is_spam) = rng.sample(ids, 2), rng.choice(choices)
        versions = {each: stored(api, each).lock_version for each in chosen}
        review(api.site, OPERATOR, versions, Decision(status, is_spam))
        if rng.random() < 0.5:
            undo_step(api.site, OPERATOR)
        else:
            expected |= dict.fromkeys(chosen, "spam" if is_spam else status)
        with api.site.db.peek() as tx:
            for label in ("spam", "approved"):
                taught = {each for each in expected if expected[each] == label}
                assert set(spam_examples.newest(tx, label == "spam", 10)) == taught


def test_examples_outlive_their_texts(api):
    _, good_ids = teach(api, "deleted")
    for old in [stored(api, each) for each in good_ids]:
        perform(
            api.site, lambda unit, old=old: tree.apply_one(unit, old, old.without_text().anonymised(unit.now))
        )
    own = api.comment("My own words", headers=as_user())
    api.decide(own, "approved")
    ok(api.delete(f"/api/v1/comments/{own}", headers=as_user()), 204)
    assert trained(api) == (10, 11)
    assert catches(api)


def test_it_rejects_only_when_it_has_seen_enough(api):
    blatant = f"{SPAM[0]}. {SPAM[4]}. {SPAM[7]}"
    teach(api)
    trained(api)
    assert reasons(api, from_new_guest(api, blatant)) == ["It resembles earlier spam."]
    teach(api, spam_texts=samples("en", spam=True), good_texts=samples("en", spam=False))
    trained(api)
    assert fate(api, from_new_guest(api, blatant)) == "spam"


def test_a_link_can_hold_an_honest_comment_but_not_reject_it(api):
    names = ["".join(letters) for letters in permutations("abcde")]
    spam_texts = [f"{name}.ru" for name in names[:20]] + [f"{name} bonus" for name in names[20:40]]
    teach(api, spam_texts=spam_texts, good_texts=names[80:])
    trained(api)
    assert fate(api, api.comment("The bonus is explained at https://docs.example.org/a")) == "pending"


def test_examples_are_bounded(api, monkeypatch):
    monkeypatch.setattr(spam_training, "_KEPT", 8)
    monkeypatch.setattr(spam_training, "_USED", 6)
    teach(api)
    assert trained(api) == (6, 6)
    with api.site.db.peek() as tx:
        assert len(spam_examples.newest(tx, True, 100)) == 8


def test_an_idle_or_resting_trainer_does_nothing(api):
    def marks():
        with api.site.db.peek() as tx:
            return spam.marks(tx)

    keep_trained(api.site)
    assert marks() == spam.Marks()
    api.site.db.write(lambda tx: spam.set_marks(tx, rest_until=2**62))
    teach(api)
    keep_trained(api.site)
    assert marks().model == 0 < marks().examples


def test_the_command_trains_on_imported_statuses(api, cli, tmp_path):
    assert cli("spam", "train").stdout.startswith("Not trained: there are 0 spam and 0 good comments")
    rows = [(text, "spam") for text in SPAM] + [(text, "approved") for text in GOOD]
    rows += [("Rude", "rejected"), ("Waiting", "pending")]
    with (tmp_path / "old.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [("external_id", "author", "created_at", "url", "body", "status")]
            + [
                (n, "Sample", "2020-01-01T00:00:00Z", "https://example.org/a", *row)
                for n, row in enumerate(rows)
            ]
        )
    assert cli("import-legacy", "--source=csv", "old.csv").returncode == 0
    keep_trained(api.site)
    assert catches(api)
    assert json.loads(cli("spam", "train", "--json").stdout) == {"spam": 10, "good": 10, "trained": True}
    assert catches(api)
