"""A search of the visit log, from what a person typed."""

import re
import time
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from edge_lpr.errors import SettingError
from edge_lpr.similar import within_one_edit
from edge_lpr.text import normalise_plate

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_DAYS_AGO = {"today": 0, "yesterday": 1}


@dataclass(frozen=True, slots=True)
class Query:
    plate: str | None = None  # may hold * and ?
    near: bool = False  # also plates that are one character away
    since: float | None = None  # of a visit's start, in Unix seconds
    until: float | None = None  # the first moment that is left out

    @classmethod
    def parse(
        cls,
        plate: str | None = None,
        near: bool = False,
        since: str | None = None,
        until: str | None = None,
    ) -> "Query":
        query = cls(
            _parse_pattern(plate) if plate else None,
            near,
            parse_time(since) if since else None,
            parse_time(until, end_of_day=True) if until else None,
        )
        if near and (query.plate is None or query.has_wildcard):
            raise SettingError("a near search needs a whole plate, without * or ?")
        if query.since is not None and query.until is not None and query.since > query.until:
            raise SettingError(f"`since` ({since}) is later than `until` ({until})")
        return query

    @property
    def has_wildcard(self) -> bool:
        return not (self.plate or "A").isalnum()

    def matching_rows(self) -> tuple[str, list[str | float]] | None:
        """SQL that gives each match's `seq` from indexes alone; None if every row matches."""
        if self.plate in (None, "*"):
            return self._in_period()
        test, texts = self._text_test()
        sql = (
            f"SELECT seq FROM visits INDEXED BY by_text WHERE text {test} UNION ALL "
            "SELECT seq FROM visits INDEXED BY corrected WHERE original_text IS NOT NULL "
            f"AND original_text {test} AND NOT text {test}"
        )
        values: list[str | float] = [*texts] * 3
        if period := self._period_test():
            test, times = period
            # The period's first and last rows rule out most matches before any row is fetched.
            ends = f"FROM visits INDEXED BY by_time WHERE {test}"
            sql = (
                f"SELECT seq FROM ({sql}) AS found WHERE "
                f"+seq BETWEEN (SELECT min(seq) {ends}) AND (SELECT max(seq) {ends}) "
                f"AND EXISTS (SELECT 1 FROM visits WHERE seq = found.seq AND {test})"
            )
            values += times * 3
        return sql, values

    def _text_test(self) -> tuple[str, list[str]]:
        assert self.plate
        if self.has_wildcard:
            return "GLOB ?", [self.plate]
        texts = sorted(within_one_edit(self.plate)) if self.near else [self.plate]
        return f"IN ({','.join('?' * len(texts))})", texts

    def _period_test(self) -> tuple[str, list[str | float]] | None:
        tests = {"first_seen >= ?": self.since, "first_seen < ?": self.until}
        given = {test: value for test, value in tests.items() if value is not None}
        return (" AND ".join(given), list(given.values())) if given else None

    def _in_period(self) -> tuple[str, list[str | float]] | None:
        period = self._period_test()
        return period and (
            f"SELECT seq FROM visits INDEXED BY by_time WHERE {period[0]}",
            period[1],
        )


def parse_time(typed: str, *, end_of_day: bool = False) -> float:
    """An ISO 8601 date or time (local unless it has an offset), `today`, or an age like `2h`."""
    text = typed.strip().lower()
    if age := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", text):
        return time.time() - float(age[1]) * _SECONDS[age[2]]
    try:
        if text in _DAYS_AGO:
            text = (date.today() - timedelta(_DAYS_AGO[text])).isoformat()
        moment = datetime.fromisoformat(text.upper())
        is_whole_day = len(text) <= len("2027-01-31")
        return (moment + timedelta(1 if end_of_day and is_whole_day else 0)).timestamp()
    except (ValueError, OverflowError):
        raise SettingError(
            f"{typed[:40]!r} is not a time: write 2027-01-31, '2027-01-31 14:30', "
            "today, yesterday, or an age such as 90m, 12h or 7d"
        ) from None


def _parse_pattern(typed: str) -> str:
    pieces = re.split(r"([*?])", re.sub(r"\*+", "*", typed))
    if len(pieces) == 1:
        return normalise_plate(typed)
    if len(typed) > 64:
        raise SettingError("a plate pattern has at most 64 characters")
    stripped = (piece.strip(" -") for piece in pieces)
    return "".join(p if p in ("", "*", "?") else normalise_plate(p) for p in stripped)
