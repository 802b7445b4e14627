import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vetka.domain.urls import normal_url, site_of

SPELLINGS = {
    "https://example.org/": ["http://example.org", "HTTPS://WWW.Example.ORG.:443/index.html#top"],
    "https://example.org/p/a": [
        "http://example.org:80/p/a/",
        " https://example.org//p////a ",
        "https://example.org/p/x/../%61/index.html?utm_source=x&fbclid=1&gclid=2&yclid=3",
    ],
    "https://example.org/%D0%B9": [
        "https://example.org/й",
        "https://example.org/%d0%b9",
        "http://example.org/и\u0306",
    ],
    "https://xn--e1afmkfd.xn--p1ai/": ["http://www.Пример.рф", "https://XN--E1AFMKFD.xn--p1ai"],
    "https://example.org/?a=x%20y&b": ["https://example.org?b=&a=x+y", "https://example.org/?&a=x y&b"],
    "https://[::1]:8080/": ["http://[0:0::1]:8080"],
}


@pytest.mark.parametrize(("normal", "spellings"), SPELLINGS.items())
def test_spellings_of_one_page(normal, spellings):
    assert {normal_url(url) for url in [normal, *spellings]} == {normal}


def test_different_pages_stay_apart():
    tails = [
        "/?p=1",
        "/?p=2",
        "/a",
        "/A",
        "/a/b",
        "/a%2Fb",
        "/a%3Fb",
        "/a?b",
        "/%E0",
        "/%E1",
        ":8080/a",
        "/%2561",
    ]
    assert len({normal_url(f"https://example.org{tail}") for tail in tails}) == len(tails)


@pytest.mark.parametrize(
    "url",
    [
        *["", "/a", "example.org/a", "//example.org", "ftp://example.org", "javascript:alert(1)", "https://"],
        *["https://a@example.org", "https://example.org\\.x.org", "https://example.org:x", "https://a b/"],
        *["https://example.org/\x00", "https://example.org/\ud800", "https://[::1", "https://a..b"],
    ],
    ids=ascii,
)
def test_what_is_no_page_is_refused(url):
    with pytest.raises(ValueError, match=r"\w"):
        normal_url(url)


def test_site_of():
    assert site_of("http://WWW.example.org:8080/a?b=/c") == "example.org:8080"


HOSTS = ["example.org", "www.www.example.org", "www.org", "пример.рф", "faß.example", "example.org:443"]
PIECES = [*"/.%?&=+# ;яe\u0301\u212a", "..", "%2e", "%2F", "%25", "%D1", "%8F", "%00", "index.html", "utm_x"]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.sampled_from(HOSTS), st.lists(st.sampled_from(PIECES), max_size=15))
def test_the_normal_form_is_its_own_normal_form(host, pieces):
    normal = normal_url(f"http://{host}/{''.join(pieces)}")
    assert normal.isascii()
    assert normal_url(normal) == normal
