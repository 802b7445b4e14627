"""A comment's time, as readers' pages and feeds write it."""

from collections.abc import Callable
from functools import lru_cache

from babel.dates import format_date

from vetka.domain import clock


def date_filters(locale: str) -> dict[str, Callable[[int], str]]:
    """For templates: `instant` is for machines, to the second, and `day` is for people."""
    return {
        "instant": lambda at: clock.rfc3339(at - at % clock.SECOND),
        "day": lambda at: _day(at - at % clock.DAY, locale),
    }


@lru_cache(maxsize=1024)
def _day(midnight: int, locale: str) -> str:
    return format_date(clock.to_datetime(midnight), locale=locale)
