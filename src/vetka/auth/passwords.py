"""Password hashes, computed in bounded memory however many are asked for at once."""

import secrets
import threading
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from vetka.domain.errors import N_, Unavailable, invalid

if TYPE_CHECKING:
    from argon2 import PasswordHasher


MIN_LENGTH = 10
MAX_LENGTH = 256

# The allocator keeps a hash's memory for each thread that has computed one, so one thread computes them all.
_worker = ThreadPoolExecutor(1, "vetka-password")
_places = threading.BoundedSemaphore(4)


@cache
def _hasher() -> PasswordHasher:
    from argon2 import PasswordHasher

    # More passes over less memory, since a whole worker has to fit in 120 MiB.
    return PasswordHasher(time_cost=5, memory_cost=7 * 1024, parallelism=1)


def hash_password(password: str) -> str:
    """The hash of a new password, or a refusal if it will not do."""
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise invalid("password", N_("A password needs 10 to 256 characters."))
    return _in_turn(lambda: _hasher().hash(_as_bytes(password)))


def is_right(password: str, password_hash: str | None) -> bool:
    """It takes as long with no hash to compare, so that timing does not tell which accounts exist."""
    from argon2.exceptions import VerificationError

    def verify() -> bool:
        if password_hash is None:
            _hasher().hash(secrets.token_bytes())
            return False
        with suppress(VerificationError):
            return _hasher().verify(password_hash, _as_bytes(password))
        return False

    return len(password) <= MAX_LENGTH and _in_turn(verify)


def _as_bytes(password: str) -> bytes:
    """Keyboards differ in whether `й` is one code point or two."""
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")


def _in_turn[T](work: Callable[[], T]) -> T:
    if not _places.acquire(blocking=False):
        raise Unavailable
    try:
        return _worker.submit(work).result()
    finally:
        _places.release()
