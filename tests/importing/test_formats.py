"""Each built-in profile, on the quirks of its real files."""

import gzip
import json

import pytest

from tests.importing import samples as s
from tests.importing.samples import PAGE, Staging
from vetka.domain.clock import rfc3339
from vetka.importing.records import BadFile

SITE = "https://example.org"


def test_wordpress_statuses_types_and_dates(read):
    item = s.wp_item(
        s.wp_comment(1, "One<br />\ntwo\n\n<b>three</b>", author="O&#039;Brien &amp; Co"),
        s.wp_comment(2, approved=0, parent=1, date="2024-01-15 13:00:00", date_gmt="0000-00-00 00:00:00"),
        s.wp_comment(3, approved="spam"),
        s.wp_comment(4, approved="trash"),
        s.wp_comment(5, type="review"),
        *(s.wp_comment(kind, type=kind) for kind in ("pingback", "trackback", "order_note")),
    )
    got = read("wordpress", s.wxr(item))
    assert [c.status for c in got.comments] == ["approved", "pending", "spam", "deleted", "approved"]
    assert (got.by_id["1"].name, got.by_id["1"].body) == ("O'Brien & Co", "One\ntwo\n\n**three**")
    assert rfc3339(got.by_id["2"].created_at) == "2024-01-15T13:00:00Z"
    assert got.problems == [(kind, "NOT_A_COMMENT") for kind in ("pingback", "trackback", "order_note")]


@pytest.mark.parametrize(
    ("fields", "unpublished", "closed"),
    [
        ({"status": "publish", "comment_status": "open", "post_password": ""}, False, False),
        ({"status": "publish", "post_password": "no"}, True, False),
        ({"status": "draft"}, True, False),
        ({"status": "private", "comment_status": "closed"}, True, True),
    ],
)
def test_wordpress_post_state(read, fields, unpublished, closed):
    page = read("wordpress", s.wxr(s.wp_item(s.wp_comment(1), **fields))).places["1"].page
    assert (page.unpublished, page.closed) == (unpublished, closed)


def test_wordpress_defects_are_mended(read):
    item = s.wp_item(
        s.wp_comment(1, "a\x0bb\x00"), title="A&nbsp;&hellip;&#11;", link="http://example.org/?p=1"
    )
    damaged = "\ufeff\n\n" + s.wxr(
        '<atom:link href="x"/>', item.replace("</item>", "<media:title>x</media:title></item>")
    )
    got = read("wordpress", gzip.compress(damaged.encode()))
    assert got.by_id["1"].body == "ab"
    assert (got.target("1"), got.places["1"].page.title) == ("url:https://example.org/?p=1", "A\xa0…")


def test_xml_in_another_encoding(read):
    text = s.wxr(s.wp_item(s.wp_comment(1, "Привет")))
    assert (
        read("wordpress", text.replace("UTF-8", "windows-1251").encode("cp1251")).by_id["1"].body == "Привет"
    )
    assert read("wordpress", text.encode("utf-16"), encoding="utf-16").by_id["1"].body == "Привет"
    with pytest.raises(BadFile, match="--encoding"):
        read("wordpress", text.encode("cp1251"))


def test_disqus_threads_may_come_late_twice_or_never(read):
    got = read(
        "disqus",
        s.disqus(
            s.disqus_post(11, 1, '<parent dsq:id="10"/>'),
            s.disqus_post(10, 2, "<isSpam>true</isSpam><isDeleted>true</isDeleted>"),
            s.disqus_post(12, 99),
            s.disqus_thread(1, PAGE + "?utm_source=feed", "<isDeleted>true</isDeleted>"),
            s.disqus_thread(2, more="<isClosed> true </isClosed>"),
            s.disqus_thread(3, "https://example.org/empty"),
        ),
    )
    assert [(c.external_id, c.status, c.body) for c in got.comments] == [
        ("12", "approved", "Text 12"),
        ("10", "spam", "Text 10"),
        ("11", "approved", "Text 11"),
    ]
    assert got.target("10") == got.target("11") == f"url:{PAGE}"
    assert got.places["10"].page.closed
    assert (got.target("12"), got.places["12"].page.unpublished) == ("unplaced:disqus-99", True)


def test_stray_output_before_the_declaration_and_unquoted_ids(read):
    clean = s.disqus(s.disqus_thread(1), s.disqus_post(10, 1))
    damaged = '<b>Warning</b>: x\n<?xml version="1.0"?>' + clean.replace('dsq:id="1"/', "dsq:id=1/")
    assert read("disqus", damaged).content() == read("disqus", clean).content()


