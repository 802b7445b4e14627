"""Passwords, the limits on guessing them, sessions, and `vetka staff`."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from vetka.actions import accounts as staff
from vetka.auth import accounts, passwords
from vetka.domain import clock
from vetka.domain.actors import OPERATOR
from vetka.domain.errors import Code, Refusal, Unavailable

EMAIL, PASSWORD = "owner@example.org", "a long sample password"


@pytest.fixture
def account(site):
    return staff.add_account(site, OPERATOR, staff.Newcomer(" Owner@Example.org", PASSWORD, "manager"))


def code_of(work, *arguments):
    with pytest.raises(Refusal) as caught:
        work(*arguments)
    return caught.value.code


def test_only_failures_count_and_only_against_their_network(site, account):
    assert account.password_hash.startswith("$argon2id$")
    for _ in range(6):
        assert accounts.check_password(site, EMAIL.upper(), PASSWORD, "here") == account
    guesses = [code_of(accounts.check_password, site, EMAIL, "wrong", "there") for _ in range(6)]
    assert guesses == [Code.UNAUTHENTICATED] * 5 + [Code.RATE_LIMITED]
    assert code_of(accounts.check_password, site, EMAIL, PASSWORD, "there") is Code.RATE_LIMITED
    assert accounts.check_password(site, EMAIL, PASSWORD, "here") == account
    assert code_of(accounts.check_password, site, "no\0one", PASSWORD, "here") is Code.UNAUTHENTICATED


@pytest.mark.parametrize("ending", ["sign-out", "password", "removal", "age"])
def test_a_session_ends(site, account, ending, monkeypatch):
    secret = accounts.open_session(site, account)
    assert accounts.resume(site, secret).role == "manager"
    later = clock.now() + accounts.SESSION_LIFETIME
    {
        "sign-out": lambda: accounts.close_session(site, secret),
        "password": lambda: staff.set_password(site, OPERATOR, EMAIL, "another long password"),
        "removal": lambda: staff.remove_account(site, OPERATOR, EMAIL),
        "age": lambda: monkeypatch.setattr(clock, "now", lambda: later),
    }[ending]()
    assert code_of(accounts.resume, site, secret) is Code.UNAUTHENTICATED


def test_a_password_changed_during_its_check_opens_no_session(site, account):
    staff.set_password(site, OPERATOR, EMAIL, "another long password")
    assert code_of(accounts.open_session, site, account) is Code.UNAUTHENTICATED


def test_a_flood_of_hashes_is_refused_and_the_rest_share_one_thread():
    release, threads, refused = threading.Event(), set(), threading.Semaphore(0)

    def slow_hash():
        threads.add(threading.get_ident())
        release.wait(30)

    def ask():
        try:
            passwords._in_turn(slow_hash)
        except Unavailable:
            refused.release()

    with ThreadPoolExecutor(12) as pool:
        for _ in range(12):
            pool.submit(ask)
        assert all(refused.acquire(timeout=30) for _ in range(8))
        release.set()
    assert len(threads) == 1


def test_a_set_up_link_works_once_even_if_the_account_goes(site):
    first, second = (staff.new_set_up_link(site).partition("key=")[2] for _ in range(2))
    newcomer = staff.Newcomer(EMAIL, PASSWORD)
    assert code_of(staff.set_up, site, "a guess", newcomer) is Code.FORBIDDEN
    assert staff.set_up(site, first, newcomer).role == "admin"
    assert staff.new_set_up_link(site) is None
    staff.remove_account(site, OPERATOR, EMAIL)
    assert {code_of(staff.set_up, site, key, newcomer) for key in (first, second)} == {Code.FORBIDDEN}


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_the_staff_command(cli, site):
    short = cli("staff", "add", EMAIL, "--role", "editor", stdin="short\n")
    assert short.returncode != 0
    assert "10 to 256" in short.stderr
    assert cli("staff", "add", EMAIL, "--role", "editor", stdin=f"{PASSWORD}\n").returncode == 0
    [row] = json.loads(cli("staff", "list", "--json").stdout)
    assert (row["email"], row["role"], row["name"]) == (EMAIL, "editor", "Moderator")
    cli("staff", "passwd", EMAIL, stdin="мой новый пароль\r\n")
    assert accounts.check_password(site, EMAIL, "мои\u0306 новый пароль", None)
    cli("staff", "remove", EMAIL)
    assert code_of(accounts.check_password, site, EMAIL, "мой новый пароль", None) is Code.UNAUTHENTICATED
