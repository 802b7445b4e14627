import json
import time

import pytest

from tests.support.api import ARTICLE, as_user, ok, refused
from tests.support.stored import all_rows, query, stored_bytes, tamper
from vetka.actions.privacy import forget as action
from vetka.actions.privacy.forget import forget
from vetka.actions.privacy.people import oneself
from vetka.domain.actors import OPERATOR, Actor, User
from vetka.domain.errors import Refusal
from vetka.domain.people import Selector
from vetka.reading.personal import export_person

GUEST = {"guest_name": "Quillon Sample", "guest_email": "Quillon@Example.org"}
ADDRESS = "qUILLON@example.ORG"


def user(**claims):
    return as_user("zq-4711", "Quillon Sample", email=ADDRESS, iat=int(time.time()) - 60, **claims)


def request(api, what, **form):
    return ok(api.admin("POST", f"/privacy/{what}", form))["data"]


@pytest.fixture(autouse=True)
def _open(api):
    api.open_up()


@pytest.mark.parametrize("kind", ["guest", "user"])
def test_only_texts_with_replies_stay_and_the_person_is_in_no_byte(api, kind):
    who = GUEST if kind == "guest" else {"headers": user()}
    answered = api.comment("This one has a reply", **who)
    reply = api.comment("Another person's reply", parent_id=answered)
    alone = api.comment("zyxxyzword", **who)
    own_reply = api.comment("zyxxyzword again", parent_id=alone, **who)
    ok(api.post(f"/api/v1/comments/{alone}/report", json={"reason": "Quillon is rude"}), 201)
    if kind == "user":
        ok(api.post(f"/api/v1/comments/{reply}/report", json={"reason": "From Quillon"}, **who), 201)
    assert api.thread()["data"][0]["author"]["name"] == "Quillon Sample"  # now it is cached
    assert b"quillon" in stored_bytes(api.site)

    done = request(api, "forget", **{"email": ADDRESS} if kind == "guest" else {"user_id": "zq-4711"})

    assert (done["deleted"], done["kept"], done["scrubbed"]) == (2, [answered], True)
    first, second = api.thread()["data"]
    assert (first["author"]["name"], first["body"]) == ("Deleted", "This one has a reply")
    assert first["replies"][0]["body"] == "Another person's reply"
    assert api.thread(lang="ru")["data"][0]["author"]["name"] == "Удалено"
    assert (second["status"], api.row(own_reply)["status"], api.count()) == ("deleted", "deleted", 2)
    stored = stored_bytes(api.site)
    assert [word for word in (b"quillon", b"zq-4711", b"xxyz") if word in stored] == []


def test_a_reply_that_was_flattened_still_counts(api):
    api.configure(max_depth=0)
    answered = api.comment(**GUEST)
    api.comment(parent_id=answered)
    assert request(api, "forget", email=ADDRESS)["kept"] == [answered]


def test_a_kept_text_can_be_wiped_afterwards(api, cli):
    answered = api.comment("zyxxyzword", **GUEST)
    reply = api.comment(parent_id=answered)
    assert answered in cli("privacy", "forget", "--email", ADDRESS, "--yes").stdout

    done = cli("privacy", "forget", "--comment", answered, "--wipe-text", "--yes", "--json")

    assert json.loads(done.stdout)["deleted"] == 1
    [node] = api.thread()["data"]
    assert (node["body"], node["replies"][0]["id"]) == (None, reply)
    assert b"xxyz" not in stored_bytes(api.site)


def test_selectors_add_up_and_a_typed_address_does_not_lead_to_an_account(api):
    typed, signed, other = api.comment(**GUEST), api.comment(headers=user()), api.comment()

    def found(**form):
        return [row["id"] for row in request(api, "export", **form)["comments"]]

    assert found(comment_id=typed.upper()) == [typed]
    assert found(comment_id=signed) == found(user_id="zq-4711") == [signed]
    assert found(email=ADDRESS) == [typed, signed]
    assert found(user_id="zq-4711", email="guest@example.org") == [signed, other]
    assert found(user_id="zq-4711", issuer="elsewhere") == []


