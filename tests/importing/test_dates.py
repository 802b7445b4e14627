import pytest

from tests.importing.samples import as_csv, row
from vetka.domain.clock import rfc3339
from vetka.importing.dates import DateReader
from vetka.importing.records import BadFile, BadRow


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-15T14:30:00Z",
        "2024-01-15 14:30",
        "2024-01-15T17:30:00.000+03:00",
        "2024-01-15 14:30:00 UTC",
        "2024-01-15 22:30:00 +0800 CST",
        "2024/1/15 14:30",
        "2024年1月15日 14:30",
        "15.01.2024 14:30:00",
        "15/01/2024 14:30",
        "1/15/2024 2:30:00 PM",
        "15-Jan-2024 14:30",
        "January 15th, 2024 at 2:30 pm",
        "Mon, 15 Jan 2024 14:30:00 +0000",
        "Mon, 15 Jan 2024 09:30:00 EST",
        "1705329000",
        "1705329000.0",
        "1705329000000",
        "1705329000000000",
        "20240115143000",
        "45306.6041666667",
    ],
)
def test_spellings(text):
    assert rfc3339(DateReader().read(text, 1)) == "2024-01-15T14:30:00Z"


@pytest.mark.parametrize(
    "text",
    ["", "0", "soon", "2024-02-30", "13/01/24", "0001-01-01T00:00:00Z", "9" * 19, "15 Jan 2024 14:30 XYZ"],
)
def test_what_is_no_certain_date_is_reported(text):
    with pytest.raises(BadRow):
        DateReader().read(text, 1)


def test_day_or_month_first_is_proven_or_asked(read):
    def first_date(*dates, **options):
        rows = [row(number, created_at=date) for number, date in enumerate(dates)]
        return rfc3339(read("csv", as_csv(rows), **options).by_id["0"].created_at)[:10]

    assert first_date("03/04/2024", "25/04/2024") == "2024-04-03"
    assert first_date("03/04/2024", "04/25/2024") == "2024-03-04"
    assert first_date("03/04/2024", date_format="%m/%d/%Y") == "2024-03-04"
    assert first_date("2024-03-04 01:00", timezone="Asia/Tokyo") == "2024-03-03"
    for others in [], ["25/04/2024", "04/25/2024"]:
        with pytest.raises(BadFile, match=r"Row 2.*03/04/2024.*--date-format"):
            first_date("03/04/2024", *others)
