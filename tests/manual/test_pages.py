"""The manual holds: its `sh` blocks run, its links lead somewhere, and it names every setting."""

import json
import re
import sys
from urllib.parse import parse_qsl

import pytest

from tests.manual.manual import PAGES, ROOT, bash, fenced
from tests.support.api import ARTICLE, SITE, as_staff, user_token
from tests.support.planting import plant
from tests.support.programs import program
from tests.support.receivers import Mailbox, Receiver
from tests.support.servers import environment
from vetka.config import Config
from vetka.domain.settings import Settings

# These install software, or start the example that tests/host runs.
NOT_RUN = ("make run", "manage.py")
VK = "https://api.vk.com"


def blocks(page):
    return [block for block in fenced(page, "sh") if not any(mark in block for mark in (*NOT_RUN, VK))]


# A server is running already, so `serve` only has to get as far as opening the database.
SHELL = f"""
vetka() {{
  if [ "$1" = serve ]; then set -- migrate; fi
  echo "a long sample password" | "{sys.executable}" -m vetka "$@"
}}
pip() {{ :; }} # `make installs` does that
curl() {{ command curl --fail --silent --show-error "$@"; }}
"""

FILES = {
    "moves.csv": "article:42,article:44\n",
    "site.jsonl": "",
    "forum.xml": """<forum><topic number="7"><message id="1" state="+"><by first="Sample" last="Guest"/>
        <text>Hello</text><sent>02/01/20 03.04</sent></message></topic></forum>""",
    "export.xml": f"""<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel>
        <wp:wxr_version>1.2</wp:wxr_version>
        <item><link>{SITE}/post</link><wp:status>publish</wp:status>
        <wp:comment><wp:comment_id>1</wp:comment_id>
        <wp:comment_date_gmt>2020-01-02 03:04:05</wp:comment_date_gmt>
        <wp:comment_approved>1</wp:comment_approved>
        <wp:comment_content>Hello</wp:comment_content></wp:comment></item></channel></rss>""",
}
# The files that a page shows in a block of their own.
SHOWN = {
    "targets.md": {"articles.csv": "csv"},
    "importing.md": {"forum.toml": "toml"},
}


@pytest.fixture
def config(new_database, tmp_path):
    return new_database("sqlite", empty=True) | {"data_dir": tmp_path / "vetka-data"}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_its_commands_run(page, config, site, spawn, new_database, tmp_path):
    program("curl"), program("jq")
    shown = {name: fenced(page, language)[-1] for name, language in SHOWN.get(page.name, {}).items()}
    for name, text in (FILES | shown).items():
        (tmp_path / name).write_text(text)
    with Mailbox() as mailbox:
        config = config | mailbox.config
        url = spawn(**config).url
        for page_url in (
            f"{SITE}/old-name",
            f"{SITE}/hello",
            "https://old.example/a",
            "https://old.example/blog/b",
        ):
            plant(site, ("url", page_url), [None])
        plant(site, ARTICLE, [None])
        site.db.close()
        env = environment(config) | {
            "VETKA": url,
            "TOKEN": as_staff()["Authorization"].split()[1],
            "USER_TOKEN": user_token(email="name@example.org", email_verified=True),
        }
        for block in blocks(page):
            script = re.sub(r"http://127.0.0.1:8080|https://comments.example.org", url, block)
            script = re.sub(r"/backups/\S+( \+%F\)\.db)?", "backup.db", script)
            if "postgresql://" in script:
                database = new_database("postgresql", empty=True)["database_url"]
                script = re.sub(r"postgresql://\S+", database, script)
            assert not re.search(r"curl [^|\n]*https://", script), "only loopback may be called"
            bash(SHELL + script, tmp_path, env)


def test_the_vk_script_pages_through_a_stand_in_and_its_file_imports(config, cli, tmp_path):
    program("curl"), program("jq")
    [script] = [block for block in fenced(ROOT / "docs/importing.md", "sh") if VK in block]
    page_url = f"{SITE}/a?b=1&c=2"
    (tmp_path / "urls.txt").write_text(f"{page_url}\n")
    post = {"id": 5, "from_id": 1, "to_id": 1, "date": 1705312800, "text": "Hello"}
    with Receiver() as vk:
        vk.answer = json.dumps({"response": {"count": 201, "posts": [post]}}).encode()
        env = environment(config) | {"VK_TOKEN": "sample", "VK_APP_ID": "1"}
        bash("sleep() { :; }\n" + script.replace(VK, f"http://{vk.address}"), tmp_path, env)
    asked = [dict(parse_qsl(request.body.decode())) for request in vk.requests]
    assert [(form["url"], form["offset"]) for form in asked] == [(page_url, "0"), (page_url, "200")]
    assert json.loads(cli("import-legacy", "--source=vk", "vk.jsonl", "--json").stdout)["created"] == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / path if path else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_every_setting_and_variable_is_described():
    manual = "".join(page.read_text() for page in PAGES)
    variables = {f"VETKA_{name.upper()}" for name in Config.model_fields} - {"VETKA_BIND_URL", "VETKA_DEMO"}
    assert [name for name in (*Settings.model_fields, *variables) if name not in manual] == []
