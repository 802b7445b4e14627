from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.signin.helpers import (
    READER,
    ask_for_code,
    by_mail,
    by_provider,
    error_in,
    find,
    mine,
    own_data,
    send_form,
    token_in,
)
from tests.support.api import SITE, as_staff, as_user, bearer, ok, refused, wait_until
from vetka.domain import clock
from vetka.web.lanes import Lane, Lanes


def later(monkeypatch, span):
    now = clock.now
    monkeypatch.setattr(clock, "now", lambda: now() + span)


def test_a_new_reader_is_asked_for_a_name_and_keeps_it(api, mailbox):
    form = ask_for_code(api, mailbox, " Reader@Example.org ")
    assert mailbox.messages[0].recipients == [READER]
    assert "What should we call you?" in send_form(api, "code", **form).text
    assert "100 characters" in error_in(send_form(api, "code", **form, name="n" * 101), 422)
    spaced = form | {"code": f" {form['code'][:4]} {form['code'][4:]}\n"}
    first = bearer(token_in(send_form(api, "code", **spaced, name="O'Brien <script>x</script>")))
    comment = api.comment(headers=first)
    assert api.thread()["data"][0]["author"] == {"name": "O'Brien", "is_guest": False, "is_staff": False}

    again = ok(mine(api, by_mail(api, mailbox, name="")))
    assert (again["viewer"]["name"], again["comments"][0]["id"]) == ("O'Brien", comment)
    by_mail(api, mailbox, name="Renamed")
    assert api.thread()["data"][0]["author"]["name"] == "Renamed"


def test_a_code_works_once_for_its_own_address_and_not_for_long(api, mailbox, monkeypatch):
    form, other = ask_for_code(api, mailbox), ask_for_code(api, mailbox, "other@example.org")
    assert "not the code" in error_in(send_form(api, "code", **form | {"code": other["code"]}, name="A"), 422)
    error_in(send_form(api, "code", **form | {"challenge": "x" + form["challenge"]}, name="A"), 422)
    assert token_in(send_form(api, "code", **form, name="A"))
    assert "no longer" in error_in(send_form(api, "code", **form, name="A"), 422)
    later(monkeypatch, 10 * clock.MINUTE)
    assert "no longer" in error_in(send_form(api, "code", **other, name="A"), 422)


@pytest.mark.parametrize(("mistakes", "admitted"), [(4, True), (5, False)])
def test_a_code_takes_five_guesses(api, mailbox, mistakes, admitted):
    form = ask_for_code(api, mailbox)
    for _ in range(mistakes):
        error_in(send_form(api, "code", **form | {"code": "код"}), 422)
    send_form(api, "code", **form)  # being asked for a name is no guess
    assert bool(token_in(send_form(api, "code", **form, name="A"))) is admitted


def test_mails_are_limited_by_recipient_and_by_sender(api, mailbox):
    spellings = [READER, "Reader+a@example.org", "rea.der@example.org", "reader+b@example.org"]
    answers = [
        send_form(api, "mail", email=email, network=f"192.0.2.{n}") for n, email in enumerate(spellings)
    ]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 422]
    assert int(answers[-1].headers["retry-after"]) > 0
    answers = [send_form(api, "mail", email=f"n{n}@example.org", network="192.0.2.99") for n in range(11)]
    assert [answer.status_code for answer in answers] == [200] * 10 + [422]
    assert len(mailbox.messages) == 13


def test_every_spelling_of_a_domain_is_one_account_and_one_limit(api, mailbox):
    comment = api.comment(headers=by_mail(api, mailbox, "reader@пример.example"))
    for domain in ("xn--e1afmkfd.example", "пример.\uff45xample"):
        assert ok(mine(api, by_mail(api, mailbox, f"reader@{domain}")))["comments"][0]["id"] == comment
    assert "too often" in error_in(send_form(api, "mail", email="reader@пример.e\uff58ample"), 422)
    assert "Enter an email address" in error_in(send_form(api, "mail", email="reader@xn--0.example"), 422)


def test_one_network_cannot_use_up_an_inboxs_day(api, monkeypatch):
    statuses = []
    for _ in range(21):
        statuses.append(send_form(api, "mail", email=READER).status_code)
        later(monkeypatch, clock.HOUR)
    assert statuses == [200] * 10 + [422] * 11
    assert send_form(api, "mail", email=READER, network="192.0.2.2").status_code == 200


