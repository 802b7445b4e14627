import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vetka.domain.text import clean_name, clean_text, is_plain_address

PIECES = [
    *[
        "<",
        ">",
        "</",
        "<script>",
        "</script>",
        "<scr",
        "ipt>",
        "<img src=x>",
        "<a ",
        " onclick=",
        "<b>",
        "</a>",
    ],
    *[
        "List",
        "<Object>",
        '"',
        "'",
        "=",
        "javascript:",
        " ",
        "\n",
        "\r",
        "\n\n",
        "\x00",
        "\ud83d",
        "\u200b",
        "я",
    ],
]
CODE_PIECES = ["`", "``", "```", "~~~", "\\", "> "]


def texts_of(pieces):
    return st.lists(st.sampled_from(pieces), max_size=25).map("".join)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("<script>alert(1)</script>hi", "hi"),
        ("<ScRiPt src=//example.org/x.js></sCrIpT >hi", "hi"),
        ("<script>if (a<b) alert(`1`)</script>hi", "hi"),
        ("<style>p {color: red}</style>hi", "hi"),
        ("<img src=x onerror=alert(1)>hi", "hi"),
        ('<img alt="a>b" src=x onerror="alert(1<2)">hi', "hi"),
        ("<img alt=it's src=x>hi", "hi"),
        ("<svg/onload=alert(`1`)>hi", "hi"),
        ("hi <img src=x onerror=alert(1) and more", "hi  and more"),
        ("<iframe src=x>hi</iframe>", "hi"),
        ("<b onmouseover = x>hi</b> <b>there</b>", "hi <b>there</b>"),
        ('<a href=" JaVa&#x09;script&colon;alert(1)">hi</a>', "hi"),
        ('<a href="&#' + "0" * 5000 + '106;avascript:x">hi</a>', "hi"),
        ("<a href=data:text/html,x>hi", "hi"),
        ("<scr<script>ipt>alert(1)", "alert(1)"),
        ("<scr\x00ipt>alert(1)</script>hi", "hi"),
        ("put it in a <script> tag and reload", "put it in a  tag and reload"),
        ("a <script> tag, as in `<script>x</script>`", "a  tag, as in `<script>x</script>`"),
        ("`a\n\n<img src=x>b`", "`a\n\nb`"),
        ("\\`<img src=x>a`", "\\`a`"),
        ("```\na\n```\n<img src=x>b", "```\na\n```\nb"),
        ("> ```\n> a\n<img src=x>b", "> ```\n> a\nb"),
        (" \ufeff a\r\nb\rc\x00\x1b\x85\ud800\td \n", "a\nb\nc\td"),
        ("<script>alert(1)</script>", ""),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_dangerous_markup_goes(typed, stored):
    assert clean_text(typed) == stored


@pytest.mark.parametrize(
    "typed",
    [
        *[
            "a < b && c > d",
            "<3",
            "List<String>",
            "List<Object>",
            "AT&T",
            "&lt;",
            "O'Brien",
            "👩‍👩‍👧",
            "مرحبا",
        ],
        *["<https://example.org>", "<link@example.org>", "<b>bold</b>", "if a<b and one=1 or c>d"],
        *["javascript: the good parts", '" onmouseover="x', "x<input y=3"],
        "`<script>alert(1)</script>`",
        "`` a ` <img src=x onerror=y> ``",
        "```html\n<script>\n\nalert(1)\n</script>\n```",
        "~~~\n<img src=x>",
        "> ```\n> <img src=x>\n>\n> ```",
        "- ```\n  <img src=x>\n\n  ```",
    ],
)
def test_other_text_stays_as_typed(typed):
    assert clean_text(typed) == typed


@settings(max_examples=400, derandomize=True, deadline=None)
@given(texts_of(PIECES + CODE_PIECES) | st.text())
def test_cleaning_is_idempotent_and_storable(typed):
    for clean in (clean_text, clean_name):
        stored = clean(typed)
        assert clean(stored) == stored
        assert b"\x00" not in stored.encode()


@settings(max_examples=400, derandomize=True, deadline=None)
@given(texts_of([piece for piece in PIECES if piece not in "\"'"]))
def test_no_script_or_image_survives_outside_code(typed):
    assert not re.search("<script>|<img src=x>", clean_text(typed))


def test_deep_nesting_leaves_no_tag():
    stored = clean_text("<scr" * 5000 + "<script>" + "ipt>" * 5000 + " hi")
    assert "<" not in stored
    assert stored.endswith(" hi")


def test_a_name_is_one_line():
    assert clean_name(" O'Brien\r\nBcc: x<script>1</script>\u202e ") == "O'Brien Bcc: x"


@pytest.mark.parametrize("address", ["a@example.org", "o'brien+x@mail.example.org", "почта@пример.рф"])
def test_plain_addresses(address):
    assert is_plain_address(address)


@pytest.mark.parametrize(
    "address",
    [
        *["", "a", "a@", "@example.org", "a@example", "a b@example.org", "a..b@example.org", "a@-x.org"],
        *[
            "A <a@example.org>",
            "a@example.org,b@example.org",
            "a@example.org\n",
            '"a"@example.org',
            "a@1.2.3.4",
        ],
        *[
            "<script>@example.org",
            "=?utf-8?q?a?=@example.org",
            "a" * 65 + "@example.org",
            "\ud800@example.org",
        ],
    ],
    ids=ascii,
)
def test_other_addresses(address):
    assert not is_plain_address(address)
