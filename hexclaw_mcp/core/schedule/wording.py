"""Schedules in plain words. The English is also the `schedule` text of what cron cannot say."""

from collections.abc import Iterable
from datetime import datetime
from itertools import pairwise

from hexclaw_mcp.core.language import Language
from hexclaw_mcp.core.limits import DAY, HOUR, MINUTE
from hexclaw_mcp.core.schedule.days import LAST, MONDAY_TO_FRIDAY, Days

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
NTH = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", LAST: "last"}
CHINESE_WEEKDAYS = "一二三四五六日"
_UNITS = {DAY: ("day", "天"), HOUR: ("hour", "小时"), MINUTE: ("minute", "分钟"), 1: ("second", "秒")}
_LONGEST_LIST = 8


def in_largest_unit(seconds: int) -> tuple[int, str, str]:
    """The count, and the unit's name in English and Chinese."""
    unit = next(unit for unit in _UNITS if seconds % unit == 0)
    return seconds // unit, *_UNITS[unit]


def once(moment: datetime, language: Language) -> str:
    clock = _clock(moment.hour * HOUR + moment.minute * MINUTE + moment.second)
    if language == "zh":
        weekday = CHINESE_WEEKDAYS[moment.weekday()]
        return f"{moment.year}年{moment.month}月{moment.day}日（周{weekday}）{clock}，仅一次"
    day = f"{WEEKDAYS[moment.weekday()]} {moment.day} {MONTHS[moment.month - 1]} {moment.year}"
    return f"Once, on {day} at {clock}"


def interval(seconds: int, language: Language) -> str:
    count, english, chinese = in_largest_unit(seconds)
    if language == "zh":
        return f"每{chinese}" if count == 1 else f"每 {count} {chinese}"
    return f"Every {english}" if count == 1 else f"Every {count} {english}s"


def calendar(days: Days, times: tuple[int, ...], language: Language, cron: tuple[str, ...] = ()) -> str:
    dates = _chinese_days(days) if language == "zh" else _english_days(days)
    rhythm = _rhythm(times, language, days == Days()) or _unusual_rhythm(times, language, cron)
    if rhythm and days == Days():
        return rhythm
    if language == "zh":
        start = f"从 {days.start} 起，" if days.start else ""
        return start + (f"{dates}，{rhythm}" if rhythm else f"{dates} {'、'.join(map(_clock, times))}")
    start = f", starting {days.start}" if days.start else ""
    if rhythm:
        return f"{dates}, {rhythm[0].lower()}{rhythm[1:]}{start}"
    return f"{dates} at {_listed(map(_clock, times))}{start}"


def _rhythm(times: tuple[int, ...], language: Language, daily: bool) -> str | None:
    """Words for many evenly spaced times. Daily ones may run on past midnight."""
    if len(times) < 4 or any(time % MINUTE for time in times):
        return None
    gaps = [(time - times[index - 1]) % DAY for index, time in enumerate(times)]
    begin = gaps.index(max(gaps)) if daily else 0
    steps = set(gaps[:begin] + gaps[begin + 1 :])
    if len(steps) > 1:
        return None
    step, times = steps.pop(), times[begin:] + times[:begin]
    every, first, last = interval(step, language), _clock(times[0]), _clock(times[-1])
    if step * len(times) == DAY and times[0] == 0 and not (HOUR % step and step % HOUR):
        return every
    if step == HOUR and len(times) == 24:
        minute = times[0] // MINUTE
        return f"每小时的第 {minute} 分钟" if language == "zh" else f"Every hour at minute {minute}"
    return f"{first} 到 {last} {every}" if language == "zh" else f"{every} from {first} to {last}"


def _unusual_rhythm(times: tuple[int, ...], language: Language, cron: tuple[str, ...]) -> str | None:
    if len(times) <= _LONGEST_LIST or not cron:
        return None
    from cron_descriptor import Options, get_description  # type: ignore[import-untyped]

    options = Options()
    options.locale_code = "zh_CN" if language == "zh" else "en_US"
    options.use_24hour_time_format = True
    # It gets the times alone, as it words "the 13th or a Friday" as if both had to hold. Minutes are
    # listed when their step does not divide the hour: `*/45` is not "every 45 minutes".
    minutes = sorted({time % HOUR // MINUTE for time in times})
    uneven = "/" in cron[0] and len({b - a for a, b in pairwise([*minutes, minutes[0] + 60])}) > 1
    minute_field = ",".join(map(str, minutes)) if uneven else cron[0]
    return str(get_description(f"{minute_field} {cron[1]} * * *", options))


def _english_days(days: Days) -> str:
    weekdays = _listed(WEEKDAYS[day] for day in sorted(days.weekdays))
    months = _listed(MONTHS[month - 1] for month in sorted(days.months))
    within = f" in {months}" if months else ""
    of_months = f"of {months} every year" if months else "of every month"
    if days.nth:
        weekdays = f"the {NTH[days.nth]} {weekdays}"
    if days.monthdays:
        dates = f"On the {_listed(map(_ordinal, _last_at_end(days.monthdays)))} {of_months}"
        if days.either:
            return f"{dates}, and also {'on' if days.nth else 'every'} {weekdays}{within}"
        return f"{dates}, if it is a {weekdays.replace(' and ', ' or ')}," if weekdays else dates
    if days.nth:
        return f"On {weekdays} {of_months}"
    if days.working:
        return f"Every working day in China{within}"
    if days.stride > 1:
        every = f"{days.stride} weeks on {weekdays}" if weekdays else f"{days.stride} days"
        return f"Every {every}{within}"
    return f"Every {'weekday' if days.weekdays == MONDAY_TO_FRIDAY else weekdays or 'day'}{within}"


def _chinese_days(days: Days) -> str:
    weekdays = "、".join(f"周{CHINESE_WEEKDAYS[day]}" for day in sorted(days.weekdays))
    months = "每年" + "、".join(f"{month}月" for month in sorted(days.months)) if days.months else ""
    within = months and f"{months}的"
    if days.nth:
        weekdays = ("最后一个" if days.nth == LAST else f"第{days.nth}个") + weekdays
    elif days.weekdays == MONDAY_TO_FRIDAY:
        weekdays = "周一至周五"
    if days.monthdays:
        names = ("最后一天" if day == LAST else f"{day}日" for day in _last_at_end(days.monthdays))
        dates = (months or "每月") + "、".join(names)
        if days.either:
            return f"{dates}，以及{within}{'' if days.nth else '每'}{weekdays}"
        return f"{dates}（仅限{weekdays}）" if weekdays else dates
    if days.nth:
        return (months or "每月") + weekdays
    if days.working:
        return f"{within}每个工作日（按中国节假日及调休）"
    if days.stride > 1:
        return f"{within}每 {days.stride} " + (f"周的{weekdays}" if weekdays else "天")
    return f"{within}每{weekdays or '天'}"


def _last_at_end(monthdays: frozenset[int]) -> list[int]:
    return sorted(monthdays, key=lambda day: (day == LAST, day))


def _ordinal(day: int) -> str:
    if day == LAST:
        return "last day"
    return f"{day}{'th' if 10 < day < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"


def _listed(names: Iterable[str]) -> str:
    return " and ".join(", ".join(names).rsplit(", ", 1))


def _clock(seconds: int) -> str:
    clock = f"{seconds // HOUR:02}:{seconds % HOUR // MINUTE:02}"
    return f"{clock}:{seconds % MINUTE:02}" if seconds % MINUTE else clock
