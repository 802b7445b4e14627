import html
import random
import re

import pytest

from vetka.domain.markup import render_markdown
from vetka.domain.text import clean_text
from vetka.importing.markdown import from_html, from_markdown

URL = "https://example.org/a"


def shown(source):
    """The text that a reader sees."""
    return html.unescape(re.sub("<[^>]*>", "", render_markdown(clean_text(from_html(source))))).strip()


@pytest.mark.parametrize(
    ("source", "markdown"),
    [
        ("<p>One</p>\n<p>two<br />\nthree\nfour</p>", "One\n\ntwo\nthree\nfour"),
        ("<B>bold </B><em>and <i>slanted</i></em>", "**bold** *and slanted*"),
        ("<i><blockquote>a\n\nb</blockquote><ul><li>c</ul></i>", "> *a*\n>\n> *b*\n\n- *c*"),
        ("<b>one</b>\n<b>two</b>", "**one**\n**two**"),
        (f'<a href="{URL}_(b)" rel="x">[1]</a>', rf"[\[1\]]({URL}_%28b%29)"),
        ('<a href="javascript:x()">one</a> <a href="/two">two</a>', "one two (/two)"),
        (f'<img src="{URL}" alt="A cat"> <img src="{URL}">', f"[A cat]({URL}) <{URL}>"),
        (f'<iframe src="{URL}"> after', f"<{URL}> after"),
        ("<blockquote>a\n\nb</blockquote>c", "> a\n>\n> b\n\nc"),
        ("<ol start=8>\n<li>a<ul><li>b</ul></li>\n<li>c</ol>", "8. a\n   - b\n9. c"),
        ("<pre><code>if a &lt; b:\n    c\n\n\nd</code></pre>", "```\nif a < b:\n    c\n\n\nd\n```"),
        ("<h2>Title</h2><table><tr><td>a</td>\n<td>b</td></tr></table>", "**Title**\n\na | b"),
        ("<script>x()</script>hi<!-- more -->", "hi"),
        ("put it in a <script> tag", "put it in a tag"),
        ("use &lt;script&gt; here", "use `<script>` here"),
        (f'&lt;img src="<a href="{URL}">a</a>"/&gt;', f'`<img` src="[a]({URL})"/>'),
        ("&lt;img<br>src=a&gt; &lt;embed\nsrc=b&gt;", "`<img`\nsrc=a> `<embed`\nsrc=b>"),
        ("List<String>, List<Object>, a <b and c> d <3", "List<String>, List<Object>, a <b and c> d <3"),
        ("snake_case, _id, a * b", "snake_case, _id, a * b"),
    ],
)
def test_html(source, markdown):
    assert clean_text(from_html(source)) == markdown


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4",
        "__init__",
        "[a](https://example.org)",
        "`a`",
        r"¯\_(ツ)_/¯",
        "~~a~~",
        "- - 好吧",
        ">>12さん",
        ">>> 1 + 1",
    ],
)
def test_text_that_looks_like_markdown_shows_as_it_did(text):
    assert shown(text) == text


@pytest.mark.parametrize(
    ("source", "markdown"),
    [
        (f"*a* ![cat]({URL}) <{URL}>", f"*a* [cat]({URL}) <{URL}>"),
        ("&gt; <b>a</b> `<b>&amp;`\n- b\n  - c", "> **a** `<b>&amp;`\n- b\n  - c"),
        ("<i>a</i>\n```\n<p>\n\n\n\tb  ![](c)\n```", "*a*\n```\n<p>\n\n\n\tb  ![](c)\n```"),
        ("Try\n\n    <div>\n      a\n\nthen", "Try\n\n```\n<div>\n  a\n```\n\nthen"),
    ],
)
def test_markdown(source, markdown):
    assert clean_text(from_markdown(source)) == markdown


def test_no_word_is_lost_in_any_tangle_of_tags():
    tags = [
        "p",
        "b",
        "i",
        "s",
        "pre",
        "code",
        "blockquote",
        "ul",
        "ol",
        "li",
        "table",
        "tr",
        "td",
        "h1",
        "div",
        "q",
        "textarea",
        "title",
        "select",
        "svg",
        "custom",
    ]
    marks = [f"<{slash}{tag}>" for tag in tags for slash in ("", "/")]
    marks += [
        f'<a href="{URL}">',
        "</a>",
        "<br>",
        "\n",
        "<",
        "&",
        "*",
        "`",
        "<!--",
        "<iframe>",
        "<style>",
        "[",
    ]
    rng = random.Random(6)
    for _ in range(500):
        words = [f"word{number}x" for number in range(rng.randint(1, 10))]
        source = "".join(f"{''.join(rng.choices(marks, k=rng.randint(0, 3)))} {word} " for word in words)
        assert re.findall(r"word\d+x", shown(source)) == words, source


@pytest.mark.parametrize("depth", [1000, 3000])
def test_deep_nesting_keeps_the_words(depth):
    source = "<blockquote><b>" * depth + "deep" + "</b></blockquote>" * depth + "after"
    assert shown(source).split() == ["deep", "after"]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("这是<strong>“重点”</strong>内容", "这是 <strong>“重点”</strong> 内容"),
        ("<b>注意：</b>这里", "<strong>注意：</strong> 这里"),
        ("日本語<span><em>「強調」</em></span>です", "日本語 <em>「強調」</em> です"),
        ("日本語<em>強調</em>です", "日本語<em>強調</em>です"),
        ("(<b>Note:</b>), x", "(<strong>Note:</strong>), x"),
        ("&gt;_&lt; 好", "&gt;_&lt; 好"),
    ],
)
def test_text_without_spaces_shows_no_stray_marks(source, shown):
    assert render_markdown(from_html(source)) == f"<p>{shown}</p>\n"
