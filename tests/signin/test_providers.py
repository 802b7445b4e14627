import jwt
import pytest

from tests.signin.helpers import READER, by_mail, by_provider, error_in, mine, own_data, token_in, way_back
from tests.signin.providers import CLIENT_ID, CLIENT_SECRET, new_key, running_providers, signing
from tests.support.api import SITE, as_user, ok, refused
from vetka.config import Config
from vetka.domain.errors import SetupError

METHODS = ("oidc", "github")


@pytest.fixture
def database_kind():
    return "sqlite"


def account(api, method):
    [author] = own_data(api, by_provider(api, method))["authors"]
    return author


def test_no_two_ways_lead_to_one_account(api, mailbox, providers):
    """All four have the subject 42 or the same verified address."""
    providers.claims |= {"vetka_role": "admin"}
    people = [by_provider(api, "oidc"), by_provider(api, "github"), by_mail(api, mailbox)]
    people.append(as_user("42", email=READER, email_verified=True))
    ids = [api.comment(headers=person) for person in people]
    for person, own in zip(people, ids, strict=True):
        assert [comment["id"] for comment in ok(mine(api, person))["comments"]] == [own]
        refused(api.get("/api/v1/admin/comments", headers=person), 403, "FORBIDDEN")
    assert [(api.row(id_)["user_id"], api.row(id_)["is_staff"]) for id_ in ids] == [(None, False)] * 3 + [
        ("42", False)
    ]
    assert ok(mine(api, by_provider(api, "oidc")))["comments"][0]["id"] == ids[0]


def test_another_provider_does_not_inherit_accounts(api, start):
    api.comment(headers=by_provider(api, "oidc"))
    with running_providers() as other:
        moved = start(**other.config)
        assert ok(mine(moved, by_provider(moved, "oidc")))["comments"] == []


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("verified", [True, False])
def test_only_a_verified_address_is_kept(api, providers, method, verified):
    providers.claims["email_verified"] = providers.emails[0]["verified"] = verified
    assert account(api, method)["email"] == (READER if verified else None)


def test_an_id_token_may_have_other_audiences_too(api, providers):
    providers.claims |= {"aud": ["another client", CLIENT_ID], "azp": CLIENT_ID}
    assert account(api, "oidc")["name"] == "Sample Reader"


def test_a_sparse_profile_is_enough(api, providers):
    providers.claims |= {"name": None}
    providers.userinfo |= {
        "preferred_username": READER,
        "nickname": "Nick\nName",
        "email": "other@example.org",
    }
    author = account(api, "oidc")
    assert (author["name"], author["email"]) == ("Nick Name", None)
    providers.emails = None
    assert account(api, "github")["name"] == "sample-login"


FAULTS = {
    "nonce": lambda p: p.claims.update(nonce="another"),
    "no nonce": lambda p: p.claims.update(nonce=None),
    "audience": lambda p: p.claims.update(aud="another client"),
    "audience, with us as azp": lambda p: p.claims.update(aud="another client", azp=CLIENT_ID),
    "issuer": lambda p: p.claims.update(iss="https://elsewhere.example"),
    "expired": lambda p: p.claims.update(exp=1000),
    "subject": lambda p: p.claims.update(sub="a\0b"),
    "key": lambda p: vars(p).update(signing_key=signing(new_key())),
    "unsigned": lambda p: vars(p).update(signing_key=None, algorithm="none"),
    "symmetric": lambda p: vars(p).update(
        signing_key=jwt.Key.from_secret(CLIENT_SECRET * 2), algorithm="HS256"
    ),
    "userinfo": lambda p: (p.claims.update(name=None), p.userinfo.update(sub="43")),
    "metadata": lambda p: vars(p).update(issuer="https://elsewhere.example"),
}


def test_a_faulty_id_token_signs_nobody_in(api, providers):
    good = dict(vars(providers))
    for fault, spoil in FAULTS.items():
        vars(providers).update(good, claims=dict(good["claims"]), userinfo=dict(good["userinfo"]))
        back = way_back(api, "oidc")
        spoil(providers)
        assert "could not confirm" in error_in(api.get(back), 502), fault
    vars(providers).update(good)
    assert token_in(api.get(way_back(api, "oidc")))


@pytest.mark.parametrize("method", METHODS)
def test_an_answer_counts_only_for_the_attempt_that_asked(api, method):
    first, second = way_back(api, method), way_back(api, method)
    assert "Start again" in error_in(api.get(first), 403)
    # The right state with another attempt's code fails on PKCE.
    error_in(api.get(f"{first.partition('&')[0]}&{second.partition('&')[2]}"), 502)
    assert token_in(api.get(second))
    assert "Start again" in error_in(api.get(second), 403)
    assert "cancelled" in error_in(api.get(way_back(api, method, "Deny")), 403)


def test_a_sub_path_is_in_the_callback_and_the_cookie(start, providers):
    api = start(public_url="https://example.org/comments", **providers.config)
    answer = api.get("/comments/sign-in/with/github", params={"origin": SITE})
    assert "example.org%2Fcomments%2Fsign-in%2Fwith%2Fgithub%2Fcallback" in answer.headers["location"]
    flags = set(answer.headers["set-cookie"].split("; "))
    assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/comments/sign-in/with/github"} <= flags


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"mail_sign_in": True}, "VETKA_SMTP_URL"),
        ({"github_client_id": "id"}, "VETKA_GITHUB_CLIENT_SECRET"),
        ({"oidc_issuer": "http://id.example.org", "oidc_client_id": "id"}, "https"),
    ],
)
def test_half_a_configuration_is_refused(values, named):
    with pytest.raises(SetupError, match=named):
        Config.load(**values)