@pytest.mark.parametrize(
    "stored", ["IRIS@Example.org", "ЧИТАТЕЛЬ@example.org", "\N{KELVIN SIGN}im@example.org"]
)
def test_an_account_is_found_by_its_address_in_any_letter_case(api, stored):
    theirs = api.comment(headers=as_user("1", email=stored))
    api.comment(headers=as_user("2", email="другой@example.org"))
    assert [row["id"] for row in request(api, "export", email=stored.lower())["comments"]] == [theirs]


def test_export_holds_the_account_its_comments_and_its_reports(api):
    mine, theirs = api.comment("Mine", headers=user()), api.comment("Theirs")
    ok(api.post(f"/api/v1/comments/{theirs}/report", json={"reason": "Off topic"}, headers=user()), 201)
    held = request(api, "export", user_id="zq-4711")
    [comment] = held["comments"]
    assert (comment["id"], comment["body"], comment["commentable_id"]) == (mine, "Mine", ARTICLE[1])
    assert comment["created_at"] == api.row(mine)["created_at"]
    assert (held["authors"][0]["name"], held["authors"][0]["email"]) == ("Quillon Sample", ADDRESS)
    assert [report["reason"] for report in held["reports"]] == ["Off topic"]
    assert "Theirs" not in json.dumps(held)


def test_votes_subscriptions_bans_and_spam_examples_are_exported_and_erased(api):
    mine, theirs = api.comment(headers=user()), api.comment()
    ok(api.put(f"/api/v1/comments/{theirs}/vote", headers=user()))
    tamper(api.site, "INSERT INTO subscriptions SELECT 1, id, 'thread', 'en' FROM authors")
    api.decide(mine, "rejected", is_spam=True)
    assert api.admin("POST", "/bans", {"kind": "user", "comment_id": mine}).is_success
    assert query(api.site, "SELECT comment_id FROM spam_examples") == [(mine,)]
    held = request(api, "export", user_id="zq-4711")
    assert (held["votes"][0]["comment_id"], held["subscriptions"][0]["commentable_id"]) == (
        theirs,
        ARTICLE[1],
    )
    assert held["bans"][0]["label"] == "Quillon Sample"

    request(api, "forget", user_id="zq-4711")

    rows = all_rows(api.site)
    assert [rows[table] for table in ("votes", "subscriptions", "spam_examples", "authors")] == [[]] * 4
    assert query(api.site, "SELECT label FROM bans") == [(None,)]
    assert api.thread()["data"][0]["votes"] == 0
    assert b"quillon" not in stored_bytes(api.site)


def test_a_waiting_spam_check_goes_with_its_sealed_network_address(start):
    api = start(akismet_key="key", akismet_url="http://127.0.0.1")  # no jobs run, so nothing is sent
    api.configure(spam_filter_enabled=True)
    api.comment(**GUEST)
    other = api.comment()
    request(api, "forget", email=ADDRESS)
    waiting = query(api.site, "SELECT payload FROM outbox WHERE channel = 'akismet'")
    assert [json.loads(payload)["comment_id"] for (payload,) in waiting] == [other]


def test_a_comment_that_the_guest_deleted_loses_its_hashes_too(api):
    first = ok(api.submit(**GUEST), 201)
    token = {"X-Author-Token": first["meta"]["author_token"]}
    api.comment(headers=token, **GUEST)
    ok(api.delete(f"/api/v1/comments/{first['data']['id']}", headers=token), 204)
    request(api, "forget", email=ADDRESS)
    assert query(api.site, "SELECT guest_id, network_hash FROM comments") == [(None, None)] * 2


def test_an_old_token_does_not_bring_the_user_back(api):
    old = user()
    api.comment(headers=old)
    request(api, "forget", user_id="zq-4711")
    refused(api.submit(headers=old), 401, "UNAUTHENTICATED")


def test_a_moderator_is_taken_out_of_the_audit_log_even_by_their_own_hand(api):
    comment = api.comment()
    headers = user(vetka_role="admin")
    form = {"status": "rejected", "lock_version": 1}
    ok(api.put(f"/api/v1/admin/comments/{comment}", json=form, headers=headers))
    ok(api.post("/api/v1/admin/privacy/forget", json={"user_id": "zq-4711"}, headers=headers))
    actions = [entry["action"] for entry in ok(api.admin("GET", "/audit"))["data"]]
    assert actions[:2] == ["privacy.forgot", "comment.rejected"]
    assert b"zq-4711" not in stored_bytes(api.site)


