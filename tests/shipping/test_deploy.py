"""Each file in deploy/, checked by its own tool and against a running server."""

import json
import re
import shutil
import sys
from pathlib import Path

import httpx
import pytest

from tests.conversations.streams import change, follow
from tests.shipping.proxies import DEPLOY, ROOT, adapted, caddy, home_in, nginx
from tests.support.api import POST, SITE, as_staff, ok, refused
from tests.support.programs import program, run
from vetka.config import Config

ALERTS = DEPLOY / "prometheus/alerts.yml"
QUERIES = [
    target["expr"].replace("$__rate_interval", "5m")
    for panel in json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]
    for target in panel["targets"]
]


@pytest.fixture
def database_kind():
    return "sqlite"


@pytest.mark.parametrize("proxy", [nginx, caddy])
def test_a_proxy_passes_everything_through(proxy, spawn, tmp_path):
    page = ("url", f"{SITE}/новости/a%2Fb?p=1")
    with proxy(tmp_path, [spawn(trusted_proxies="127.0.0.1")]) as api:
        assert api.register(page, title="Sample")["title"] == "Sample"
        api.open_up()
        with follow(api) as stream:
            comment = api.comment()
            assert stream.event() == change(1, added=[comment])

        etag = api.read().headers["etag"]
        assert api.read(headers={"If-None-Match": etag}).status_code == 304
        for _ in range(10):  # the refusal races with the rest of the body
            refused(api.submit("x" * 900_000), 413, "PAYLOAD_TOO_LARGE")
        pages = [f"{SITE}/{'я' * 80}/{number}" for number in range(100)]
        counts = api.get(
            "/api/v1/comments/counts", params={"commentable_type": "url", "commentable_id": pages}
        )
        assert len(ok(counts)["data"]) == 100


@pytest.mark.skipif(sys.platform != "linux", reason="it needs more than one loopback address")
@pytest.mark.parametrize("proxy", [nginx, caddy])
def test_a_proxy_tells_guests_apart_whatever_they_claim(proxy, spawn, tmp_path):
    with proxy(tmp_path, [spawn(trusted_proxies="127.0.0.1")]) as api:
        api.register()
        for address in ("127.0.0.2", "127.0.0.3"):
            transport = httpx.HTTPTransport(local_address=address, verify=False)
            with httpx.Client(base_url=api.url, transport=transport, timeout=30) as guest:
                forged = [{"X-Forwarded-For": f"192.0.2.{number}"} for number in range(4)]
                answers = [type(api).submit(guest, headers=headers) for headers in forged]
            assert [answer.status_code for answer in answers] == [201, 201, 201, 422]


def test_the_caddyfile_is_valid_as_it_stands(tmp_path):
    run(program("caddy"), "validate", "--config", DEPLOY / "Caddyfile", env=home_in(tmp_path))


def test_the_unit_is_valid(tmp_path):
    unit = tmp_path / "vetka.service"
    unit.write_text(adapted("vetka.service", {"/opt/vetka/bin/vetka": sys.executable}))
    assert unit.name not in run(program("systemd-analyze"), "verify", unit)  # an unknown key only warns


def test_the_compose_file_is_valid(tmp_path):
    folder = shutil.copytree(DEPLOY, tmp_path / "deploy")
    (folder / ".env").write_text("POSTGRES_PASSWORD=sample\nVETKA_PUBLIC_URL=https://comments.example.org\n")
    resolved = run(program("docker-compose"), "config", cwd=folder)
    assert "postgresql://vetka:sample@postgres/vetka" in resolved


def test_the_image_copies_files_that_exist_and_are_not_ignored():
    copies = re.findall(r"^COPY ([^-].*) \S+$", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)
    sources = set(" ".join(copies).split())
    assert sources == set(re.findall(r"!(\S+)", (DEPLOY / "Dockerfile.dockerignore").read_text()))
    assert sources <= {path.name for path in ROOT.iterdir()}


def test_only_real_variables_are_named():
    text = " ".join(path.read_text() for path in DEPLOY.rglob("*") if path.is_file())
    assert {name.lower() for name in re.findall(r"VETKA_([A-Z_]+)", text)} <= set(Config.model_fields)


def test_prometheus_takes_the_configuration_and_each_alert_fires_when_it_should(tmp_path):
    folder = shutil.copytree(DEPLOY / "prometheus", tmp_path / "prometheus")
    (folder / "vetka.token").write_text("sample")
    run(program("promtool"), "check", "config", folder / "prometheus.yml")
    cases = Path(__file__).with_name("alerts_test.yml")
    run(program("promtool"), "test", "rules", cases)
    for alert in re.findall(r"alert: (\w+)", ALERTS.read_text()):
        assert f'"{alert}"' in cases.read_text()
        assert f"`{alert}`" in (ROOT / "docs/operations.md").read_text()


def test_the_dashboard_holds_valid_queries(tmp_path):
    rules = [{"record": f"query:{number}", "expr": query} for number, query in enumerate(QUERIES)]
    (tmp_path / "rules.json").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    assert f"{len(QUERIES)} rules found" in run(
        program("promtool"), "check", "rules", tmp_path / "rules.json"
    )


def test_alerts_dashboard_and_manual_name_only_what_is_exposed(spawn):
    api = spawn().api
    api.register(POST)
    api.post_tree()
    for path in ("/api/v1/comments", "/embed/block", "/embed/page"):
        api.get(path)
    exposed = api.get("/metrics", headers=as_staff()).text
    names = set()
    for name, kind in re.findall(r"^# TYPE (\w+) (\w+)", exposed, re.MULTILINE):
        names |= {name + end for end in (("", "_bucket", "_count", "_sum") if kind == "histogram" else ("",))}

    def named_in(text):
        return set(re.findall(r"\b(?:vetka|news_comments)_\w+", text))

    queries = " ".join([ALERTS.read_text(), *QUERIES])
    documented = named_in((ROOT / "docs/operations.md").read_text())
    assert named_in(queries) | documented <= names
    assert {
        name for name in names if not name.endswith(("_bucket", "_count", "_sum", "_created"))
    } <= documented
    for route in "|".join(re.findall(r'route=~"(.*?)"', queries)).split("|"):
        assert re.search(f'route="{route}"', exposed)
