"""Materialised paths.

A comment's path is its ancestors' keys and then its own. A key is the time and then the id, so byte
order is depth-first order, with siblings by `(created_at, id)`.
"""

from vetka.domain.ids import id_from_bytes

MAX_DEPTH = 32
KEY_SIZE = 24

END = b"\xff"
"""Every key begins with a zero byte, so `path + END` sorts after all of that comment's descendants."""


def path_key(created_at: int, comment_id: str) -> bytes:
    return created_at.to_bytes(8) + bytes.fromhex(comment_id.replace("-", ""))


def ancestor_id(path: bytes, depth: int) -> str:
    """The id of the comment at `depth` on this path."""
    return id_from_bytes(path[depth * KEY_SIZE + 8 : (depth + 1) * KEY_SIZE])


def lineage(path: bytes) -> list[str]:
    """The ids from the root down to the comment itself."""
    return [ancestor_id(path, depth) for depth in range(len(path) // KEY_SIZE)]
