import json
import random

import pytest

from tests.support.api import ARTICLE, as_user, ok, refused
from tests.support.planting import plant
from tests.support.stored import all_rows, query, tamper
from vetka.actions.move import move_targets, rehost
from vetka.actions.pins import MAX_PINNED
from vetka.domain.actors import OPERATOR
from vetka.domain.errors import SetupError
from vetka.domain.targets import parse_target
from vetka.importing.target_files import read_moves, read_targets
from vetka.jobs.checkup import check_up
from vetka.reading.live import Place, read_news
from vetka.reading.targets import all_targets

NEW, THIRD = ("article", "2"), ("article", "3")
on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"])


def move(site, *pairs, **options):
    keys = [tuple(parse_target(":".join(target)) for target in pair) for pair in pairs]
    return [each.outcome for each in move_targets(site, OPERATOR, keys, **options)]


def roots(api, target):
    return sorted(node["id"] for node in api.thread(target)["data"])


def names(site):
    return {str(target.key): aliases for target, aliases in all_targets(site, OPERATOR, None)}


def test_a_move_keeps_the_old_name_as_an_alias_and_can_be_taken_back(api):
    api.open_up()
    first = api.comment()
    assert api.count(NEW) == 0  # now it is cached
    assert move(api.site, (ARTICLE, NEW)) == ["moved"]
    second = api.comment(target=ARTICLE)
    assert roots(api, NEW) == roots(api, ARTICLE) == [first, second]
    assert api.count(NEW) == 2
    assert move(api.site, (ARTICLE, NEW)) == ["unchanged"]
    assert move(api.site, (ARTICLE, THIRD), (("no", "such"), NEW)) == ["refused", "refused"]
    assert move(api.site, (NEW, THIRD)) + move(api.site, (THIRD, ARTICLE)) == ["moved", "moved"]
    assert names(api.site) == {"article:1": ["article:2", "article:3"]}


def test_an_old_name_obeys_the_settings_of_the_type_that_its_thread_has_now(api):
    api.open_up()
    api.comment()
    assert move(api.site, (ARTICLE, ("page", "1"))) == ["moved"]
    api.configure("page", guest_allowed=False, premoderation_enabled=True)
    refused(api.submit(), 401, "UNAUTHENTICATED")
    assert ok(api.submit(headers=as_user()), 201)["data"]["status"] == "pending"

    place = Place(parse_target("article:1"), 0)
    api.configure("page", enabled=False)
    assert (roots(api, ARTICLE), api.count(), read_news(api.site, [place])) == ([], 0, {place: None})
    api.configure("page", enabled=True)
    api.configure("article", enabled=False)
    assert (len(roots(api, ARTICLE)), api.count(), read_news(api.site, [place])[place].total) == (1, 1, 1)


@pytest.mark.parametrize(("here", "there"), [(3, 4), (4, 3)])
def test_a_merge_joins_comments_pins_and_subscribers_under_the_new_name(api, here, there):
    api.open_up(ARTICLE, NEW)
    api.register(ARTICLE, title="Old title")
    ids = [api.comment(target=target, headers=as_user()) for target in [ARTICLE] * here + [NEW] * there]
    api.register(NEW, closed=True)
    for comment in ids:
        assert api.admin("PUT", f"/comments/{comment}/pin").is_success
    tamper(api.site, "INSERT INTO subscriptions SELECT t.id, a.id, 'thread', 'en' FROM targets t, authors a")
    assert (api.count(ARTICLE), api.count(NEW)) == (here, there)

    assert move(api.site, (ARTICLE, NEW)) == ["merged"]

    assert (api.count(ARTICLE), api.count(NEW), roots(api, NEW)) == (7, 7, ids)
    assert len(api.thread(NEW)["meta"]["pinned"]) == MAX_PINNED
    [(target, aliases)] = all_targets(api.site, OPERATOR, None)
    assert (target.key, target.title, target.closed, aliases) == (NEW, "Old title", True, ["article:1"])
    assert query(api.site, "SELECT target_id FROM subscriptions") == [(target.id,)]
    assert check_up(api.site, OPERATOR).problems == []


@on_sqlite
def test_a_merge_publishes_a_hidden_thread_only_by_force(api):
    api.open_up(ARTICLE, NEW)
    api.comment()
    api.register(ARTICLE, status="draft")
    assert move(api.site, (ARTICLE, NEW)) == ["refused"]
    assert (move(api.site, (ARTICLE, NEW), force=True), api.count(NEW)) == (["merged"], 1)


@on_sqlite
def test_chains_end_at_their_last_name_and_circles_are_refused(site):
    for target in (ARTICLE, NEW):
        plant(site, target, [None])
    before = all_rows(site)
    for pairs, message in (
        (((ARTICLE, NEW), (NEW, ARTICLE)), "circle"),
        (((ARTICLE, NEW), (ARTICLE, THIRD)), "two"),
    ):
        with pytest.raises(SetupError, match=message):
            move(site, *pairs)
    chain = (ARTICLE, NEW), (NEW, THIRD)
    assert move(site, *chain, dry_run=True) == ["moved", "merged"]
    assert all_rows(site) == before
    assert move(site, *chain) == ["moved", "merged"]
    assert move(site, *chain) == ["unchanged", "unchanged"]


