"""Events as Standard Webhooks (https://www.standardwebhooks.com)."""

import base64
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime

import orjson
from pydantic import HttpUrl

from vetka.domain import clock
from vetka.domain.errors import SetupError
from vetka.domain.ids import new_id
from vetka.jobs.channel import Channel, DeliveryError, every_event
from vetka.site import Site
from vetka.store.outbox import Job

NAME = "webhook"
TIMEOUT_SECONDS = 10

_MAX_ANSWER_BYTES = 64 << 10


def channels(site: Site) -> Iterator[Channel]:
    if site.config.webhook_url:
        sender = _Sender(_checked(site.config.webhook_url), _key(site.config.webhook_secret or ""))
        yield Channel(NAME, sender.deliver, every_event, sender.probe)


def _checked(url: str) -> str:
    try:
        return str(HttpUrl(url))
    except ValueError:
        raise SetupError("VETKA_WEBHOOK_URL must be a full http:// or https:// address") from None


def _key(secret: str) -> bytes:
    bare = secret.strip().removeprefix("whsec_").rstrip("=")
    try:
        if key := base64.b64decode(bare + "=" * (-len(bare) % 4), validate=True):
            return key
    except ValueError:
        pass
    raise SetupError("VETKA_WEBHOOK_SECRET must be whsec_ and base64: echo whsec_$(openssl rand -base64 32)")


class _Sender:
    """It drives httpx's transport itself: the client's cookies, redirects and log cost more than the rest."""

    def __init__(self, url: str, key: bytes) -> None:
        # Only sites with a webhook pay for these.
        from urllib.request import getproxies, proxy_bypass

        import httpx
        from standardwebhooks import Webhook

        self._url = to = httpx.URL(url)
        self._signer = Webhook(key)
        self._headers = {"content-type": "application/json", "user-agent": "Vetka"}
        if to.userinfo:
            login = base64.b64encode(f"{to.username}:{to.password}".encode())
            self._headers["authorization"] = f"Basic {login.decode()}"
        self._limits = {"timeout": httpx.Timeout(TIMEOUT_SECONDS).as_dict()}
        proxy = None if proxy_bypass(to.host) else getproxies().get(to.scheme)
        try:
            self._transport = httpx.HTTPTransport(proxy=proxy)
        except ValueError, ImportError, httpx.InvalidURL:
            raise SetupError(f"{to.scheme.upper()}_PROXY must look like http://host:port") from None

    def deliver(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            self._post(job)

    def probe(self) -> None:
        now = clock.now()
        self._post(Job(new_id(now), now, NAME, "Test", {}))

    def _post(self, job: Job) -> None:
        import httpx

        body = orjson.dumps(
            {"type": job.kind, "timestamp": clock.rfc3339(job.created_at), "data": job.payload}
        )
        now = datetime.now(UTC)
        headers = self._headers | {
            "webhook-id": job.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(job.id, now, body),
        }
        request = httpx.Request("POST", self._url, content=body, headers=headers, extensions=self._limits)
        try:
            with closing(self._transport.handle_request(request)) as response:
                for _ in response.iter_raw():  # an answer that is read to its end frees the connection
                    if response.num_bytes_downloaded > _MAX_ANSWER_BYTES:
                        break
        except httpx.HTTPError as error:
            raise DeliveryError(f"The receiver did not answer ({type(error).__name__})") from error
        if not response.is_success:
            raise DeliveryError(f"The receiver answered HTTP {response.status_code}")
