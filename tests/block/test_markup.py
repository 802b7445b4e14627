import re

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vetka.domain import markup
from vetka.domain.markup import render_markdown

REL = 'rel="nofollow ugc noopener"'
ALLOWED = {"div", "p", "br", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li", "a"}


def parsed(text):
    return lxml.html.fragment_fromstring(render_markdown(text), create_parent="div")


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("one\ntwo\n\nthree", "<p>one<br>\ntwo</p>\n<p>three</p>"),
        ("*a* **b** `<c>`", "<p><em>a</em> <strong>b</strong> <code>&lt;c&gt;</code></p>"),
        ("> said", "<blockquote>\n<p>said</p>\n</blockquote>"),
        ("3. c\n4. d", '<ol start="3">\n<li>c</li>\n<li>d</li>\n</ol>'),
        ("2. b\n5. e\n6. f", '<ol start="2">\n<li>b</li>\n<li value="5">e</li>\n<li>f</li>\n</ol>'),
        ("1. a\n1. b", "<ol>\n<li>a</li>\n<li>b</li>\n</ol>"),
        ("<http://a.org/%D6%D0>", f'<p><a href="http://a.org/%D6%D0" {REL}>http://a.org/%D6%D0</a></p>'),
        ("```js\n<b>\n```", '<pre tabindex="0"><code>&lt;b&gt;\n</code></pre>'),
        ("[x](https://example.org)", f'<p><a href="https://example.org" {REL}>x</a></p>'),
        ("see http://example.org.", f'<p>see <a href="http://example.org" {REL}>http://example.org</a>.</p>'),
        ("[me](mailto:a@example.org)", f'<p><a href="mailto:a@example.org" {REL}>me</a></p>'),
        ("![x](https://example.org/x.png)", f'<p>!<a href="https://example.org/x.png" {REL}>x</a></p>'),
    ],
)
def test_the_subset_is_rendered(text, html):
    assert render_markdown(text).strip() == html


@pytest.mark.parametrize(
    "text",
    [
        "a < b && c > d",
        "List<String>",
        "&lt; AT&T O'Brien",
        "<script>alert(1)</script>",
        "[x](javascript:alert(1))",
        "[x](data:text/html,hi)",
        "[x](/admin)",
        "# 1 in main.py",
        "[1]: a-note",
        "snake_case_name",
        "👩‍👩‍👧 مرحبا",
    ],
)
def test_everything_else_stays_as_typed(text):
    (paragraph,) = parsed(text)
    assert (paragraph.text, len(paragraph)) == (text, 0)


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("https://example.org/a，谢谢", ["https://example.org/a"]),
        ("见（https://example.org/a?b=1）。好", ["https://example.org/a?b=1"]),
        (
            "https://example.org/a、https://example.org/b。",
            ["https://example.org/a", "https://example.org/b"],
        ),
        ("https://example.org/中文！好", ["https://example.org/中文"]),
        ("mailto:a@example.org，谢谢", ["mailto:a@example.org"]),
    ],
)
def test_a_bare_url_ends_at_full_width_punctuation(text, links):
    (paragraph,) = parsed(text)
    assert [link.text for link in paragraph] == links
    assert paragraph.text_content() == text


@pytest.mark.parametrize("opener", ["[", "*", ">", "<", "> ", "- ", "1. ", "`", "[a](", "*_"])
def test_no_word_is_lost_under_deep_nesting(opener):
    assert "needle" in parsed("start\n\n" + opener * 2000 + "x\nneedle").text_content()


PIECES = [*"*_`[]()<>!\\\n \"'&#-", "```", "javascript:", "https://a.org/", "<img src=x onerror=y>", "word"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_only_harmless_markup_comes_out(text):
    for element in parsed(text).iter():
        assert element.tag in ALLOWED
        assert set(element.attrib) <= {"href", "rel", "start", "tabindex"}
        if element.tag == "a":
            assert re.match("https?:|mailto:", element.attrib["href"])


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.text("aя1 \n\n\t\xa0\u2028.,:/)(]!>&\"'#=-+|@", max_size=14))
def test_the_fast_path_agrees_with_the_parser(text):
    assert render_markdown(text) == markup._render_parsed(text)


def test_the_memo_is_bounded():
    for number in range(3000):
        render_markdown(f"n{number} " + "x" * 1000)
    assert 0 < sum(len(text) + len(html) for text, html in markup._memo.items()) <= markup._MEMO_CHARACTERS


def test_a_links_text_is_decoded_only_into_visible_characters():
    assert ">https://example.org/я<" in render_markdown("https://example.org/%D1%8F")
    for hidden in "%01", "%E2%80%AE":
        url = f"https://example.org/{hidden}"
        assert f">{url}<" in render_markdown(url)
        assert f">{url}<" in render_markdown(f"<{url}>")
