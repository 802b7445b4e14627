"""Files as people save them, files that must be refused, and rows that must be reported."""

import gzip
import json
import random
from contextlib import suppress

import pytest

from tests.importing import samples as s
from tests.importing.samples import PAGE, as_csv, row
from vetka.importing.records import MAX_TEXT_LENGTH, MAX_VALUE_BYTES, BadFile

ROWS = [row(1, body='Привет, "мир";\nи\tвсе'), row(2, 1, author="O'Brien", status="pending")]
CSV = as_csv(ROWS)
WXR = s.wxr(
    s.wp_item(s.wp_comment(1, "<p>Привет &amp; <a href='https://example.org'>x</a></p>"), s.wp_comment(2))
)
VK = json.dumps(
    {"url": PAGE, "response": {"count": 1, "items": [{"id": 1, "date": 1705312800, "text": "a"}]}}
)
EXPORTS = {
    "csv": CSV,
    "json": json.dumps(ROWS),
    "wordpress": WXR,
    "disqus": s.disqus(s.disqus_thread(1), s.disqus_post(2, 1)),
    "vk": VK,
    "commento": json.dumps(
        {
            "comments": [
                {"commentHex": "a", "host": "example.org", "markdown": "a", "creationDate": "2024-01-15"}
            ]
        }
    ),
    "artalk": json.dumps([{"id": 1, "content": "a", "created_at": "2024-01-15", "page_key": PAGE}]),
    "remark42": json.dumps({"id": "a", "text": "a", "time": "2024-01-15", "locator": {"url": PAGE}}),
    "isso": json.dumps([{"id": PAGE, "comments": [{"id": 1, "created": "2024-01-15", "text": "a"}]}]),
}


@pytest.mark.parametrize(
    ("source", "content"),
    [
        ("csv", as_csv(ROWS, ";")),
        ("csv", as_csv(ROWS, "\t")),
        ("csv", "\ufeff" + CSV),
        ("csv", "Comments, as of today\r\n,,\r\n" + CSV + ",,,\r\n\r\n"),
        ("csv", "sep=;\n" + as_csv(ROWS, ";")),
        ("csv", CSV.replace("external_id,", " External ID ,").replace("created_at", "Created At")),
        ("csv", CSV.replace("\r\n", "\r").replace("pending", " Pending ")),
        ("csv", CSV.replace("2,1,", "2,1.0,").rstrip()),
        ("csv", gzip.compress(CSV.encode())),
        ("json", json.dumps(ROWS, indent=2)),
        ("json", "\ufeff" + s.as_json_lines(ROWS)),
        ("json", json.dumps({"comments": [ROWS[0] | {"email": None}, ROWS[1] | {"parent_external_id": 1}]})),
    ],
)
def test_every_way_of_saving_gives_the_same_comments(read, source, content):
    got = read(source, content)
    assert got.content() == read("csv", CSV).content()
    assert got.by_id["1"].body == ROWS[0]["body"]
    assert (got.problems, got.report.notes) == ([], [])


def test_a_bad_row_is_reported_with_its_line_and_the_rest_go_in(read):
    rows = [
        row(1, body="two\nlines"),
        row(2, created_at="yesterday"),
        row(3, status="visible"),
        row(""),
        row(5, url="mailto:x"),
        row(6, body="x" * (MAX_TEXT_LENGTH + 1)),
    ]
    got = read("csv", as_csv(rows) + f"7,,Reader,,one, two,2024-01-15,approved,{PAGE}\n")
    assert list(got.by_id) == ["1"]
    assert sorted((p.row, p.code) for p in got.report.problems) == [
        (4, "DATE_INVALID"),
        (5, "STATUS_UNKNOWN"),
        (6, "ID_MISSING"),
        (7, "TARGET_MISSING"),
        (8, "BODY_TOO_LONG"),
        (9, "ROW_INVALID"),
    ]


def test_a_column_that_is_not_read_is_pointed_out(read):
    for source, content in ("csv", CSV), ("json", json.dumps(ROWS)):
        assert "stauts" in read(source, content.replace("status", "stauts")).report.notes[0]


