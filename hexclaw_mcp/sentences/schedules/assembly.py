"""From parts to a schedule. Every part must be used, or the person is asked."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.limits import DAY, HOUR, MINUTE
from hexclaw_mcp.core.schedule.days import WEEK, Days, first_day
from hexclaw_mcp.core.schedule.kinds import Calendar, Once, Schedule
from hexclaw_mcp.sentences.schedules.clocks import PERIODS, Clock, times_of_day, window
from hexclaw_mcp.sentences.schedules.cron import clock_fields, on_days, read_cron
from hexclaw_mcp.sentences.schedules.notation import checked_year, every, once, read_notation
from hexclaw_mcp.sentences.schedules.parts import Doubt, Kind, Part, Unsure

_LISTS = (Kind.CLOCK, Kind.WEEKDAYS, Kind.MONTHDAYS, Kind.MONTHS)
_TIME = {Kind.CLOCK, Kind.PERIOD}
_MOST_CLOCKS = 48
_CENTURY = 36500 * DAY


def assemble(parts: Sequence[Part], zone: str, now: float, current: Schedule | None = None) -> Schedule:
    """With `current`, a bare time keeps that schedule's days."""
    phrase = _Phrase(parts, zone, now)
    schedule = phrase.retimed(current) if current and set(phrase.left) <= _TIME else phrase.schedule()
    _require(not phrase.left)
    return schedule


def _require(condition: object, question: Doubt = Doubt.UNCLEAR) -> None:
    if not condition:
        raise Unsure(question)


