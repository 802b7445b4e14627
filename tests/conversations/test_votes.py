from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import ARTICLE, as_user, ok, refused
from vetka.actions.unit import perform
from vetka.actions.votes import withdraw
from vetka.domain.ids import NIL
from vetka.store import authors, votes


def at(address):
    return {"X-Forwarded-For": address}


def vote(api, comment_id, headers=None, method="PUT"):
    return api.request(method, f"/api/v1/comments/{comment_id}/vote", headers=headers)


def voted(api, ids, headers=None):
    return ok(api.get("/api/v1/comments/voted", params={"id": ids}, headers=headers))["data"]


@pytest.fixture
def comment(api):
    api.open_up()
    return api.comment()


def test_a_vote_counts_once_shows_at_once_and_can_be_taken_back(api, comment):
    other = api.comment()
    assert api.thread()["data"][0]["votes"] == 0
    for _ in range(2):
        assert ok(vote(api, comment))["data"] == {"votes": 1, "voted": True}
    assert api.thread()["data"][0]["votes"] == 1
    assert voted(api, [comment, other, NIL]) == [comment]
    assert voted(api, [comment], as_user()) == []
    assert ok(vote(api, comment, as_user(), "DELETE"))["data"] == {"votes": 1, "voted": False}
    for _ in range(2):
        assert ok(vote(api, comment, method="DELETE"))["data"] == {"votes": 0, "voted": False}
    assert api.thread()["data"][0]["votes"] == 0


def test_users_count_by_account_and_guests_by_network(api, comment):
    voters = [
        (as_user("1") | at("192.0.2.1"), 1),
        (as_user("1") | at("192.0.2.2"), 1),
        (as_user("2") | at("192.0.2.1"), 2),
        (at("192.0.2.1"), 3),
        (at("2001:db8::1"), 4),
        (at("2001:db8::2"), 4),
        (at("2001:db8:0:1::1"), 5),
    ]
    for headers, total in voters:
        assert ok(vote(api, comment, headers))["data"]["votes"] == total


def test_votes_at_once_on_two_servers_are_each_counted_once(start, api, comment):
    servers = [api, start()]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: ok(vote(servers[n % 2], comment, as_user(str(n // 2)))), range(24)))
    assert api.thread()["data"][0]["votes"] == 12


def test_changes_are_rate_limited_and_repeats_are_not(api, comment):
    api.configure(vote_rate_limit_per_minute=2)
    for method in ("PUT", "PUT", "PUT", "DELETE", "DELETE"):
        ok(vote(api, comment, method=method))
    response = vote(api, comment)
    refused(response, 422, "RATE_LIMITED")
    assert 0 < int(response.headers["Retry-After"]) <= 60
    assert ok(vote(api, comment, as_user()))["data"]["votes"] == 1


def test_settings_turn_voting_off_or_keep_it_for_users(api, comment):
    api.configure(guest_allowed=False)
    refused(vote(api, comment), 401, "UNAUTHENTICATED")
    ok(vote(api, comment, as_user()))
    api.configure("article", votes_enabled=False)
    problem = refused(vote(api, comment, as_user("2") | {"Accept-Language": "ru"}), 403, "FORBIDDEN")
    assert problem["detail"] == "Голосование отключено."


def test_only_a_public_comment_takes_votes(api, comment):
    hidden, pending = api.comment(), api.comment()
    api.decide(hidden, "rejected")
    api.decide(pending, "pending")
    for comment_id in (hidden, pending, NIL, "no-id"):
        refused(vote(api, comment_id), 404, "COMMENT_NOT_FOUND")
    refused(vote(api, comment, {"Authorization": "Bearer wrong"}), 401, "UNAUTHENTICATED")
    api.register(ARTICLE, status="unpublished")
    refused(vote(api, comment), 404, "COMMENT_NOT_FOUND")


def test_a_vote_does_not_outdate_what_a_moderator_is_looking_at(api, comment):
    seen = api.row(comment)["lock_version"]
    ok(vote(api, comment))
    ok(api.admin("PUT", f"/comments/{comment}", {"status": "rejected", "lock_version": seen}))


def test_a_users_votes_can_be_erased_and_a_wrong_count_found(api, comment, site):
    for sub in "12":
        ok(vote(api, comment, as_user(sub)))
    with site.db.read() as tx:
        erased, lost = (votes.of_author(tx, authors.find(tx, "host", sub).id) for sub in "12")
    perform(site, lambda unit: withdraw(unit, erased))
    assert api.thread()["data"][0]["votes"] == 1
    assert site.db.write(votes.miscounted) == {}
    site.db.write(lambda tx: votes.remove(tx, comment, lost[0].voter))
    assert site.db.write(votes.miscounted) == {comment: 0}
