"""Comment ids: UUIDv7, as lower-case text."""

import re
import secrets

NIL = "00000000-0000-0000-0000-000000000000"

_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


def new_id(at: int) -> str:
    """A fresh id for the time `at`. The twelve bits after the milliseconds hold the rest of the time."""
    millis, micros = divmod(at, 1000)
    digits = f"{millis:012x}7{micros * 4096 // 1000:03x}{secrets.randbits(62) | 1 << 63:016x}"
    return _with_dashes(digits)


def id_from_bytes(raw: bytes) -> str:
    return _with_dashes(raw.hex())


def parse_id(text: str) -> str | None:
    """The one spelling of a UUID, or None for anything else."""
    return text.lower() if _UUID.fullmatch(text) else None


def _with_dashes(digits: str) -> str:
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"
