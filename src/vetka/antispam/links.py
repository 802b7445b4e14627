"""Finds links in a folded text."""

import re

_URL = re.compile(r"(?:https?://|www\.)[^\s<>\"'()\[\]]+")
_AFTER_HOST = re.compile("[/?#:]")
# A name that the reader must retype, spelled so as to get past a link counter: `example . com`, `t.me/x`.
_BARE_DOMAIN = re.compile(
    r"\.(?<=\w\.)(?:[a-z]{2,6}/\w|(?:ru|рф|su|io|co|me|tv|ly|tk|biz|info|xyz|top|site|online)\b)"
    r"|\. ?(?:com|net|org)\b|dot\)? ?com\b"
)


def find_links(folded: str) -> set[str]:
    """The distinct URLs, so that a Markdown link that shows its own address counts once."""
    return {url.rstrip(".,;:!?") for url in _URL.findall(folded)}


def host_of(link: str) -> str:
    return _AFTER_HOST.split(link.split("://", 1)[-1], maxsplit=1)[0].removeprefix("www.")


def names_a_site(folded: str) -> bool:
    """Whether the text has a domain name, as a link or not."""
    return bool(_BARE_DOMAIN.search(folded))
