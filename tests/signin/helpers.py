"""The sign-in window's steps, without a browser."""

import re

import lxml.html

from tests.support.api import ARTICLE, SITE, bearer, ok, where
from vetka.actions.accounts import Newcomer, add_account
from vetka.domain.actors import OPERATOR

READER = "reader@example.org"
STAFF, PASSWORD = "staff@example.org", "a long sample password"


def find(response, selector):
    return lxml.html.document_fromstring(response.text).cssselect(selector)


def token_in(response):
    return find(response, "main")[0].get("data-token")


def error_in(response, status):
    assert (response.status_code, token_in(response)) == (status, None), response.text
    return find(response, "[role=alert]")[0].text


def send_form(api, step, *, network="192.0.2.1", origin=SITE, **fields):
    headers = {"Origin": api.url, "X-Forwarded-For": network}
    return api.post(f"/sign-in/{step}", params={"origin": origin}, data=fields, headers=headers)


def code_in(message):
    return re.search(r"\b\d{8}\b", message.text)[0]


def ask_for_code(api, mailbox, email=READER):
    """The fields of the next form, with the right code."""
    [challenge] = find(send_form(api, "mail", email=email), "[name=challenge]")
    return {"challenge": challenge.value, "code": code_in(mailbox.messages[-1])}


def by_mail(api, mailbox, email=READER, name="Sample Reader"):
    return bearer(token_in(send_form(api, "code", **ask_for_code(api, mailbox, email), name=name)))


def way_back(api, method, answer="Allow"):
    """Goes to the provider, and gives the address that it returns to."""
    consent = api.get(f"/sign-in/with/{method}", params={"origin": SITE}, follow_redirects=True)
    return next(link.get("href") for link in find(consent, "a") if link.text == answer)


def by_provider(api, method):
    return bearer(token_in(api.get(way_back(api, method))))


def add_staff(api, role="admin"):
    add_account(api.site, OPERATOR, Newcomer(STAFF, PASSWORD, role, "Sample Editor"))


def as_block_staff(api, role="admin"):
    add_staff(api, role)
    return bearer(token_in(send_form(api, "staff", email=STAFF, password=PASSWORD)))


def mine(api, headers):
    return api.get("/embed/mine", params=where(ARTICLE), headers=headers)


def own_data(api, headers):
    return ok(api.get("/api/v1/me/data", headers=headers))["data"]