def test_a_thread_that_has_just_taken_in_one_can_be_merged_with_a_larger(api):
    for target, size in (ARTICLE, 1), (NEW, 1), (THIRD, 3):
        plant(api.site, target, [None] * size)
    assert move(api.site, (ARTICLE, NEW), (THIRD, NEW)) == ["merged", "merged"]
    assert [target.total for target, _ in all_targets(api.site, OPERATOR, None)] == [5]
    assert check_up(api.site, OPERATOR).problems == []


@pytest.mark.parametrize("seed", range(3))
def test_after_any_lists_of_moves_every_old_name_leads_to_its_comments(api, seed):
    rng, pages = random.Random(seed), [("article", str(number)) for number in range(24)]
    written = {page: plant(api.site, page, [None] * rng.randint(1, 2)) for page in pages[:18]}
    for _ in range(5):
        rng.shuffle(pages)
        move(api.site, *((source, rng.choice(pages[:3])) for source in pages[3:9]))
        assert check_up(api.site, OPERATOR).problems == []
    for page, ids in written.items():
        shown = api.thread(page, limit=50)["data"]
        assert set(ids) <= {node["id"] for node in shown}


def test_rehost_takes_the_pages_under_an_address_and_no_others(api):
    pages = "old.example/blog", "old.example/blog/a?p=1", "old.example/blogger", "old.example.org/blog"
    for page in (*pages, "example.org/a?p=1"):
        plant(api.site, ("url", f"https://{page}"), [None])
    api.register(url="http://www.old.example/blog/one/")

    moves, relinked = rehost(api.site, OPERATOR, "http://www.OLD.example/blog/", "example.org")

    assert ([each.outcome for each in moves], relinked) == (["moved", "merged"], 1)
    assert [api.count(("url", f"https://example.org/{path}")) for path in ("", "a?p=1", "blogger")] == [
        1,
        2,
        0,
    ]
    assert ok(api.admin("GET", "/targets/article/1"))["data"]["url"] == "https://example.org/one/"


@on_sqlite
def test_rehost_into_a_subfolder_can_be_run_twice(site):
    plant(site, ("url", "https://example.org/a"), [None])
    for _ in range(2):
        rehost(site, OPERATOR, "example.org", "example.org/blog")
    assert list(names(site)) == ["url:https://example.org/blog/a"]
    with pytest.raises(SetupError, match="not a site's address"):
        rehost(site, OPERATOR, "example.org/?p=1", "example.org")


@on_sqlite
def test_the_commands_and_an_import_that_follows_them(api, cli, tmp_path):
    header = "external_id,url,author,email,body,created_at\n"
    row = "{0},https://old.example/a,Quillon,quillon@example.org,Text {0},2020-01-0{0}T00:00:00Z\n"
    (tmp_path / "old.csv").write_text(header + row.format(1))
    (tmp_path / "targets.csv").write_text("type,id,title\narticle,1,First\n")
    (tmp_path / "moves.csv").write_text("from,to\nhttps://example.org/a,article:1\n")

    def run(*arguments):
        return json.loads(cli(*arguments, "--json").stdout)

    assert run("import-legacy", "--source=csv", "old.csv")["created"] == 1
    assert run("targets", "import", "targets.csv")["created"] == 1
    assert run("targets", "rehost", "old.example", "example.org")["moved"] == 1
    assert run("targets", "move", "--map", "moves.csv")["merged"] == 1
    (tmp_path / "old.csv").write_text(header + row.format(1) + row.format(2))
    assert run("import-legacy", "--source=csv", "old.csv")["created"] == 1
    [listed] = run("targets", "list")
    assert (listed["title"], listed["total"], len(listed["aliases"]), api.count()) == ("First", 2, 2, 2)


@pytest.mark.parametrize(
    "text",
    [
        'commentable_type,commentable_id,title,closed,status\narticle,1,"A, b",true,draft\n',
        "\ufeffOur pages\r\n\r\nType; ID ;Title;Closed;Status;\r\n;;;;\r\narticle;1;A, b;TRUE;Draft;\r\n",
        '[{"commentable_type": "article", "id": 1, "title": "A, b", "closed": true, "status": "draft"}]',
        '{"items": [{"type": "article", "id": "1", "title": "A, b", "closed": true, "status": "draft"}]}',
        '{"type": "article", "id": "1", "title": "A, b", "closed": true, "status": "draft", "total": 3}\n',
    ],
)
def test_a_list_of_targets_as_people_save_it(tmp_path, text):
    (path := tmp_path / "targets").write_bytes(text.encode())
    assert read_targets(path) == [(ARTICLE, {"title": "A, b", "closed": True, "status": "draft"})]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_targets, "type,id,status\narticle,1,live\n", "line 2: status"),
        (read_targets, "type,id,titel\narticle,1,A\n", "unknown column, 'titel'"),
        (read_targets, "type,id,title\narticle,1,A, b\n", "more cells"),
        (read_targets, "type,id\narticle,1.2E+15\n", "spreadsheet"),
        (read_targets, "article,1\n", "needs a header"),
        (read_targets, '[{"type": "article"', "cut off"),
        (read_targets, "[1]", "item 1"),
        (read_moves, "article:1,article:2\narticle:3,nowhere\n", "line 2: 'nowhere'"),
        (read_moves, "/old,/new\n", "full URL"),
        (read_moves, "hello,article:1\n", "line 1: 'hello'"),
        (read_moves, "To,From\narticle:2,article:1\n", "first column"),
        (read_moves, "from,to\n", "moves nothing"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, read, text, message):
    (path := tmp_path / "file").write_text(text)
    with pytest.raises(SetupError, match=message):
        read(path)
