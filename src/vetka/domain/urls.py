"""The normal form of a page's URL, so that every spelling of one page finds one thread."""

import re
import unicodedata
from ipaddress import IPv6Address
from urllib.parse import parse_qsl, quote, unquote, urlsplit

_HOST = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")
_MAX_HOST_LENGTH = 253
_FORBIDDEN = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_TRACKING = re.compile(
    r"utm_.*|(?:fb|g|d|y|ys|ms|tw|tt)clid|gclsrc|[gw]braid|gad_(?:source|campaignid)|srsltid|_ga|_gl"
    r"|ymclid|_openstat|igshid|igsh|mc_[ce]id|_hsenc|_hsmi|__hs(?:tc|sc|fp)|mkt_tok|li_fat_id"
    r"|(?:mtm|pk)_(?:campaign|source|medium|keyword|kwd|content|cid)",
    re.IGNORECASE,
)
_PLAIN_IN_PATH = "!$&'()*+,;=:@"
_PLAIN_IN_QUERY = "!$'()*,:@/"


def normal_url(url: str) -> str:
    """The one ASCII `https://` spelling of a page. Raises ValueError for anything but an http(s) URL."""
    url = url.strip()
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or _FORBIDDEN.search(url):
        raise ValueError("not an http or https URL")
    if "@" in parts.netloc:
        raise ValueError("a page's URL holds no user name or password")
    # The scheme makes no difference, so neither scheme's default port can.
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    query = _normal_query(parts.query)
    return f"https://{_normal_host(parts.hostname)}{port}/{_normal_path(parts.path)}{query and '?'}{query}"


def site_of(url: str) -> str:
    """The `host[:port]` of a URL's normal form."""
    return normal_url(url).split("/", 3)[2]


def _normal_host(host: str) -> str:
    if ":" in host:
        return f"[{IPv6Address(host.partition('%')[0]).compressed}]"
    host = unquote(host).lower()
    if not host.isascii() and len(host) <= _MAX_HOST_LENGTH:
        host = _punycode(host)
    host = host.removesuffix(".")
    if len(host) > _MAX_HOST_LENGTH or not _HOST.fullmatch(host):
        raise ValueError("not a valid host name")
    while host.startswith("www.") and host.count(".") > 1:
        host = host.removeprefix("www.")
    return host


def _punycode(host: str) -> str:
    import idna  # its tables are large, and most sites never need them

    # Browsers map a name and encode it; `idna.encode` would also refuse names that they open.
    labels = idna.uts46_remap(host, std3_rules=False).split(".")
    return ".".join(
        label if label.isascii() else f"xn--{label.encode('punycode').decode()}" for label in labels
    )


def _normal_path(path: str) -> str:
    segments: list[str] = []
    for typed in path.split("/"):
        segment = _encode(unquote(typed, errors="surrogateescape"), _PLAIN_IN_PATH)
        if segment == "..":
            del segments[-1:]
        elif segment not in ("", "."):
            segments.append(segment)
    while segments and segments[-1] == "index.html":
        segments.pop()
    return "/".join(segments)


def _normal_query(query: str) -> str:
    pairs = sorted(
        (_encode(name, _PLAIN_IN_QUERY), _encode(value, _PLAIN_IN_QUERY))
        for name, value in parse_qsl(query, keep_blank_values=True, errors="surrogateescape")
    )
    return "&".join(
        f"{name}={value}" if value else name
        for name, value in pairs
        if (name or value) and not _TRACKING.fullmatch(name)
    )


def _encode(text: str, plain: str) -> str:
    # `surrogateescape` carries the bytes of old links that are not in UTF-8 through unchanged.
    return quote(unicodedata.normalize("NFC", text), safe=plain, errors="surrogateescape")