@pytest.mark.parametrize(
    ("source", "content", "cause"),
    [
        ("csv", "", "empty"),
        ("csv", CSV.encode("cp1251"), "--encoding"),
        ("csv", CSV.encode("utf-16"), "--encoding utf-16"),
        ("csv", b"PK\x03\x04...", "workbook"),
        ("csv", CSV[: CSV.index("мир")], "cut off"),
        ("csv", CSV[: CSV.index("pending") - 5], "cut off"),
        ("csv", CSV.replace("body", "message"), "column body"),
        ("csv", CSV.replace("email", "body"), "more than one column"),
        ("csv", gzip.compress(CSV.encode())[:-20], "cut off"),
        ("json", json.dumps(ROWS)[:-1], "cut off"),
        ("json", json.dumps(ROWS).replace("body", "message"), "text field"),
        ("json", '[\n{"a": 1,}\n]', "not valid JSON, in line 2"),
        ("json", "[" * 5000, "nested"),
        ("vk", '{"a":' * 5000, "nested"),
        ("vk", '{"error": {"error_code": 5}}', "error from VK"),
        ("wordpress", WXR[:-30], "cut off"),
        ("wordpress", WXR.replace("Page", "A & B"), "not well-formed XML.*line 3"),
        ("wordpress", "<rss>" + "<a>" * 5000, "nested"),
        ("wordpress", '<!DOCTYPE rss [<!ENTITY a "text">]><rss>&a;</rss>', "entities"),
        ("nothing", CSV, "no profile"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_an_unusable_file_is_refused_with_its_cause(read, source, content, cause):
    with pytest.raises(BadFile, match=cause):
        read(source, content)


def test_an_external_dtd_is_not_loaded(read, tmp_path):
    dtd = s.saved(tmp_path, '<!ENTITY hidden "from the DTD">', "local.dtd")
    item = s.wp_item(s.wp_comment(1), title="&hidden;")
    got = read("wordpress", s.wxr(item).replace("<rss", f'<!DOCTYPE rss SYSTEM "{dtd.as_uri()}"><rss'))
    assert got.places["1"].page.title == "&hidden;"


@pytest.mark.parametrize(
    ("source", "start"),
    [
        ("csv", CSV),
        ("json", '[{"body": "'),
        ("wordpress", "<rss><channel><item><title>"),
        ("wordpress", '<rss a="'),
    ],
    ids=["csv", "json", "xml text", "xml attribute"],
)
def test_an_endless_value_is_refused(read, source, start):
    with pytest.raises(BadFile, match="limit"):
        read(source, start + "x" * (MAX_VALUE_BYTES + 300_000))


@pytest.mark.parametrize("source", EXPORTS)
def test_only_its_own_profile_reads_a_file(read, source):
    assert read(source, EXPORTS[source]).comments
    for other in EXPORTS.keys() - {source}:
        with pytest.raises(BadFile):
            read(other, EXPORTS[source])


@pytest.mark.parametrize("source", EXPORTS)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(read, source):
    rng = random.Random(source)
    pieces = [
        b'"',
        b"{}",
        b"[]",
        b"[1]",
        b"null",
        b"<",
        b"&#0;",
        b"\0",
        b"\xff",
        b"\\ud800",
        b"\\u0000",
        b"9" * 30,
    ]
    for _ in range(120):
        data = bytearray(EXPORTS[source].encode())
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(data))
            data[at : at + rng.choice([0, 0, 1, 3, 12])] = rng.choice([*pieces, b"", b",", b"\n"])
        with suppress(BadFile):
            got = read(source, bytes(data))
            assert got.report.skipped == len(got.problems)
            assert not any("\0" in c.body + c.name + c.email + c.user_id for c in got.comments)


def test_a_repeated_row_goes_in_once_and_different_ones_all_do(read):
    got = read("csv", as_csv([row(1), row(1), row(1, body="Another"), row(1, url=PAGE + "/2")]))
    assert [(c.body, got.copies.get(c.seq, 0)) for c in got.comments] == [
        ("Text 1", 0),
        ("Another", 1),
        ("Text 1", 0),
    ]
    assert got.problems == [("1", "DUPLICATE_ID")]


@pytest.mark.parametrize(
    "mapping",
    [
        "url,target\nhttp://www.example.org/page/,post:7\n",
        "# from the old site\n/page post:7\n",
        "source;type;id\n12;post;7\n",
        "example.org/page\tpost:7",
        '{"https://example.org/page": "post:7"}',
    ],
)
def test_a_map_names_a_thread_by_url_path_or_id(read, tmp_path, mapping):
    export = s.wxr(s.wp_item(s.wp_comment(1), post_id=12), s.wp_item(s.wp_comment(2), link=PAGE + "/2"))
    got = read("wordpress", export, map_file=s.saved(tmp_path, mapping, "map"))
    assert (got.target("1"), got.target("2")) == ("post:7", f"url:{PAGE}/2")
    assert "--map does not name" in got.report.notes[0]


@pytest.mark.parametrize(
    "mapping",
    ["/page,7\n", "/page\n", "/page,post:1\n/page/,post:2\n", "post:7,/page\n", f"post:7,{PAGE}", "[1]", ""],
)
def test_a_bad_map_is_refused(read, tmp_path, mapping):
    with pytest.raises(BadFile, match=r"pages\.map"):
        read("csv", CSV, map_file=s.saved(tmp_path, mapping, "pages.map"))


@pytest.mark.parametrize("path", ["/blog/a.html", "/a.html", "a.html"])
def test_site_completes_a_path(read, path):
    got = read("csv", as_csv([row(1, url=path)]), site="https://example.org/blog/")
    assert got.target("1") == "url:https://example.org/blog/a.html"
