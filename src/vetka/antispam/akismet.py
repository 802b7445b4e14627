"""A client for Akismet's comment check (https://akismet.com/developers/detailed-docs/comment-check/)."""

from collections.abc import Mapping
from dataclasses import dataclass, field

_TIMEOUT_SECONDS = 10


class AkismetError(Exception):
    """Akismet gave no verdict. The message holds nothing of the comment."""


@dataclass(frozen=True)
class Akismet:
    url: str
    key: str = field(repr=False)

    def is_spam(self, comment: Mapping[str, str | None]) -> bool:
        """Ask about a comment, given under Akismet's own field names. `blog` and `user_ip` are required."""
        import httpx  # only sites with a key pay for it

        form = {name: value for name, value in comment.items() if value}
        try:
            response = httpx.post(
                f"{self.url.rstrip('/')}/1.1/comment-check",
                data={**form, "api_key": self.key, "blog_charset": "UTF-8"},
                headers={"User-Agent": "Vetka"},
                timeout=_TIMEOUT_SECONDS,
            )
        except httpx.HTTPError as error:
            raise AkismetError(f"Akismet did not answer ({type(error).__name__})") from None
        answer = response.text.strip()
        if response.status_code == 200 and answer in ("true", "false"):
            return answer == "true"
        if answer == "invalid":
            raise AkismetError("Akismet refused the key: check VETKA_AKISMET_KEY")
        hint = response.headers.get("X-akismet-debug-help", f"HTTP {response.status_code}")
        raise AkismetError(f"Akismet gave no verdict ({hint[:200]})")