def test_a_reader_has_a_say_over_their_own_account_alone(api):
    api.comment(headers=user(), subject="a honeypot")
    reader = Actor(User("zq-4711", "Quillon Sample"))
    for selector in (
        Selector.of("other"),
        Selector.of("zq-4711", ADDRESS),
        Selector.of("zq-4711", issuer="x"),
    ):
        for act in (forget, export_person):
            with pytest.raises(Refusal, match="permission"):
                act(api.site, reader, selector)
    [comment] = export_person(api.site, reader, oneself(reader))["comments"]
    assert (comment["status"], "is_spam" in comment) == ("pending", False)
    assert forget(api.site, reader, oneself(reader)).deleted == 1


def test_an_erasure_that_was_cut_off_is_finished_by_running_it_again(api, monkeypatch):
    named, *_ = [api.comment(**GUEST) for _ in range(5)]
    selector = Selector.of(None, None, named)
    with monkeypatch.context() as patch:
        patch.setattr(action, "batches", lambda ids: [[one] for one in ids])
        patch.setattr(action, "_erase_traces", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            forget(api.site, OPERATOR, selector)
    assert api.count() == 1
    forget(api.site, OPERATOR, selector)
    assert b"quillon" not in stored_bytes(api.site)


@pytest.mark.parametrize("database_kind", ["sqlite"])
class TestOnSqlite:
    def test_bad_requests_are_refused(self, api):
        for what in ("export", "forget"):
            path = f"/privacy/{what}"
            for form in ({}, {"email": " "}, {"email": "no address"}, {"email": "a\0@b.c"}, {"name": "x"}):
                refused(api.admin("POST", path, form), 422, "VALIDATION_ERROR")
            refused(api.admin("POST", path, {"comment_id": "7"}), 404, "COMMENT_NOT_FOUND")
            refused(api.admin("POST", path, {"user_id": 1}, role="manager"), 403, "FORBIDDEN")

    def test_nothing_changes_without_yes(self, api, cli):
        api.comment(**GUEST)
        before = all_rows(api.site)
        unasked = cli("privacy", "forget", "--email", ADDRESS, stdin="")
        assert (unasked.returncode, "--yes" in unasked.stderr) == (1, True)
        assert json.loads(cli("privacy", "forget", "--email", ADDRESS, "--dry-run", "--json").stdout)[
            "deleted"
        ]
        assert len(json.loads(cli("privacy", "export", "--email", ADDRESS).stdout)["comments"]) == 1
        assert all_rows(api.site) == before

    def test_copies_that_sqlite_left_in_free_space_go_too(self, site, cli, tmp_path):
        """With this many rows SQLite has moved some between pages, and `secure_delete` misses those."""
        rows = (
            f"{n},https://example.org/{n % 7},Person,person{n * 37 % 50}@example.org,Text,2020-01-01"
            for n in range(3000)
        )
        (tmp_path / "old.csv").write_text(
            "\n".join(("external_id,url,author,email,body,created_at", *rows, ""))
        )
        assert cli("import-legacy", "--source=csv", "old.csv").returncode == 0
        everyone = Selector(email_keys=tuple(f"person{n}@example.org" for n in range(0, 50, 2)))

        def remaining():
            stored = stored_bytes(site)
            return [key for key in everyone.email_keys if key.encode() in stored]

        assert not forget(site, OPERATOR, everyone, rewrite_limit=0).scrubbed
        assert cli("privacy", "scrub").returncode == 0
        assert remaining() == []
        assert cli("import-legacy", "--source=csv", "old.csv").returncode == 0
        assert remaining() == []

    def test_the_copy_from_before_an_upgrade_goes(self, api):
        copy = api.site.config.data_dir / "vetka.db.before-0001"
        copy.write_text("Quillon")
        request(api, "forget", email=ADDRESS)
        assert not copy.exists()


def test_a_token_from_a_clock_that_runs_ahead_does_not_bring_them_back(api):
    token = as_user("zq-4711", iat=int(time.time()) + 50)
    api.comment(headers=token)
    other = api.comment()
    request(api, "forget", user_id="zq-4711")
    assert api.put(f"/api/v1/comments/{other}/vote", headers=token).status_code == 401
