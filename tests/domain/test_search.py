import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vetka.domain.search import fold, search_terms


def finds(query, text):
    terms = set(search_terms(query))
    return bool(terms) and terms <= set(search_terms(text))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("ёлка", "Под ЕЛКАМИ"),
        ("красивые кошки", "о красивой кошке"),
        ("замок", "за\u0301мок"),
        ("running cat", "The cats run."),
        ("cafe", "Café"),
        ("ışık", "IŞIK"),
        ("YAZI", "Güzel yazı"),
        ("nasil", "Nasıl?"),
        ("istanbul", "İSTANBUL'da"),
        ("free", "ＦＲ\u200bＥＥ"),
        ("東京", "私はiPhoneで東京都に行く"),
        ("iphone", "私はiPhoneで東京都に行く"),
        ("猫", "我的猫很好"),
        ("แมว", "ฉันรักแมวมาก"),
        ("किताब", "यह किताब है"),
    ],
)
def test_a_query_finds_other_forms(query, text):
    assert finds(query, text)


@pytest.mark.parametrize(
    ("query", "text"), [("bi", "biólogos"), ("京東", "東京"), ("कि", "किताब"), ("!", "!")]
)
def test_a_query_does_not_find_other_words(query, text):
    assert not finds(query, text)


def test_folding_levels_the_case_of_turkish_i_and_keeps_its_two_letters_apart():
    assert fold("İÇİN") == fold("için")
    assert fold("kır") != fold("kir")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text())
def test_terms_hold_no_query_syntax(text):
    for term in search_terms(text):
        assert term
        assert all(char.isalnum() for char in term if char.isascii())
