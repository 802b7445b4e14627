"""What a browser would take for a tag, though it is not closed as one."""

import pytest

from vetka.domain.text import clean_text


@pytest.mark.parametrize(
    "typed",
    [
        "<a x onclick=alert(1) <p>hi",
        "<img x onerror = alert(1)",
        "<a x='>' \" onclick=alert(1)>hi",
        "<a x href=javascript:alert(1) <p>hi",
        "<script <b>alert(1)",
    ],
)
def test_a_dangerous_one_loses_its_opening_and_no_words(typed):
    assert clean_text(typed) == typed[1:]


@pytest.mark.parametrize(
    "typed", ["if x<base then stop", "a<b, so use `<img onerror=x>`", "Map<Object, List<Image>>"]
)
def test_prose_and_code_stay(typed):
    assert clean_text(typed) == typed


def test_a_text_that_shows_nothing_is_empty():
    assert clean_text("\u200d \u2060<img src=x>\u3164") == ""
    assert clean_text("\u200fa\u200d") == "\u200fa\u200d"