class _Phrase:
    """Parts, taken out one kind at a time as they are understood."""

    def __init__(self, parts: Sequence[Part], zone: str, now: float) -> None:
        self.left: dict[Kind, list[Any]] = {}
        for kind, value in _with_periods_applied(parts):
            if isinstance(value, Refusal):
                raise value
            self.left.setdefault(kind, []).append(value)
        # "Monday 9am, Friday 5pm" is two schedules, not four runs a week.
        order = [kind for kind, _ in groupby(part.kind for part in parts if part.kind in _LISTS)]
        _require(len(order) == len(set(order)) and Kind.VAGUE not in self.left)
        self.zone, self.now = self.take(Kind.ZONE, zone), now
        _require(self.zone, Doubt.ZONE)
        self.local = datetime.fromtimestamp(now, ZoneInfo(self.zone))
        self.today = self.local.date()

    def take(self, kind: Kind, default: Any = None) -> Any:
        first, *others = self.left.pop(kind, [default])
        _require(all(other == first for other in others))
        return first

    def has(self, kind: Kind) -> bool:
        return self.left.pop(kind, None) is not None

    def union(self, kind: Kind) -> frozenset[int]:
        return frozenset().union(*self.left.pop(kind, []))

    def schedule(self) -> Schedule:
        if exact := self.take(Kind.EXACT):
            if schedule := read_notation(exact, self.zone, self.now):
                return schedule
            raise Unsure(Doubt.UNCLEAR)
        if Kind.EVERY in self.left:
            return self.rhythm(every(self.take(Kind.EVERY), self.zone, self.now).seconds)
        if {Kind.CYCLE, Kind.REPEAT} & set(self.left):
            return self.recurring()
        return self.one_off()

    def retimed(self, current: Schedule) -> Schedule:
        times = self.times(dated=False)
        if isinstance(current, Once):
            day = datetime.fromtimestamp(current.moment, ZoneInfo(current.zone)).date()
            return self.at(day, times) if day >= self.today else self.soonest(Days(), times)
        if not isinstance(current, Calendar) or len(current.times) > len(times):
            raise Unsure(Doubt.RETIME)
        _require(max(times) < DAY or current.days == Days(), Doubt.MIDNIGHT)
        if current.cron and (clock := clock_fields(times)) and max(times) < DAY:
            return read_cron(" ".join((clock, *current.cron[2:])), self.zone)
        _require(not (current.days.weekdays and current.days.monthdays))
        return self.on(current.days, times)

    def rhythm(self, step: int) -> Schedule:
        fits_the_day = step % MINUTE == 0 and (HOUR % step == 0 or (step % HOUR == 0 and DAY % step == 0))
        if not self.left and (step >= DAY or not fits_the_day):
            return every(step, self.zone, self.now)
        if span := self.take(Kind.WINDOW):
            first, last = window(*span)
            _require(step % MINUTE == 0 and first % MINUTE == 0 and step <= last - first)
        else:
            first, last = self.take(Kind.MINUTE, 0) * MINUTE, DAY - 1
            _require(step % MINUTE == 0 and DAY % step == 0 and first < min(step, HOUR) and step < DAY)
        # "Every hour on Monday" may mean just the coming one.
        repeats = self.has(Kind.REPEAT) or Kind.CYCLE in self.left
        _require(repeats or not {Kind.WEEKDAYS, Kind.MONTHDAYS} & set(self.left), Doubt.DAY)
        times = range(first, last + 1, step)
        return self.on(self.days(times), times)

    def recurring(self) -> Schedule:
        self.has(Kind.REPEAT)
        _require(Kind.WINDOW not in self.left)
        times = self.times(dated=True)
        _require(self.take(Kind.COUNT, len(times)) == len(times))
        return self.on(self.days(times), times)

    def days(self, times: Collection[int]) -> Days:
        unit, count = self.take(Kind.CYCLE, (None, 1))
        weekdays, excepted = self.union(Kind.WEEKDAYS), self.union(Kind.EXCEPT)
        days = Days(
            weekdays=(weekdays or WEEK) - excepted if excepted else weekdays,
            monthdays=self.union(Kind.MONTHDAYS),
            months=self.union(Kind.MONTHS),
            nth=self.take(Kind.NTH, 0),
            working=self.has(Kind.WORKING),
        )
        _check_dates(days)
        _require(days.weekdays or not excepted)
        _require(sum(map(bool, (days.weekdays, days.monthdays, days.working))) <= 1)
        in_month = days.monthdays or days.nth
        named = {"week": days.weekdays, "month": in_month, "year": in_month and days.months}
        _require(named.get(unit, True), Doubt.DAY)
        _require(not days.nth or (len(days.weekdays) == 1 and unit in ("month", "year")))
        _require(unit != "day" or not (days.monthdays or len(weekdays) == 1))
        _require(count == 1 or (count < 1000 and (unit == "week" or days == Days())))
        start = self.take(Kind.START)
        if start is None and count == 1:
            return days
        if isinstance(start, str):
            return replace(days, start=_date(*map(int, start.split("-"))), stride=count)
        if start:
            return replace(days, start=first_day(days, self.today + timedelta(start)), stride=count)
        return replace(days, start=self.next_date(days, max(times)), stride=count) if count > 1 else days

    def on(self, days: Days, times: Collection[int]) -> Calendar:
        """Times from 24:00 on belong to the day after the one that was named."""
        if days.weekdays == WEEK and days.stride == 1:
            days = replace(days, weekdays=frozenset())
        if max(times) >= DAY and days != Days():
            _require(min(times) >= DAY and days == Days(days.weekdays), Doubt.MIDNIGHT)
            days = Days(frozenset((day + 1) % 7 for day in days.weekdays))
        return on_days(days, {seconds % DAY for seconds in times}, self.zone)

    def one_off(self) -> Schedule:
        offset = self.take(Kind.OFFSET)
        if offset is not None:
            if offset > _CENTURY:
                raise Refusal("That is more than a century away. Give a nearer time")
            if offset % DAY or not offset:
                return once(datetime.fromtimestamp(self.now + offset, self.local.tzinfo), self.zone)
            if not self.left:
                return once(self.local + timedelta(seconds=offset), self.zone)
            self.left.setdefault(Kind.DAYS_AHEAD, []).append(offset // DAY)
        times = self.times(dated=not set(self.left) <= _TIME)
        days = Days(self.union(Kind.WEEKDAYS), self.union(Kind.MONTHDAYS), self.union(Kind.MONTHS))
        _check_dates(days)
        _require(max(map(len, (days.weekdays, days.monthdays, days.months))) <= 1, Doubt.DAY)
        if day := self.named_date(days, times[0]):
            _require(day in days, Doubt.DAY)
            return self.at(day, times)
        return self.soonest(days, times)

    def named_date(self, days: Days, seconds: int) -> date | None:
        """The date that words such as "tomorrow" or "下周三" fix, if any do."""
        if Kind.DAYS_AHEAD in self.left:
            return self.today + timedelta(self.take(Kind.DAYS_AHEAD))
        if days.monthdays:
            if Kind.MONTHS_AHEAD in self.left:
                years, month = divmod(self.today.month - 1 + self.take(Kind.MONTHS_AHEAD), 12)
                first = date(self.today.year + years, month + 1, 1)
                day = first_day(Days(monthdays=days.monthdays), first)
                _require(day and day.month == first.month, Doubt.DAY)
                return day
            _require(days.months, Doubt.DAY)
            if Kind.YEAR in self.left:
                return _date(self.take(Kind.YEAR), min(days.months), min(days.monthdays))
            return self.next_date(replace(days, weekdays=frozenset()), seconds)
        _require(not days.months, Doubt.DAY)
        if not days.weekdays:
            return None
        this_week = self.today + timedelta(min(days.weekdays) - self.today.weekday())
        if Kind.WEEKS_AHEAD in self.left:
            return this_week + timedelta(weeks=self.take(Kind.WEEKS_AHEAD))
        if self.take(Kind.NEXT):
            # Said on a Monday, "next Friday" is in four days to some and in eleven to others.
            _require(this_week <= self.today, Doubt.DAY)
            return this_week + timedelta(weeks=1)
        return None

    def times(self, dated: bool) -> list[int]:
        clocks: list[Clock] = self.left.pop(Kind.CLOCK, [])
        if not clocks:
            period = self.left.get(Kind.PERIOD, [None])[0]
            raise Unsure(Doubt.HOUR, suggestion=PERIODS[period].suggestion if period else "09:00")
        if any(clock.style == "midnight" and clock.period != "night" for clock in clocks):
            tonight = self.left.get(Kind.DAYS_AHEAD, [0]) == [0]
            _require(tonight and not {Kind.WEEKDAYS, Kind.MONTHDAYS} & set(self.left), Doubt.MIDNIGHT)
        return times_of_day(clocks, dated)

    def next_date(self, days: Days, seconds: int) -> date:
        for day in days.since(self.today):
            if self.at(day, [seconds]).moment > self.now:
                return day
        raise Refusal("That month has no such day. Choose a date that exists")

    def soonest(self, days: Days, times: list[int]) -> Once:
        return self.at(self.next_date(days, times[0]), times)

    def at(self, day: date, times: list[int]) -> Once:
        _require(len(times) == 1)
        return once(datetime.combine(day, time.min, self.local.tzinfo) + timedelta(seconds=times[0]), self.zone)


def _with_periods_applied(parts: Sequence[Part]) -> list[tuple[Kind, Any]]:
    """A period reaches the clocks that have none: "every evening at 7", "晚上7点和9点"."""
    clocks: list[Clock] = [part.value for part in parts if part.kind is Kind.CLOCK]
    periods = {part.value for part in parts if part.kind is Kind.PERIOD}
    if not clocks:
        return [(part.kind, part.value) for part in parts]
    _require(len(periods) <= 1 and len(clocks) <= _MOST_CLOCKS)
    period = next(iter(periods), None)
    for index, clock in enumerate(clocks):
        if period and clock.period in (None, "am", "pm"):
            reading = clock._replace(period=period)
            own, shared = times_of_day([clock if clock.period else reading, reading], True)
            _require(own % DAY == shared % DAY, Doubt.HALF)
            _require(not index or shared > times_of_day([clocks[index - 1]], True)[0], Doubt.HALF)
            clocks[index] = reading
        elif clock.period not in (None, "am", "pm"):
            period = clock.period
    others = [(part.kind, part.value) for part in parts if part.kind not in _TIME]
    return others + [(Kind.CLOCK, clock) for clock in clocks]


def _check_dates(days: Days) -> None:
    if 0 in days.monthdays | days.months or max(days.monthdays | {0}) > 31 or max(days.months | {0}) > 12:
        raise Refusal("There is no such date: months are 1 to 12, and their days 1 to 31. Correct it")
    _require(days.nth <= 5)


def _date(year: int, month: int, day: int) -> date:
    try:
        return date(checked_year(year), month, day)
    except ValueError as error:
        raise Refusal(f"{year}-{month:02}-{day:02} is not a real date: {error}. Correct it") from None
