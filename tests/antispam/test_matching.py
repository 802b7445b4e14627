import pytest

from vetka.antispam.links import find_links, host_of, names_a_site
from vetka.antispam.word_list import WordList


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("bi", "so, BI!"),
        ("ёж", "Это Еж."),
        ("free money", "FREE\n  _money_"),
        ("казин*", "лучшие казиношки"),
        ("free spin*", "free spins"),
        ("spam.example", "see https://www.spam.example/a"),
        ("casino", "ｃａ\u200bsino"),
        ("发票", "低价代开发票联系"),
        ("💊", "buy💊now"),
    ],
)
def test_an_entry_matches(entry, text):
    assert WordList(["other", entry]).first_match(text) == entry


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("bi", "biólogos"),
        ("бан", "банан"),
        ("free money", "free of money"),
        ("spin*", "tailspin"),
        ("a.*", "b"),
        (" ", "a b"),
    ],
)
def test_an_entry_does_not_match(entry, text):
    assert WordList([entry]).first_match(text) is None


def test_links_are_counted_once():
    links = find_links("[https://a.example/x](https://a.example/x), www.b.example. and https://a.example/x.")
    assert sorted(map(host_of, links)) == ["a.example", "b.example"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("example . com", True),
        ("example dot com", True),
        ("t.me/x", True),
        ("пример.рф", True),
        ("ok. come in", False),
    ],
)
def test_sites_named_without_a_link(text, named):
    assert names_a_site(text) is named
