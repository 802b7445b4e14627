"""Times are whole microseconds since the epoch: they sort, compare and store alike on every database."""

import time
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def now() -> int:
    return time.time_ns() // 1000


def to_datetime(at: int) -> datetime:
    return _EPOCH + _MICROSECOND * at


def from_datetime(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def rfc3339(at: int) -> str:
    return to_datetime(at).isoformat().replace("+00:00", "Z")


def with_readable_times(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields, with those whose names end in `_at` in RFC 3339."""
    return {
        name: rfc3339(value) if name.endswith("_at") and value else value for name, value in fields.items()
    }


LATEST = from_datetime(datetime(4000, 1, 1, tzinfo=UTC))
"""No stored time passes this, so the first of a time's eight bytes is always zero."""
