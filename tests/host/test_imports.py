import os
import subprocess
import sys

import pytest

from tests.support.api import JWT_SECRET, as_user, refused

OPTIONAL = ["apprise", "authlib", "cryptography", "httpx", "idna", "jwt", "smtplib"]


@pytest.fixture
def database_kind():
    return "sqlite"


@pytest.mark.parametrize(
    ("settings", "needed"),
    [
        ({}, []),
        ({"jwt_secret": "", "smtp_url": ""}, []),
        ({"jwt_secret": JWT_SECRET}, ["cryptography", "jwt"]),
        ({"smtp_url": "smtp://127.0.0.1", "mail_from": "vetka@example.org"}, ["idna", "smtplib"]),
    ],
)
def test_a_start_imports_what_is_configured_and_no_more(config, settings, needed):
    code = f"""
import sys, vetka, vetka.jobs
app = vetka.create_app(data_dir={str(config["data_dir"])!r}, **{settings})
vetka.jobs.channels_of(app._site)
print(*(name for name in {OPTIONAL} if name in sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == needed


@pytest.mark.parametrize(("jwks_url", "has_public_keys"), [("", False), ("http://127.0.0.1/keys", True)])
def test_our_own_server_loads_cryptography_only_for_public_keys(config, jwks_url, has_public_keys):
    code = """
import sys, vetka.web.app
vetka.web.app.from_environment()
print("cryptography" in sys.modules, sys.modules["jwt"].algorithms.has_crypto)
import cryptography.x509
"""
    given = {"data_dir": str(config["data_dir"]), "jwt_secret": JWT_SECRET, "jwks_url": jwks_url}
    env = os.environ | {f"VETKA_{name.upper()}": value for name, value in given.items()}
    printed = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert printed.split() == [str(has_public_keys)] * 2


def test_a_site_with_no_key_refuses_every_jwt(start):
    refused(start(jwt_secret=None).submit(headers=as_user()), 401, "UNAUTHENTICATED")