def test_emoji_written_as_two_references_are_joined_wherever_a_piece_ends(read, monkeypatch):
    name = "&#55357;&#56832;&#xD83D;&#xDE00;" * 20 + " &#55357; half"
    file = s.disqus(s.disqus_thread(1), s.disqus_post(10, 1).replace("Reader", name))
    for size in range(60, 78):
        monkeypatch.setattr("vetka.importing.files.CHUNK", size)
        assert read("disqus", file).by_id["10"].name == "😀" * 40 + " \ufffd half"


def test_a_reply_to_a_pingback_is_a_root_and_no_orphan(read):
    got = read("wordpress", s.wxr(s.wp_item(s.wp_comment(2, parent=1), s.wp_comment(1, type="pingback"))))
    assert [(c.external_id, c.parent_external_id) for c in got.comments] == [("2", "")]
    assert got.problems == [("1", "NOT_A_COMMENT")]


def test_vk_widget_answers(read):
    reply = {
        "cid": 7,
        "uid": 2,
        "date": 1705312900,
        "text": "[id1|First], a <b> c",
        "user": {"first_name": "B"},
    }
    post = {"id": 5, "from_id": 1, "to_id": 1, "date": 1705312800, "text": "&#10084;<br>x"}
    posts = [post | {"comments": {"replies": [reply]}}, post | {"to_id": 2}]
    got = read("vk", s.as_json_lines([{"url": PAGE, "response": {"count": 9, "posts": posts}}]))
    assert [(c.external_id, c.parent_external_id, c.name, c.body) for c in got.comments] == [
        ("1_5", "", "", "❤\nx"),
        ("1_5_7", "1_5", "B", "[First](https://vk.com/id1), a <b> c"),
        ("2_5", "", "", "❤\nx"),
    ]
    assert "VK counts 9 comments, and the file holds 2" in got.report.notes[0]


def test_vk_wall_answer(read):
    photo = {"type": "photo", "photo": {"photo_75": f"{SITE}/s.jpg", "photo_604": f"{SITE}/l.jpg"}}
    reply = {"id": 2, "from_id": -3, "date": 1705312900, "text": "", "attachments": [photo]}
    items = [{"id": 1, "date": 1705312800, "deleted": True, "thread": {"items": [reply]}}, "junk"]
    answer = json.dumps({"response": {"count": 2, "items": items, "groups": [{"id": 3, "name": "Club"}]}})
    got = read("vk", answer, target="post:1")
    assert [(c.status, c.parent_external_id, c.name, c.body) for c in got.comments] == [
        ("deleted", "", "", ""),
        ("approved", "1", "Club", f"[photo]({SITE}/l.jpg)"),
    ]
    assert got.problems == [("", "ROW_INVALID")]
    with pytest.raises(BadFile, match="--target"):
        read("vk", json.dumps({"response": {"items": items[:1]}}))


def test_isso_database(tmp_path, read):
    rows = [(1, None, 1705312800.25, 4, ""), (2, 1, 1705312801.0, 1, "![](https://example.org/a.png)")]
    path = s.isso_database(tmp_path / "comments #1.db", [*rows, (3, None, 1705312802.0, 2, "*hm*")])
    got = Staging("isso", path, site=SITE)
    assert [(c.status, c.body) for c in got.comments] == [
        ("deleted", ""),
        ("approved", "[https://example.org/a.png](https://example.org/a.png)"),
        ("pending", "*hm*"),
    ]
    assert (got.by_id["1"].created_at, got.target("1")) == (1705312800_250000, f"url:{PAGE}")
    assert read("isso", gzip.compress(path.read_bytes()), site=SITE).content() == got.content()
    with pytest.raises(BadFile, match="--site"):
        Staging("isso", path)
    with pytest.raises(BadFile, match="cut off"):
        read("isso", path.read_bytes()[:5000], site=SITE)


def test_isso_json_names_a_thread_after_its_comments(read):
    comment = {"id": 0, "created": "2024-01-15 10:00:00", "text": "Text"}
    got = read(
        "isso", json.dumps([{"comments": [comment], "id": path} for path in ("/a/", "/b/")]), site=SITE
    )
    assert len({c.thread for c in got.comments}) == 2
    assert got.problems == []