def test_a_mail_server_that_hangs_holds_up_nobody_else(api, mailbox):
    api.site.part(Lanes).outside = Lane("outside", threads=1, queue=1)
    mailbox.hanging = True
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(send_form, api, "mail", email=READER)
        wait_until(lambda: mailbox.arrivals)
        try:
            ok(api.submit(headers=by_provider(api, "github")), 201)
        finally:
            mailbox.hanging = False
        assert asking.result().status_code == 200


def test_with_no_public_url_the_window_answers_to_any_name_but_mails_none(api, start, mailbox):
    name = api.url.replace("127.0.0.1", "localhost")
    headers = {"Host": name.removeprefix("http://"), "Origin": name}
    asking = {"params": {"origin": name}, "data": {"email": READER}, "headers": headers}
    assert api.post("/sign-in/mail", **asking).status_code == 200
    assert "localhost" not in mailbox.messages[0].text
    public = start(public_url="https://comments.example.org", mail_sign_in=True, **mailbox.config)
    assert "not allowed" in error_in(public.post("/sign-in/mail", **asking), 403)


def test_a_bad_address_or_a_failed_mail_keeps_what_was_typed(api, mailbox):
    typed = 'a@example.org, "b"@example.org'
    answer = send_form(api, "mail", email=typed)
    assert "Enter an email address" in error_in(answer, 422)
    assert find(answer, "[name=email]")[0].value == typed
    mailbox.refusal = "550 No such user"
    assert "could not be sent" in error_in(send_form(api, "mail", email=READER), 502)


def test_the_window_serves_only_allowed_origins_and_its_own_forms(api, mailbox):
    form = ask_for_code(api, mailbox)
    for origin in ("https://elsewhere.example", f"{SITE}.example", "*", "null", ""):
        assert not find(api.get("/sign-in", params={"origin": origin}), "form, a")
        assert "not allowed" in error_in(send_form(api, "code", origin=origin, **form, name="A"), 403)
    from_host = api.post("/sign-in/code", params={"origin": SITE}, data=form, headers={"Origin": SITE})
    assert "not allowed" in error_in(from_host, 403)
    assert from_host.headers["cache-control"] == "no-store"
    assert "frame-ancestors 'none'" in from_host.headers["content-security-policy"]


def test_a_mail_server_alone_offers_no_sign_in(start, mailbox):
    api = start(**mailbox.config)
    api.open_up()
    assert [link.text for link in find(api.get("/sign-in", params={"origin": SITE}), "a, form")] == [
        "Staff sign-in"
    ]
    error_in(send_form(api, "mail", email=READER), 404)
    error_in(api.get("/sign-in/with/github", params={"origin": SITE}), 404)
    assert mailbox.messages == []


def test_a_token_ends_with_sign_out_its_way_or_time(api, start, mailbox, monkeypatch):
    first, second = by_mail(api, mailbox), by_mail(api, mailbox)
    ok(api.delete("/api/v1/me/session", headers=first), 204)
    refused(api.submit(headers=first), 401, "UNAUTHENTICATED")
    ok(mine(api, second))
    refused(mine(start(), second), 401, "UNAUTHENTICATED")
    later(monkeypatch, 30 * clock.DAY)
    refused(mine(api, second), 401, "UNAUTHENTICATED")


def test_a_reader_downloads_and_erases_only_their_own_data(api, mailbox):
    reader = by_mail(api, mailbox)
    answered = api.comment("Answered", headers=reader)
    api.comment("Alone", headers=reader)
    api.comment("A guest's", parent_id=answered, guest_email=READER)
    api.comment("The host's user's", headers=as_user(email=READER, email_verified=True))
    data = own_data(api, reader)
    assert [comment["body"] for comment in data["comments"]] == ["Answered", "Alone"]
    assert [author["email"] for author in data["authors"]] == [READER]

    assert ok(api.delete("/api/v1/me/data", headers=reader))["data"] == {"deleted": 1, "kept": 1}
    page = api.read().text
    assert [text in page for text in ("Alone", "Sample Reader", "A guest's", "The host's")] == [
        False,
        False,
        True,
        True,
    ]
    refused(api.submit(headers=reader), 401, "UNAUTHENTICATED")
    assert own_data(api, by_mail(api, mailbox))["comments"] == []
    refused(api.get("/api/v1/me/data"), 401, "UNAUTHENTICATED")
    refused(api.delete("/api/v1/me/data", headers=as_staff()), 403, "FORBIDDEN")
