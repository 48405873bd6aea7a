"""Five-field cron by Debian's rules: reading it, and writing it where it can say a schedule."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import date
from itertools import groupby

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.limits import HOUR, MINUTE
from hexclaw_mcp.core.schedule import wording
from hexclaw_mcp.core.schedule.days import LAST, WEEK, Days, first_day
from hexclaw_mcp.core.schedule.kinds import Calendar

_NAMES = "|".join(name[:3].lower() for name in (*wording.WEEKDAYS, *wording.MONTHS))
_NUMERIC = r"[\d*][\d*/,-]{0,200}"
_NAMED = rf"(?:[\d*?l]|{_NAMES})(?:[\d*/,#l-]|{_NAMES}){{0,100}}"
CRON = rf"{_NUMERIC} {_NUMERIC} {_NAMED} {_NAMED} {_NAMED}"
_FIELDS = {
    "minute": range(60),
    "hour": range(24),
    "day of month": range(1, 32),
    "month": range(1, 13),
    "day of week": range(7),
}


def read_cron(text: str, zone: str) -> Calendar:
    fields = tuple(text.replace("?", "*").split())
    minutes, hours, monthdays, months, weekdays = (_values(fields, index) for index in range(5))
    either = not fields[2].startswith("*") and not fields[4].startswith("*")
    nth = _nth(fields[4])
    weekdays = frozenset((day - 1) % 7 for day in weekdays)
    all_weekdays, all_monthdays = weekdays == WEEK and not nth, monthdays >= set(range(1, 32))
    days = Days(months=months if len(months) < 12 else frozenset())
    if not (either and (all_weekdays or all_monthdays)):
        days = replace(
            days,
            weekdays=frozenset() if all_weekdays else weekdays,
            monthdays=frozenset() if all_monthdays else monthdays,
            nth=nth,
            either=either,
        )
    times = tuple(sorted(hour * HOUR + minute * MINUTE for hour in hours for minute in minutes))
    return Calendar(" ".join(fields), zone, _possible(days), times, fields)


def on_days(days: Days, times: Collection[int], zone: str) -> Calendar:
    """The schedule for these dates and times, spelled in cron if cron can say it."""
    clock = clock_fields(times)
    if clock and not (days.nth or days.working or days.start or LAST in days.monthdays):
        weekdays = {(day + 1) % 7 for day in days.weekdays}
        return read_cron(f"{clock} {_runs(days.monthdays)} {_runs(days.months)} {_runs(weekdays)}", zone)
    ordered = tuple(sorted(set(times)))
    return Calendar(wording.calendar(days, ordered, "en"), zone, _possible(days), ordered)


def clock_fields(times: Collection[int]) -> str | None:
    """The minute and hour fields that give exactly these times of day."""
    hours, minutes = {time // HOUR for time in times}, {time % HOUR // MINUTE for time in times}
    if set(times) != {hour * HOUR + minute * MINUTE for hour in hours for minute in minutes}:
        return None
    # A star changes what happens when the clocks do, so a few fixed times are listed instead.
    few = len(times) < 4
    return f"{_runs(minutes) if few else _steps(minutes, 60)} {_runs(hours) if few else _steps(hours, 24)}"


def _values(fields: tuple[str, ...], index: int) -> frozenset[int]:
    from croniter import CroniterError, croniter

    name, allowed = list(_FIELDS.items())[index]
    field = fields[index]
    if index < 2 and any(int(step) > len(allowed) for step in re.findall(r"/(\d+)", field)):
        raise Refusal(f"Cron cannot step by {field!r} in its {name} field. Use an interval: `@every 90m`")
    # croniter reads a range of one value, such as 5-5, as the whole field.
    alone = ["*"] * 5
    alone[index] = re.sub(r"\b0*(\w+)-0*\1\b(/\d+)?", r"\1", field)
    try:
        values = croniter.expand(" ".join(alone))[0][index]
    except CroniterError:
        raise Refusal(
            f"{field!r} is not a valid {name} in cron. Use {allowed[0]} to {allowed[-1]}, with * , - or /"
        ) from None
    return frozenset(allowed if "*" in values else (LAST if value == "l" else int(value) for value in values))


def _nth(field: str) -> int:
    if not re.search("[#l]", field):
        return 0
    if match := re.fullmatch(r"\w+#([1-5])|l\d", field):
        return int(match[1] or LAST)
    raise Refusal(f"{field!r} is not a valid day of week in cron. Name one, such as 1#2 or L5")


def _possible(days: Days) -> Days:
    if first_day(days, date(2024, 1, 1)) is None:
        raise Refusal("This schedule would never run: that month has no such day. Choose a date that exists")
    return days


def _steps(values: set[int], size: int) -> str:
    step = size // len(values)
    if len(values) > 1 and size % step == 0 and values == set(range(0, size, step)):
        return "*" if step == 1 else f"*/{step}"
    return _runs(values)


def _runs(values: Collection[int]) -> str:
    pieces: list[str] = []
    for _, group in groupby(enumerate(sorted(values)), lambda pair: pair[1] - pair[0]):
        run = [str(value) for _, value in group]
        pieces += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else run
    return ",".join(pieces) or "*"
