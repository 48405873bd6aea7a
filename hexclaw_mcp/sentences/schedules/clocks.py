"""Times of day: how they are written, and which half of the day they mean."""

import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.limits import DAY, HOUR, MINUTE
from hexclaw_mcp.sentences.schedules.parts import Doubt, Unsure
from hexclaw_mcp.sentences.schedules.vocabulary import HOUR_WORD, ZH_N, N, number


class Period(NamedTuple):
    words: str
    hours: Sequence[int]  # from 24 on: after the midnight that ends the day
    suggestion: str


PERIODS = {
    "am": Period("凌晨", range(12), "05:00"),
    "morning": Period("mornings?|早上|早晨|清晨|上午|一早|早间|早", range(12), "08:00"),
    "noon": Period("中午|正午", range(11, 15), "12:00"),
    "afternoon": Period("afternoons?|下午|午后", range(12, 20), "15:00"),
    "night": Period("evenings?|nights?|晚上|傍晚|晚间|夜里|夜间|深夜|半夜|午夜|晚", range(17, 29), "20:00"),
    "pm": Period(r"p\.?m\.?", range(12, 24), "15:00"),
}
PERIOD = f"(?:{'|'.join(period.words for name, period in PERIODS.items() if name != 'pm')})"

_HALF = r"(?: ?[ap]\.?m\b\.?| (?:in the|at) (?:morning|afternoon|evening|night))"
_HOUR = rf"(?:\d\d?|{HOUR_WORD})"
_LEAD = r"(?:(?:half|(?:a )?quarter|\d\d? minutes) (?:past|to) )"
_DIGITS = r"\d\d?:\d\d(?::\d\d)?"
_SPOKEN = rf"{_LEAD}?{_HOUR}(?:[.:]\d\d| (?:[0-5]\d|fifteen|thirty|forty[ -]five)|[0-5]\d(?={_HALF}))?"
NOON = r"(?:12 ?)?(?:noon|midday|midnight)"
_ZH_MINUTES = (
    rf" ?(?:半|[一三13]刻|{ZH_N} ?分钟?)"
    rf"|(?=[0-5]\d(?!\d)|零|.?十){ZH_N}(?![\d一二三四五六七八九条个篇项张本份名大次])"
)
CLOCK = (
    rf"(?:{NOON}|{_SPOKEN}(?: o'? ?clock)?{_HALF}|{_DIGITS}{_HALF}?|{_HOUR} o'? ?clock|{_LEAD}{_HOUR}"
    rf"|{ZH_N} ?(?:点钟?|时(?![间候区]))(?:{_ZH_MINUTES})?整?)"
)
BARE_CLOCK = rf"{_SPOKEN}(?![%\d]|[.,:]\d)"
ANY_CLOCK = rf"(?:(?:{PERIOD} ?)?(?:{CLOCK}|{BARE_CLOCK}))"


class Clock(NamedTuple):
    hour: int
    rest: int  # seconds
    period: str | None
    style: str  # "24h", "digits" (8:30), "chinese" (8点), "bare" (8) or "midnight"

    def at(self, hour: int) -> int:
        return hour * HOUR + self.rest


def period_of(text: str) -> str | None:
    if re.search(r"a\.?m\b", text):
        return "am"
    return next((name for name, period in PERIODS.items() if re.search(period.words, text)), None)


def clock(text: str) -> Clock:
    if re.search(NOON, text):
        return Clock(24, 0, None, "midnight") if "midnight" in text else Clock(12, 0, None, "24h")
    lead = re.search(_LEAD, text)
    figures = re.sub(r"(?<!\d)(\d\d?)(\d\d)(?!\d)", r"\1:\2", re.sub(f"{_LEAD}|{PERIOD}", "", text))
    written = re.findall(rf"^ ?{HOUR_WORD}|{N}|{ZH_N}", figures)
    hour, minute, second, *_ = (*(number(figure.strip()) for figure in written), 0, 0)
    minute = 30 if "半" in figures else minute * 15 if "刻" in figures else minute
    if hour > 24 or minute > 59 or second > 59 or (hour == 24 and minute):
        raise Refusal(f"{text!r} is not a time of day. Use 00:00 to 23:59")
    if lead:
        minutes = 30 if "half" in lead[0] else 15 if "quarter" in lead[0] else int(lead[0].split()[0])
        minute += -minutes if " to " in lead[0] else minutes
    if hour > 12 or written[0][0] in "0零" or re.match(r"\d\d:", figures):
        style = "24h"
    else:
        style = "chinese" if re.search("[点时]", text) else "digits" if re.search(r"\d[:.]\d", figures) else "bare"
    return Clock(hour, minute * MINUTE + second, period_of(text), style)


def times_of_day(clocks: Sequence[Clock], dated: bool) -> list[int]:
    """Seconds after midnight. `dated` is whether the phrase names its days."""
    counts_to_24 = any(each.hour > 12 and each.style == "24h" for each in clocks)
    readings = [_readings(each, dated, counts_to_24) for each in clocks]
    if any(len(options) != 1 for options in readings):
        raise Unsure(Doubt.HALF)
    return [options[0] for options in readings]


def window(first: Clock, last: Clock) -> tuple[int, int]:
    """The reading that runs forwards, as in "9 to 5". An end past midnight is on the next day."""
    spans = list(product(_readings(first, True, False), _readings(last, True, False)))
    forwards = [(start, end) for start, end in spans if start < end]
    if len(forwards) == 1:
        return forwards[0]
    if len(spans) != 1 or not (last.period or last.style == "24h" or first.hour > 12 or first.period):
        raise Unsure(Doubt.HALF)
    start, end = spans[0]
    return start % DAY, end + DAY * (end <= start % DAY)


def _readings(clock: Clock, dated: bool, counts_to_24: bool) -> list[int]:
    if clock.period:
        hours = PERIODS[clock.period].hours
        fits = [hour for hour in hours if hour == clock.hour or (clock.hour <= 12 and not (hour - clock.hour) % 12)]
        # "上午12点" is noon to some and midnight to others.
        return [] if (clock.period, clock.hour) == ("morning", 12) else [clock.at(hour) for hour in fits]
    # Even those who write 24-hour time say "3:30" or "3点" for the afternoon.
    by_custom = clock.hour > 5 and (clock.style == "digits" or (clock.style == "chinese" and dated))
    if by_custom or counts_to_24 or clock.style in ("24h", "midnight"):
        return [clock.at(clock.hour)]
    return [clock.at(clock.hour % 12), clock.at(clock.hour % 12 + 12)]
