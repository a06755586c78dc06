"""The dates between which a list entry holds, as people write them."""

import math
import re
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from functools import lru_cache

from edge_lpr.errors import SettingError

NO_LIMIT = {"", "-", "never", "none", "always", "permanent"}
YEARS = range(1900, 9999)
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[-+:.\dZ]*")
_CLOCK = re.compile(r"[\s,]+(\d\d?):(\d\d)(?::(\d\d))?\s*([ap]m)?$")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b")
_FIELD = re.compile(r"(\d+)(?:st|nd|rd|th)?|([a-z]+)|[^\s,./-]")
_DATE_SHAPE = re.compile(
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b.*"
    r"|(\d\d?[-\s]*)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-\s.\d,]+\d\d",
    re.IGNORECASE,
)


class DateOrder(StrEnum):
    dmy = "dmy"
    mdy = "mdy"


@lru_cache(maxsize=4096)
def parse_from(typed: str, order: DateOrder | None = None) -> float:
    """When an entry starts to hold, in Unix time. A bare day starts at local midnight."""
    moment = _parse(typed.strip(), order)
    return -math.inf if moment is None else _seconds(moment, days_later=0)


@lru_cache(maxsize=4096)
def parse_until(typed: str, order: DateOrder | None = None) -> float:
    """When an entry stops holding, in Unix time. A bare day counts to its end."""
    moment = _parse(typed.strip(), order)
    return math.inf if moment is None else _seconds(moment, days_later=1)


def format_from(seconds: float | None) -> str | None:
    return _format(seconds, days_later=0)


def format_until(seconds: float | None) -> str | None:
    return _format(seconds, days_later=1)


def looks_like_date(text: str) -> bool:
    return bool(_DATE_SHAPE.fullmatch(text.strip()))


def _seconds(moment: date, days_later: int) -> float:
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment + timedelta(days_later), time())
    return moment.timestamp()


def _format(seconds: float | None, days_later: int) -> str | None:
    if seconds is None:
        return None
    moment = datetime.fromtimestamp(seconds)
    if moment.time() == time():
        return (moment.date() - timedelta(days_later)).isoformat()
    return moment.astimezone().isoformat()


def _parse(typed: str, order: DateOrder | None) -> date | None:
    text = typed.lower()
    if text in NO_LIMIT:
        return None
    try:
        moment = datetime.fromisoformat(typed) if _ISO.fullmatch(typed) else _moment(text, order)
    except SettingError:
        raise
    except (ValueError, OverflowError):
        raise SettingError(
            f"{typed[:40]!r} is not a date: write it as 2030-12-31 or 2030-12-31 18:00"
        ) from None
    if moment.year == YEARS.stop:  # how databases write "no end"
        return None
    if moment.year not in YEARS:
        raise SettingError(f"{typed[:40]!r} is not a date: its year is {moment.year}")
    # Spreadsheets write a bare day as its midnight.
    at_midnight = isinstance(moment, datetime) and not moment.tzinfo and moment.time() == time()
    return date(moment.year, moment.month, moment.day) if at_midnight else moment


def _moment(text: str, order: DateOrder | None) -> date:
    clock = _CLOCK.search(text)
    if clock is None:
        return _day(text, order)
    hour, minute, second = (int(part or 0) for part in clock.groups()[:3])
    if clock[4] and hour <= 12:
        hour = hour % 12 + (12 if clock[4] == "pm" else 0)
    return datetime.combine(_day(text[: clock.start()], order), time(hour, minute, second))


def _day(text: str, order: DateOrder | None) -> date:
    fields = [match[1] or match[0] for match in _FIELD.finditer(_WEEKDAY.sub("", text))]
    if len(fields) == 1 and len(fields[0]) == 8:
        return date.fromisoformat(fields[0])
    first, second, third = fields
    if len(first) == 4 and first.isdigit():
        return date(int(first), _month(second), int(third))
    year = int(third) + (2000 if len(third) == 2 else 0)
    if first.isalpha():
        return date(year, _month(first), int(second))
    if second.isalpha():
        return date(year, _month(second), int(first))
    if order is None:
        if int(first) != int(second) and max(int(first), int(second)) <= 12:
            raise SettingError(
                f"{text[:40]!r} is ambiguous, as the day or the month may come first: "
                "pass --date-order dmy or mdy, or write dates as 2030-12-31"
            )
        order = DateOrder.dmy if int(first) > 12 else DateOrder.mdy
    day, month = (first, second) if order == DateOrder.dmy else (second, first)
    return date(year, int(month), int(day))


def _month(field: str) -> int:
    if field.isdigit():
        return int(field)
    return [len(field) >= 3 and name.startswith(field) for name in MONTHS].index(True) + 1
