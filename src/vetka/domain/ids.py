"""Comment ids: UUIDv7, as lower-case text."""

import re
import secrets
import struct

NIL = "00000000-0000-0000-0000-000000000000"

_HALVES = struct.Struct(">QQ")
_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


def new_id(at: int) -> str:
    return id_at(at, secrets.randbits(62))


def id_at(at: int, tail: int) -> str:
    """The id that ends in these 62 bits. The twelve after the milliseconds hold the rest of the time."""
    millis, micros = divmod(at, 1000)
    head = millis << 16 | 0x7000 | micros * 4096 // 1000
    return id_from_bytes(_HALVES.pack(head, tail | 1 << 63))


def id_from_bytes(raw: bytes) -> str:
    digits = raw.hex()
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


def parse_id(text: str) -> str | None:
    """The one spelling of a UUID, or None for anything else."""
    return text.lower() if _UUID.fullmatch(text) else None
