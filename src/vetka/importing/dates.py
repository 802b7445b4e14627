"""Reads dates as exports and spreadsheets spell them, and never guesses between day and month."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from email.utils import parsedate_to_datetime
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from vetka.domain.clock import from_datetime, to_datetime
from vetka.importing.records import BadFile, BadRow

Order = Literal["day", "month"]

_YEAR_2200 = 7_258_118_400 * 10**6
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 - a spreadsheet's days have no zone
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905

_NUMBER = re.compile(r"[0-9]{1,19}(\.[0-9]+)?")
_CLOCK = re.compile(
    r"(?:t|\s|,|\bat\b)+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<utc>z|utc|gmt)?(?:(?P<offset>[+-]\d\d(?::?\d\d)?)(?: \S+)?)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)[.日]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})")
_SHORT_YEAR = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d\b")
_NAMED_MONTH = re.compile(
    r"(?:[a-z]{3,9},? )??(?:(?P<day>\d\d?)(?:st|nd|rd|th)?[ -](?P<month>[a-z]{3,9})\.?"
    r"|(?P<month2>[a-z]{3,9})\.? (?P<day2>\d\d?)(?:st|nd|rd|th)?),?[ -](?P<year>\d{4})"
)


class DateReader:
    """Reads one file's dates.

    `03/04/2024` is read in the assumed `order` for the time being. When the whole file has been seen,
    `proven_order` says which order its other dates, such as `25/04/2024`, show.
    """

    def __init__(self, date_format: str | None = None, timezone: str = "UTC", order: Order = "day") -> None:
        self.order = order
        self._format = date_format
        self._zone = _zone(timezone)
        self._orders_seen: set[Order] = set()
        self._doubt: tuple[int, str] | None = None

    def read(self, text: str, row: int) -> int:
        """Microseconds since the epoch."""
        if not text:
            raise BadRow("DATE_INVALID", "It has no date.")
        try:
            moment = self._parse(text[:100], row)
            if moment.tzinfo is None:
                moment = moment.replace(tzinfo=self._zone)
            micros = from_datetime(moment)
        except ValueError, OverflowError, re.error:
            reason = "could be read in several ways" if _SHORT_YEAR.match(text) else "is not a known date"
            if self._format:
                reason = f"does not match {self._format!r}"
            message = f"{text[:40]!r} {reason}. Describe it with --date-format, such as '%d/%m/%y %H:%M'."
            raise BadRow("DATE_INVALID", message) from None
        if not 0 <= micros < _YEAR_2200:
            raise BadRow("DATE_INVALID", f"The date {text[:40]!r} is not between 1970 and 2200.")
        return micros

    def proven_order(self) -> Order:
        if self._doubt is None:
            return self.order
        if len(self._orders_seen) == 1:
            return next(iter(self._orders_seen))
        row, text = self._doubt
        raise BadFile(
            f"Row {row}: the date {text!r} is ambiguous, as the day or the month could come first. "
            "Say which with --date-format, such as '%d/%m/%Y %H:%M' or '%m/%d/%Y %H:%M'."
        )

    def _parse(self, text: str, row: int) -> datetime:
        if self._format:
            try:
                return datetime.strptime(text, self._format)  # noqa: DTZ007 - `read` adds the zone
            except ValueError:
                return datetime.fromisoformat(text)
        if _NUMBER.fullmatch(text):
            return _from_number(text)
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return self._parse_spelled(text, row)

    def _parse_spelled(self, text: str, row: int) -> datetime:
        folded = " ".join(text.lower().split())
        clock = _CLOCK.search(folded)
        day = self._calendar_day(folded[: clock.start()] if clock else folded, row, text)
        if day is None:
            moment = parsedate_to_datetime(text)
            if moment.tzinfo is None and not text.endswith("-0000"):
                raise ValueError("an unknown zone")
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        return datetime.fromisoformat("{:04}-{:02}-{:02}".format(*day) + (_iso_time(clock) if clock else ""))

    def _calendar_day(self, text: str, row: int, original: str) -> tuple[int, int, int] | None:
        if found := _YEAR_FIRST.fullmatch(text):
            return int(found[1]), int(found[2]), int(found[3])
        if found := _NAMED_MONTH.fullmatch(text):
            name = found["month"] or found["month2"]
            month = next((number for number, full in enumerate(_MONTHS, 1) if full.startswith(name)), 0)
            return int(found["year"]), month, int(found["day"] or found["day2"])
        if not (found := _YEAR_LAST.fullmatch(text)):
            return None
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        order = self.order
        if found[2] == "." or first == second:  # no country writes month.day.year
            order = "day"
        elif first <= 12 and second <= 12:
            self._doubt = self._doubt or (row, original)
        elif min(first, second) <= 12 and max(first, second) <= 31:
            order = "day" if first > 12 else "month"
            self._orders_seen.add(order)
        return (year, second, first) if order == "day" else (year, first, second)


def _zone(name: str) -> tzinfo:
    try:
        return UTC if name == "UTC" else ZoneInfo(name)
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise BadFile(f"There is no time zone {name!r}. Use a name such as Europe/Moscow.") from None


def _iso_time(clock: re.Match[str]) -> str:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    zone = clock["offset"] or ("Z" if clock["utc"] else "")
    return f"T{hour:02}:{clock['minute']}:{clock['second'] or '00'}.{clock['fraction'] or 0}{zone}"


def _from_number(text: str) -> datetime:
    """The size of a number tells its unit, as comments were written between 1973 and 2200."""
    digits = len(text.partition(".")[0])
    if digits == 5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86400))
    if digits in (8, 14):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    if digits < 9:
        raise ValueError("too small for Unix time")
    to_micros = 6 - (digits - 8) // 3 * 3
    return to_datetime(int(Decimal(text).scaleb(to_micros)))
