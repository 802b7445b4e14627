import json
import re

import pytest
from sqlalchemy import text

from tests.support.api import ARTICLE, as_staff, as_user, refused, wait_until
from tests.support.planting import plant
from tests.support.stored import all_rows, stored_bytes, tamper
from vetka.actions.batches import BATCH_SIZE
from vetka.actions.privacy.purge import purge
from vetka.domain.actors import OPERATOR
from vetka.domain.clock import DAY
from vetka.reading.admin import last_purge

NOTE = ("note", "1")


def rejected(api, days_ago, target=ARTICLE, *, is_spam=False, **fields):
    """Written 200 days ago, so that only the date of its rejection can spare it."""
    comment = api.comment(target=target, **fields)
    api.decide(comment, "rejected", is_spam=is_spam)
    ages = f"created_at = created_at - {200 * DAY}, rejected_at = rejected_at - {days_ago * DAY}"
    tamper(api.site, f"UPDATE comments SET {ages} WHERE id = '{comment}'")
    return comment


def purged(api, *ids):
    return [api.row(comment)["body"] is None for comment in ids]


def test_retention_counts_from_the_rejection_and_follows_the_type(api):
    api.open_up(ARTICLE, NOTE)
    api.configure("note", rejected_retention_days=10)
    old = rejected(api, 91, body="zyxxyzword", guest_name="Quillon", guest_email="quillon@example.org")
    signed = rejected(api, 91, is_spam=True, headers=as_user())
    recent, short_lived = rejected(api, 89, is_spam=True), rejected(api, 11, NOTE)
    approved = api.comment()

    done = purge(api.site)

    assert (done.anonymised, done.spam) == (3, 1)
    assert purged(api, old, signed, short_lived, recent, approved) == [True, True, True, False, False]
    assert (api.row(old)["status"], api.row(signed)["user_id"]) == ("rejected", None)
    stored = stored_bytes(api.site)
    assert (b"quillon" in stored, b"xxyz" in stored) == (False, False)
    form = {"status": "approved", "lock_version": api.row(old)["lock_version"]}
    refused(api.admin("PUT", f"/comments/{old}", form), 409, "COMMENT_DELETED")
    assert last_purge(api.site, OPERATOR).anonymised == 3
    assert purge(api.site).anonymised == 0


def test_more_than_one_batch_with_one_timestamp(site):
    plant(site, ARTICLE, [None] * (2 * BATCH_SIZE + 1), step=0, status="rejected")
    tamper(site, "UPDATE comments SET created_at = 0")
    assert purge(site).anonymised == 2 * BATCH_SIZE + 1


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_now_clears_spam_of_any_age_once_confirmed(api, cli):
    api.open_up()
    spam, plain = api.comment(subject="a honeypot"), rejected(api, 1)
    before = all_rows(api.site)
    unasked = cli("purge-spam", "--now", stdin="")
    assert (unasked.returncode, "clears 1 rejected" in unasked.stderr) == (1, True)
    assert all_rows(api.site) == before

    assert json.loads(cli("purge-spam", "--now", "--yes", "--json").stdout)["anonymised"] == 1
    assert purged(api, spam, plain) == [True, False]


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_server_purges_by_itself_and_reports_the_duration(api, start):
    api.open_up()
    old = rejected(api, 91)

    def duration():
        text = api.get("/metrics", headers=as_staff()).text
        return float(re.search(r"^vetka_purge_duration_seconds (.+)$", text, re.MULTILINE)[1])

    assert duration() == 0
    start(jobs=True)
    wait_until(duration)
    assert purged(api, old) == [True]


def test_old_votes_and_reports_lose_their_network_hashes_and_still_count(api):
    api.open_up(ARTICLE)
    old, recent = api.comment(), api.comment()
    for comment, days in ((old, 31), (recent, 29)):
        for headers in ({}, as_user()):
            api.put(f"/api/v1/comments/{comment}/vote", headers=headers)
            api.post(f"/api/v1/comments/{comment}/report", json={"reason": "Rude"}, headers=headers)
        for table in ("votes", "reports"):
            aged = f"created_at = created_at - {days * DAY}"
            tamper(api.site, f"UPDATE {table} SET {aged} WHERE comment_id = '{comment}'")

    def marks():
        with api.site.db.read() as tx:
            found = tx.rows(text("SELECT comment_id, author_id, voter FROM votes"))
            found += tx.rows(text("SELECT comment_id, reporter_author_id, reporter FROM reports"))
        assert len(found) == 8
        return set(map(tuple, found))

    before = marks()
    purge(api.site, dry_run=True)
    assert marks() == before
    purge(api.site)
    after = marks()
    assert [row[:2] for row in before - after] == [(old, None)] * 2
    stored = stored_bytes(api.site)
    assert all(mark.encode() not in stored for *_, mark in before - after if mark not in str(after))
    purge(api.site)
    assert marks() == after
