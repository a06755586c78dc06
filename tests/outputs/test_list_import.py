import math
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr.errors import SettingError
from edge_lpr.store.list_dates import (
    DateOrder,
    format_from,
    format_until,
    parse_from,
    parse_until,
)
from edge_lpr.store.list_import import read_sheet


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "cars.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        'plate,note\nWXY1234,"Flat 3, José"\nVIP1,\n',
        "\ufeffPlate;Note\r\nwxy 1234;Flat 3, José\r\nvip-1;\r\n",
        "sep=;\nplate;note\nWXY1234;Flat 3, José\nVIP1\n",
        "Residents, 2030;;\n;;\nLicence plate;Remarks;\n;;\nWXY1234;Flat 3, José;\n\nVIP1;;\n;;",
        'Plates\n\nplate,note\nWXY1234,"Flat 3, José"\nVIP1,\n',
        "Cars\nNo.\tOwner\tReg. No.\n1\tFlat 3, José\t WXY\u00a01234 \n2\t\tVIP\u20131\n",
        'plate, note\rWXY1234, "Flat 3, José"\rplate, note\rVIP1\rwxy-1234,\r',
        "WXY 1234;Flat 3, José\nVIP1\n",
        ',,\n,No. Plat,Nama\n,WXY1234,"Flat 3, José"\n,VIP1,\n',
    ],
)
def test_files_as_spreadsheets_save_them_read_alike(read, content):
    assert [change[:2] for change in read(content).changes] == [
        ("WXY1234", "Flat 3, José"),
        ("VIP1", None),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("plate\nWXY1234\n\nWX?1\n", r"line 4: 'WX\?1' is not a plate"),
        ('plate,note\nA1,"two\nlines"\n,nobody\n', "line 4: the plate is empty"),
        ("plate,until\nA1,01/02/2030\n", "line 2: '01/02/2030' is ambiguous.*--date-order"),
        ("plate,until\nA1,31/02/2030\n", "line 2: '31/02/2030' is not a date"),
        ("plate,until\nA1,46402\n", "line 2: '46402' is not a date"),
        ("plate,from,until\nA1,2030-02-01,2030-01-01\n", "line 2: .* end before it starts"),
        ("plate,until\nA1,2030-01-01\na 1,2031-01-01\n", "line 3: A1 is also on line 2"),
        ("plate,good for\nA1,31 Dec 2030\n", "line 2: the column 'good for' holds a date"),
        ("plate,note\nA1,Flat 3, Ali\n", "line 2: it has 3 cells"),
        ('plate,note\nA1,"open\nB2,shut\n', "line 2: check its quotation marks"),
        ("plate\nA1\nTotal\n", "line 3: 'Total' is not a plate"),
        ("plate\n1.2E+07\n", "line 2: .* is not a plate"),
        ("Residents\nA1\n", "line 1: 'Residents' may be a title"),
        ("Staff 2030\nA1\n", "line 1: 'Staff 2030' may be a title"),
        ("A1,2030-01-01\n", "line 1: .* needs a header row"),
        ("A1,Ali\nB2,plate\nC3,Mei\n", "line 1: 'A1' stands above the header"),
        ("plate,registration\nA1,B2\n", "could both be the plate column"),
        ("", "the file is empty"),
        ("plate,note\nA1,José\n".encode("cp1252"), "--encoding"),
    ],
)
def test_a_bad_file_is_refused_by_its_line(read, content, message):
    with pytest.raises(SettingError, match=message):
        read(content)


def test_options_settle_what_a_file_leaves_open(read):
    content = "plate,note,until,added,bay\nA1,José,01/02/2030,2020-01-01,7\n".encode("cp1252")
    sheet = read(content, encoding="cp1252", date_order=DateOrder.mdy, skip_columns=["Added"])
    assert sheet.changes == [("A1", "José", None, datetime(2030, 1, 3).timestamp())]
    assert sheet.ignored_columns == ["bay"]


@pytest.mark.parametrize(
    "typed",
    [
        *("2030-12-25", "2030/12/25", "20301225", "25/12/2030", "12/25/30", "25.12.2030"),
        *("25-Dec-30", "December 25th, 2030", "Wed, 25 Dec 2030", "2030-12-25 00:00:00"),
        "12/25/2030 12:00 AM",
    ],
)
def test_a_day_holds_from_its_start_to_its_end(typed):
    assert parse_from(typed) == datetime(2030, 12, 25).timestamp()
    assert parse_until(typed) == datetime(2030, 12, 26).timestamp()


def test_times_and_open_ends():
    assert parse_until("25/12/2030 6:30 pm") == datetime(2030, 12, 25, 18, 30).timestamp()
    assert parse_until("1970-01-02T08:00+08:00") == 86400
    assert parse_until("never") == parse_until("9999-12-31") == -parse_from("") == math.inf


@given(st.dates(date(1971, 1, 1), date(2200, 1, 1)), st.integers(0, 86399))
def test_shown_dates_read_back_the_same(day, second):
    moment = (datetime(day.year, day.month, day.day) + timedelta(seconds=second)).timestamp()
    assert parse_from(format_from(moment)) == parse_until(format_until(moment)) == moment


@given(st.text("0123456789/-.:, TZ+apmdecjn²", max_size=24))
def test_any_text_is_a_date_or_a_clear_error(typed):
    try:
        assert not math.isnan(parse_until(typed))
    except SettingError as error:
        assert "date" in str(error)
