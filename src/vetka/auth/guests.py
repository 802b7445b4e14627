"""Guests: the token that lets one find and delete their own comments, and their network address."""

import hmac
import ipaddress
from functools import lru_cache

from vetka.domain.ids import parse_id
from vetka.site import Site


def author_token(site: Site, guest_id: str) -> str:
    return f"{guest_id}.{site.digest('author token', guest_id)}"


def guest_id_of(site: Site, token: str) -> str | None:
    guest_id = parse_id(token.partition(".")[0])
    if guest_id and hmac.compare_digest(author_token(site, guest_id).encode(), token.encode()):
        return guest_id
    return None


def network_hash(site: Site, address: str) -> str:
    return site.digest("network", _network(address))


@lru_cache(maxsize=1024)
def _network(address: str) -> str:
    """One subscriber holds a whole IPv6 /64."""
    try:
        ip = ipaddress.ip_address(address)
    except ValueError:
        return address  # a Unix socket's peer has no IP address
    if isinstance(ip, ipaddress.IPv4Address):
        return str(ip)
    return str(ip.ipv4_mapped or ipaddress.IPv6Network((int(ip), 64), strict=False))
