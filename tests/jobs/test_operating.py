"""What an operator does: setting channels up, trying them, and dealing with dead letters."""

import json
import re
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.support.api import as_staff, ok, refused
from tests.support.receivers import WEBHOOK_SECRET, Mailbox
from vetka.config import Config
from vetka.domain.errors import SetupError
from vetka.jobs.channel import DeliveryError
from vetka.jobs.notifications.mail import send_mail
from vetka.jobs.registry import channels_of
from vetka.site import Site

on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"])


def gauge(api, name, channel):
    text = api.get("/metrics", headers=as_staff()).text
    return float(re.search(rf'^{name}{{channel="{channel}"}} (.+)$', text, re.MULTILINE)[1])


def test_dead_letters_are_listed_retried_and_discarded(start, receiver, drained, cli):
    api = start(**receiver.config)
    api.register()
    comments = [api.comment() for _ in range(3)]
    assert gauge(api, "vetka_outbox_lag_seconds", "events") > 0
    receiver.status = 500
    start(jobs=True, **receiver.config)
    drained()
    assert gauge(api, "vetka_outbox_lag_seconds", "events") == 0
    assert gauge(api, "vetka_outbox_dead_letters", "webhook") == 4

    page = ok(api.admin("GET", "/deliveries", limit=3))
    assert [letter["comment_id"] for letter in page["data"]] == comments[::-1]
    assert {(letter["attempts"], letter["error"]) for letter in page["data"]} == {
        (3, "The receiver answered HTTP 500")
    }
    rest = ok(api.admin("GET", "/deliveries", cursor=page["meta"]["next_cursor"]))["data"]
    assert json.loads(cli("jobs", "dead", "--json").stdout) == page["data"] + rest

    receiver.requests.clear()
    first, second, _ = (letter["id"] for letter in page["data"])
    refused(api.admin("POST", f"/deliveries/{first}/retry", role="manager"), 403, "FORBIDDEN")
    receiver.status = 200
    assert ok(api.admin("POST", f"/deliveries/{first}/retry"))["data"] == {"retried": 1}
    assert receiver.wait_for().headers["webhook-id"] == first
    refused(api.admin("POST", f"/deliveries/{first}/retry"), 404, "NOT_FOUND")
    ok(api.admin("DELETE", f"/deliveries/{second}"), 204)
    assert json.loads(cli("jobs", "retry", "--all", "--json").stdout) == {"retried": 2}
    drained()
    assert len(receiver.requests) == 3
    assert ok(api.admin("GET", "/deliveries/backlog"))["data"] == []


@on_sqlite
def test_a_refused_address_is_given_up_at_once_and_named_nowhere(start, mailbox, drained, caplog):
    mailbox.refusal = "550 No such user: owner@example.org"
    api = start(jobs=True, **mailbox.config)
    api.register(owner_email="owner@example.org")
    api.comment()
    drained()
    (letter,) = ok(api.admin("GET", "/deliveries"))["data"]
    assert (letter["attempts"], letter["error"]) == (1, "The mail server refused the recipient (550)")
    assert "owner@" not in caplog.text


@on_sqlite
def test_notify_test_tries_each_channel_and_says_what_failed(cli, mailbox, receiver):
    receiver.status = 401
    channels = mailbox.config | receiver.config | {"notify_urls": f"json://user:s3cret@{receiver.address}"}
    result = cli("notify", "test", "--to", "me@example.org", "--json", **channels)
    assert result.returncode == 1
    outcomes = {row["channel"].partition(":")[0]: row for row in json.loads(result.stdout)}
    assert {name: row["ok"] for name, row in outcomes.items()} == {
        "webhook": False,
        "mail": True,
        "apprise": False,
    }
    assert "401" in outcomes["webhook"]["error"]
    assert "401" in outcomes["apprise"]["error"]
    assert "s3cret" not in result.stdout + result.stderr
    assert "This is a test" in mailbox.wait_for("me@example.org").text


@on_sqlite
@pytest.mark.parametrize(
    ("values", "blamed"),
    [
        ({"smtp_url": "mail.example.org", "mail_from": "a@example.org"}, "VETKA_SMTP_URL"),
        ({"smtp_url": "https://mail.example.org:25", "mail_from": "a@example.org"}, "VETKA_SMTP_URL"),
        ({"smtp_url": "smtp://user:pass/word@mail.example.org"}, "VETKA_SMTP_URL"),
        ({"smtp_url": "smtp://user:%D1%8F@mail.example.org"}, "VETKA_SMTP_URL"),
        ({"smtp_url": "smtp://mail.example.org"}, "VETKA_MAIL_FROM"),
        ({"webhook_url": "example.org/hook", "webhook_secret": WEBHOOK_SECRET}, "VETKA_WEBHOOK_URL"),
        ({"webhook_url": "https://example.org/hook"}, "VETKA_WEBHOOK_SECRET"),
        ({"webhook_url": "https://example.org", "webhook_secret": "no base64!"}, "VETKA_WEBHOOK_SECRET"),
        ({"notify_urls": "pigeon://roof"}, "VETKA_NOTIFY_URLS"),
    ],
)
def test_a_wrong_setting_is_named(config, values, blamed):
    with pytest.raises(SetupError, match=f"^{blamed}"):
        channels_of(Site(Config(**config | values)))


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=test")
    now = datetime.now(UTC)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, SHA256())
    )
    path = tmp_path_factory.mktemp("tls") / "server.pem"
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(private + signed.public_bytes(Encoding.PEM))
    return path


@pytest.mark.filterwarnings("ignore:Session.login_data")  # aiosmtpd's use of its own attribute
@pytest.mark.parametrize(("scheme", "option"), [("smtp+starttls", "tls_context"), ("smtps", "ssl_context")])
def test_mail_over_tls_checks_the_certificate_and_signs_in(certificate, scheme, option, monkeypatch):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)
    logins = []

    def authenticate(*arguments):
        logins.append(tuple(arguments[-1]))
        return AuthResult(success=True)

    with Mailbox(**{option: context}, authenticator=authenticate, auth_require_tls=False) as mailbox:
        url = f"{scheme}://me%40example.org:p%2Fw@127.0.0.1:{mailbox.port}"
        site = Site(Config(smtp_url=url, mail_from="Комментарии <vetka@localhost>"))
        with pytest.raises(DeliveryError, match="SSLCertVerificationError"):
            send_mail(site, "a@example.org", "Subject", "Text")
        assert logins == []
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        send_mail(site, "a@пример.example", "Subject", "Text")
    assert logins == [(b"me@example.org", b"p/w")]
    (message,) = mailbox.to("a@xn--e1afmkfd.example")
    assert message["From"] == "Комментарии <vetka@localhost>"
