"""Floods of whole requests leave readers served and memory bounded."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.crowds import metric, readers_served
from tests.support.api import Api

CLIENTS = 32


def flood(server, count, request):
    """How many of `request(api, index)` got each status."""

    def client(first):
        with Api(server.url) as api:
            return Counter(request(api, index).status_code for index in range(first, count, CLIENTS))

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(client, range(CLIENTS)), Counter())


def network(number):
    return {"X-Forwarded-For": f"2001:db8:0:{number:x}::1"}


def test_submissions_are_limited_and_leave_the_cache_alone(busy_server):
    def submit(api, index):
        return api.submit(f"Offer {index}. " * 100, headers=network(index % 50))

    with readers_served(busy_server, growth_mib=40):
        statuses = flood(busy_server, 400, submit)
    assert set(statuses) == {201, 422}
    assert statuses[201] >= 50 * 3
    assert metric(busy_server, "vetka_cache_builds_total") == 2  # the fixture's page, and the reader's


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_sign_in_attempts_hash_one_password_at_a_time(busy_server):
    def guess(api, index):
        form = {"email": f"user{index}@example.org", "password": "not the password"}
        return api.post("/admin/sign-in", data=form, headers=network(index) | {"Origin": api.url})

    with readers_served(busy_server, growth_mib=50):  # one hash takes 19 MiB
        statuses = flood(busy_server, 200, guess)
    assert statuses[401]
    assert set(statuses) <= {401, 503}


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_distinct_cache_keys_push_each_other_out(busy_server):
    sizes = []

    def read(api, index):
        page = {"limit": 50 - index % 20, "replies_limit": 50 - index // 20, "junk": "x" * 500 + str(index)}
        response = api.read(headers={"Accept-Encoding": "identity"}, **page)
        sizes.append(len(response.content))
        return response

    with readers_served(busy_server, growth_mib=32):
        assert flood(busy_server, 800, read) == {200: 800}
    assert sum(sizes) > 48 << 20, "keeping them all must break the bound"
