"""Where a request comes from: its network address, and the page that sent it."""

import ipaddress
from functools import lru_cache

from vetka.config import origin_of
from vetka.domain.errors import N_, Code, Refusal
from vetka.site import Site
from vetka.telemetry import log
from vetka.web.call import Call


class Proxies:
    def __init__(self, site: Site) -> None:
        self._networks = [ipaddress.ip_network(text) for text in site.config.trusted_proxies]
        self._is_trusted = lru_cache(maxsize=1024)(self._check)
        self.saw_untrusted = False
        """Whether a peer that we do not trust has sent `X-Forwarded-For`. The console says so."""

    def client_address(self, peer: str, forwarded_for: str | None) -> str:
        """Walk back from our peer for as long as each hop is a proxy that we trust."""
        if not forwarded_for:
            return peer
        if not self._is_trusted(peer):
            self._warn()
            return peer
        address = peer
        for hop in reversed(forwarded_for.split(",")[-32:]):
            address = _without_port(hop.strip()[:64])
            if not self._is_trusted(address):
                break
        return address

    def _check(self, address: str) -> bool:
        try:
            ip = ipaddress.ip_address(address)
        except ValueError:
            return False
        ip = getattr(ip, "ipv4_mapped", None) or ip
        return any(ip in network for network in self._networks)

    def _warn(self) -> None:
        if not self.saw_untrusted:
            self.saw_untrusted = True
            hint = "X-Forwarded-For was ignored. If Vetka is behind a proxy, add it to VETKA_TRUSTED_PROXIES."
            log.warning("untrusted_proxy", hint=hint)


def _without_port(hop: str) -> str:
    if hop.startswith("["):
        return hop[1:].partition("]")[0]
    return hop.partition(":")[0] if hop.count(":") == 1 else hop


def client_address(call: Call) -> str:
    client = call.scope.get("client")
    peer = client[0] if client else "127.0.0.1"  # a Unix socket's peer is on this machine
    # A proxy may add a line of its own after the client's, so all of them count.
    lines = [value for name, value in call.scope["headers"] if name == b"x-forwarded-for"]
    return call.site.part(Proxies).client_address(peer, b",".join(lines).decode("latin-1"))


def is_own_origin(call: Call) -> bool:
    origin = call.header("origin")
    if origin is None:
        return False
    if origin.partition("://")[2] == call.header("host"):
        return True
    public_url = call.site.config.public_url
    return public_url is not None and origin == origin_of(public_url)


def require_own_origin(call: Call) -> None:
    if not is_own_origin(call):
        raise Refusal(Code.FORBIDDEN, N_("This request came from a site that is not allowed to send it."))


def require_known_origin(call: Call) -> None:
    """A form post, or a write that a cookie authenticates, must come from our pages or an allowed site's."""
    if call.header("origin") not in call.site.config.allowed_origins:
        require_own_origin(call)
