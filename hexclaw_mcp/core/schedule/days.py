"""Which dates a recurring schedule runs on."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from holidays import HolidayBase

LAST = -1
WEEK = frozenset(range(7))
MONDAY_TO_FRIDAY = frozenset(range(5))
WEEKEND = WEEK - MONDAY_TO_FRIDAY
ONE_DAY = timedelta(days=1)
# The rarest date, 29 February on a given weekday, can be 40 years away.
_HORIZON_DAYS = 41 * 366


@dataclass(frozen=True)
class Days:
    """Conditions that a date must all meet. An empty set allows anything."""

    weekdays: frozenset[int] = frozenset()  # Monday is 0
    monthdays: frozenset[int] = frozenset()
    months: frozenset[int] = frozenset()
    nth: int = 0  # which of the month's Mondays, say
    either: bool = False  # cron's rule: the weekday or the day of the month is enough
    working: bool = False  # China's working days
    start: date | None = None
    stride: int = 1  # counted from `start`: in weeks if there are weekdays, else in days

    def __contains__(self, day: date) -> bool:
        if (self.months and day.month not in self.months) or not self._in_stride(day):
            return False
        if self.either:
            return self._on_weekday(day) or self._on_monthday(day)
        if self.working and not _china().is_working_day(day):
            return False
        return self._on_weekday(day) and self._on_monthday(day)

    def since(self, day: date | None) -> Iterator[date]:
        """The dates from `day` on."""
        while day and (day := first_day(self, day)):
            yield day
            day += ONE_DAY

    def _in_stride(self, day: date) -> bool:
        if self.start is None:
            return True
        elapsed = (day - self.start).days
        steps = (elapsed + self.start.weekday()) // 7 if self.weekdays else elapsed
        return elapsed >= 0 and steps % self.stride == 0

    def _on_weekday(self, day: date) -> bool:
        if self.weekdays and day.weekday() not in self.weekdays:
            return False
        if self.nth == LAST:
            return _days_left(day) < 7
        return self.nth in (0, (day.day + 6) // 7)

    def _on_monthday(self, day: date) -> bool:
        if not self.monthdays or day.day in self.monthdays:
            return True
        return LAST in self.monthdays and _days_left(day) == 0


@lru_cache(maxsize=4096)
def first_day(days: Days, earliest: date) -> date | None:
    first = max(earliest, days.start or earliest).toordinal()
    ordinals = range(first, min(first + _HORIZON_DAYS, date.max.toordinal()))
    return next((day for day in map(date.fromordinal, ordinals) if day in days), None)


def _days_left(day: date) -> int:
    return monthrange(day.year, day.month)[1] - day.day


@cache
def _china() -> "HolidayBase":
    from holidays import country_holidays

    return country_holidays("CN")
