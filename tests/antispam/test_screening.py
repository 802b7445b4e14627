import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.antispam.helpers import OTHER, fate, filtering, from_new_guest, reasons
from tests.support.api import as_staff, as_user, ok, refused, wait_until
from vetka.antispam import host_filter
from vetka.domain.spam import Verdict
from vetka.hooks import Hooks
from vetka.i18n import translations
from vetka.store import spam, spam_examples

THREE_LINKS = "https://a.example https://b.example www.c.example"


@pytest.fixture
def api(start):
    return filtering(start())


class Filter:
    def __init__(self, check):
        self.check = check


def test_untrained_it_passes_ordinary_comments_and_holds_many_links(api):
    for text in ["Thanks!", "Спасибо, см. https://a.example/x и https://b.example", "谢谢"]:
        assert fate(api, api.comment(text)) == "approved"
    held = api.comment(THREE_LINKS)
    assert fate(api, held) == "pending"
    assert reasons(api, held) == ["It has too many links: 3"]
    assert reasons(api, held, translations("ru").gettext) == ["Слишком много ссылок: 3"]
    api.configure(spam_max_links=3)
    assert fate(api, from_new_guest(api, THREE_LINKS)) == "approved"


def test_word_lists_take_effect_at_once_on_every_worker(api, start):
    other_worker = start()
    assert fate(api, from_new_guest(other_worker, "a casino")) == "approved"
    lists = ok(
        api.admin("PUT", "/word-lists", {"block": ["Casino", " casino ", "", "bi"], "hold": ["кредит*"]})
    )
    assert lists["data"] == {"block": ["Casino", "bi"], "hold": ["кредит*"]}

    answer = ok(other_worker.submit("the casino"), 201)["data"]
    assert (answer["status"], fate(api, answer["id"])) == ("pending", "spam")
    assert reasons(api, answer["id"]) == ["It has a blocked word: Casino"]
    assert fate(api, api.comment(guest_name="Best Casino")) == "spam"
    assert fate(api, api.comment("Кредиты")) == "pending"
    assert fate(api, api.comment("biólogos")) == "approved"
    assert fate(api, api.comment("casino", headers=as_staff())) == "approved"

    ok(api.admin("PUT", "/word-lists", {"block": []}, role="manager"))
    assert ok(api.admin("GET", "/word-lists", role="editor"))["data"] == {"block": [], "hold": ["кредит*"]}
    assert fate(api, from_new_guest(other_worker, "a casino")) == "approved"


def test_a_bad_word_list_changes_nothing(api):
    for hold in (["x" * 101], [f"w{n}" for n in range(5001)]):
        answer = api.admin("PUT", "/word-lists", {"block": ["a"], "hold": hold})
        assert list(refused(answer, 422, "VALIDATION_ERROR")["errors"]) == ["hold"]
    refused(api.admin("PUT", "/word-lists", {"block": ["a"]}, role="editor"), 403, "FORBIDDEN")
    assert ok(api.admin("GET", "/word-lists"))["data"] == {"block": [], "hold": []}


def test_the_same_long_text_on_another_page_is_held(api):
    text = "What a fine article, I shall come back to it"
    assert [fate(api, from_new_guest(api, text)) for _ in range(2)] == ["approved"] * 2
    repeat = from_new_guest(api, text.upper().replace(" ", "  "), target=OTHER)
    assert (fate(api, repeat), reasons(api, repeat)) == (
        "pending",
        ["The same text was sent to another page."],
    )
    api.comment("Thank you!")
    assert fate(api, api.comment("Thank you!", OTHER)) == "approved"


def test_with_the_filter_off_the_honeypot_remains(start):
    api = filtering(start(Hooks(spam_filter=Filter(lambda candidate: Verdict("spam")))))
    ok(api.admin("PUT", "/word-lists", {"block": ["example"]}))
    api.configure(spam_filter_enabled=False)
    assert fate(api, api.comment(THREE_LINKS)) == "approved"
    assert fate(api, api.comment(subject="filled")) == "spam"


def test_a_hosts_filter_adds_to_the_built_in_one(start):
    def check(candidate):
        return Verdict("spam", ("Our rule\nno. 7",)) if "seven" in candidate.body else Verdict(trusted=True)

    api = filtering(start(Hooks(spam_filter=Filter(check))))
    both = api.comment(f"seven {THREE_LINKS}")
    assert (fate(api, both), reasons(api, both)) == ("spam", ["It has too many links: 3", "Our rule no. 7"])
    assert fate(api, api.comment(THREE_LINKS)) == "pending"


@pytest.mark.parametrize("database_kind", ["sqlite"])
@pytest.mark.parametrize("check", [lambda c: 1 / 0, lambda c: True, lambda c: Verdict("maybe")])
def test_a_broken_filter_holds_the_comment(start, check):
    api = filtering(start(Hooks(spam_filter=Filter(check))))
    held = api.comment("Kept")
    assert (api.row(held)["body"], fate(api, held)) == ("Kept", "pending")
    assert reasons(api, held) == ["The spam filter failed."]


def test_a_slow_filter_holds_the_comment(start, monkeypatch):
    monkeypatch.setattr(host_filter, "TIMEOUT_SECONDS", 0.05)
    release = threading.Event()
    api = filtering(start(Hooks(spam_filter=Filter(lambda candidate: release.wait(60) and Verdict()))))
    held = api.comment()
    release.set()
    assert (fate(api, held), reasons(api, held)) == ("pending", ["The spam filter did not answer in time."])


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_slow_filter_keeps_no_other_write_waiting(start, monkeypatch):
    monkeypatch.setattr(host_filter, "TIMEOUT_SECONDS", 120)
    asked, release = [], threading.Event()

    def check(candidate):
        asked.append(candidate)
        release.wait(120)
        return Verdict()

    api = filtering(start(Hooks(spam_filter=Filter(check))))
    crowd = 20  # more than there are threads for writes
    with ThreadPoolExecutor(crowd) as pool:
        sent = [pool.submit(api.comment) for _ in range(crowd)]
        try:
            wait_until(lambda: len(asked) >= 16)
            api.decide(api.comment(headers=as_staff()), "rejected")
            assert not any(each.done() for each in sent)
        finally:
            release.set()
    assert {fate(api, each.result()) for each in sent} == {"approved"}


def test_a_damaged_model_holds_the_comment(api):
    api.site.db.write(lambda tx: (spam_examples.save_model(tx, 9, b"damaged"), spam.set_marks(tx, model=1)))
    assert reasons(api, api.comment()) == ["The spam filter failed."]


def test_a_user_earns_trust_from_moderators_only(api):
    user = as_user(email="guest@example.org")
    for _ in range(2):
        api.comment(headers=user)  # published with no moderator's word
    api.configure(premoderation_enabled=True, trust_after_approved=2)
    for _ in range(2):
        waiting = api.comment(headers=user)
        assert fate(api, waiting) == "pending"
        api.decide(waiting, "approved")
        api.decide(api.comment(), "approved")

    trusted = api.comment(headers=user)
    assert fate(api, trusted) == "approved"
    assert fate(api, api.comment(THREE_LINKS, headers=user)) == "pending"
    assert fate(api, api.comment()) == "pending"  # a guest with the same address

    api.configure(trust_after_approved=0)
    assert fate(api, api.comment(headers=user)) == "pending"
    api.configure(trust_after_approved=2)
    api.decide(trusted, "rejected", is_spam=True)
    assert fate(api, api.comment(headers=user)) == "pending"