def test_remark42(read):
    common = {"user": {"name": "Reader"}, "locator": {"url": PAGE}, "time": "2024-01-15T04:00:00-06:00"}
    values = [
        {"version": 1, "users": [{"id": "u"}], "posts": [{"url": PAGE, "read_only": True}]},
        {"id": "a", "pid": "", "text": "<p><em>x</em></p>", "orig": "_x_", "title": "Page", **common},
        {"id": "b", "pid": "a", "text": "<p><em>y</em></p>", **common},
        {"id": "c", "pid": "a", "text": "", "delete": True, **common},
    ]
    got = read("remark42", s.as_json_lines(values))
    assert [(c.status, c.body) for c in got.comments] == [
        ("approved", "_x_"),
        ("approved", "*y*"),
        ("deleted", ""),
    ]
    assert rfc3339(got.by_id["a"].created_at) == "2024-01-15T10:00:00Z"
    assert got.places["a"].page == (PAGE, "Page", False, True)
    assert got.problems == []


def test_commento(read):
    common = {"markdown": "Text", "creationDate": "2024-01-15T10:00:00Z", "parentHex": "root"}
    comments = [
        {"commentHex": "a", "commenterHex": "u", "domain": "example.org", "url": "/page", "state": "flagged"},
        {"commentHex": "b", "commenterHex": "anonymous", "host": "example.org", "path": "/page"},
    ]
    commenters = [{"commenterHex": "u", "name": "Reader", "email": "undefined"}]
    got = read("commento", json.dumps({"comments": [common | c for c in comments], "commenters": commenters}))
    assert [(c.name, c.email, c.parent_external_id, c.status) for c in got.comments] == [
        ("Reader", "", "", "spam"),
        ("", "", "", "approved"),
    ]
    assert got.target("a") == got.target("b") == f"url:{PAGE}"


def test_artalk(read):
    common = {"content": "<p>Text</p>", "created_at": "2024-01-15 18:00:00 +0800 CST"}
    comments = [
        {"id": "1", "rid": "0", "is_pending": "false", "page_key": PAGE},
        {"id": 2, "rid": 1, "is_pending": True, "page_key": "/page"},
        {"id": "3", "is_pending": "true", "page_key": "/page"},
    ]
    got = read("artalk", json.dumps([common | c for c in comments]), site=SITE)
    assert [(c.parent_external_id, c.status) for c in got.comments] == [
        ("", "approved"),
        ("1", "pending"),
        ("", "pending"),
    ]
    assert {place.origin for place in got.places.values()} == {got.places["1"].origin}
    assert rfc3339(got.by_id["1"].created_at) == "2024-01-15T10:00:00Z"
    with_site = common | comments[2] | {"site_urls": f"{SITE},https://example.net"}
    assert read("artalk", json.dumps([with_site])).target("3") == f"url:{PAGE}"


FORUM_PROFILE = """
format = "xml"
text = "html"
date_format = "%d/%m/%y %H.%M"
timezone = "Europe/Moscow"
statuses = { "+" = "approved", "?" = "pending" }

[threads]
path = "topic"
commentable_type = { value = "topic" }
commentable_id = "@number"

[comments]
path = "topic/message"
external_id = "@id"
author = "{by/@first} {by/@last}"
body = "text"
created_at = "sent"
status = "@state"
"""


def test_a_users_own_profile(read, tmp_path):
    message = '<by first="A" last="B"/><text>One <b>two</b><br/>3</text><sent>01/02/24 13.00</sent>'
    forum = f'<forum><topic number="7"><message id="1" state="?">{message}</message></topic></forum>'
    got = read(s.saved(tmp_path, FORUM_PROFILE, "forum.toml"), forum)
    [comment] = got.comments
    assert (comment.name, comment.body, comment.status) == ("A B", "One **two**\n3", "pending")
    assert (rfc3339(comment.created_at), got.target("1")) == ("2024-02-01T10:00:00Z", "topic:7")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("body =", "bodi =", "comments.bodi"),
        ('"pending"', '"waiting"', "statuses"),
        ('= "xml"', "= xml", "TOML"),
        ("Europe/Moscow", "Europe/Nowhere", "time zone"),
    ],
)
def test_a_mistake_in_a_profile_is_named(read, tmp_path, old, new, cause):
    with pytest.raises(BadFile, match=cause):
        read(s.saved(tmp_path, FORUM_PROFILE.replace(old, new), "forum.toml"), "<forum/>")
