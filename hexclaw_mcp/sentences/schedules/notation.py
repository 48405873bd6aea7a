"""The forms with one exact meaning: cron, @-forms, durations and ISO 8601."""

import re
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.limits import DAY, HOUR, MINUTE
from hexclaw_mcp.core.schedule.kinds import Interval, Once, Schedule
from hexclaw_mcp.core.schedule.wording import in_largest_unit
from hexclaw_mcp.core.zones import iso
from hexclaw_mcp.sentences.schedules.cron import CRON, read_cron

ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
UNITS = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_AMOUNT = (
    r"(\d{1,12}(?:\.\d{1,6})?) ?(s(?:ec(?:ond)?s?)?"
    r"|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)"
)
DURATION = rf"{_AMOUNT}(?: ?{_AMOUNT}){{0,4}}"
ISO = r"\d{4}-?\d\d-?\d\d[t ]\d\d:?\d\d(?::?\d\d(?:\.\d{1,9})?)?(?:z|[+-]\d\d(?::?\d\d)?)?"
_LONGEST_INTERVAL = 3660 * DAY
_YEARS = range(1971, 3000)


def read_notation(text: str, zone: str, anchor: float) -> Schedule | None:
    """None if the text is in none of these forms."""
    text = " ".join(text.lower().split())
    text = ALIASES.get(text, text)
    if re.fullmatch(CRON, text):
        return read_cron(text, zone)
    if re.fullmatch(rf"(?:@every ?)?{DURATION}", text):
        seconds = sum(Decimal(count) * UNITS[unit[0]] for count, unit in re.findall(_AMOUNT, text))
        return every(float(seconds), zone, anchor)
    if re.fullmatch(ISO, text):
        try:
            moment = datetime.fromisoformat(text.upper())
        except ValueError as error:
            raise Refusal(f"{text.upper()} is not a real time: {error}. Correct it") from None
        return once(moment.replace(tzinfo=moment.tzinfo or ZoneInfo(zone)), zone)
    return None


def every(seconds: float, zone: str, anchor: float) -> Interval:
    if not 1 <= seconds <= _LONGEST_INTERVAL or seconds % 1:
        raise Refusal("An interval is whole seconds, from one second to ten years. Write it like `@every 90s`")
    count, unit, _ = in_largest_unit(int(seconds))
    return Interval(f"@every {count}{unit[0]}", zone, int(seconds), int(anchor))


def once(moment: datetime, zone: str) -> Once:
    checked_year(moment.year)
    seconds = float(round(moment.timestamp()))
    return Once(iso(seconds, zone), zone, seconds)


def checked_year(year: int) -> int:
    if year not in _YEARS:
        raise Refusal(f"The year {year} is out of range. Give a time to come, before {_YEARS.stop}")
    return year
