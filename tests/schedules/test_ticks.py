import subprocess
import sys
from datetime import UTC, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from cronsim import CronSim
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from hexclaw_mcp.core.errors import NeedsInfo, Refusal
from hexclaw_mcp.core.limits import DAY, HOUR
from hexclaw_mcp.sentences.schedules import load, read, retime
from tests.schedules.moments import NOW, ZONE, at, ticks

NEW_YORK = "America/New_York"


def test_a_time_that_the_clocks_skip_runs_once_when_they_land():
    schedule = read("30 2 * * *", NEW_YORK, NOW)
    assert ticks(schedule, at("2027-03-13T12:00Z"), 2) == ["2027-03-14T03:00", "2027-03-15T02:30"]


def test_a_skipped_midnight_runs_when_the_day_begins():
    assert ticks(read("@daily", "America/Santiago", NOW), at("2027-09-04T12:00Z"), 1) == ["2027-09-05T01:00"]


def test_a_time_that_comes_twice_runs_once():
    schedule = read("30 1 * * *", NEW_YORK, NOW)
    expected = [at("2027-11-07T01:30-04:00"), at("2027-11-08T01:30-05:00")]
    assert schedule.upcoming(at("2027-11-07T00:00-04:00"), 2) == expected
    assert schedule.next_after(at("2027-11-07T01:10-05:00")) == expected[1]


def test_a_half_hourly_job_runs_through_both_hours():
    times = read("*/30 * * * *", NEW_YORK, NOW).upcoming(at("2027-11-07T00:00-04:00"), 8)
    assert {later - earlier for earlier, later in pairwise(times)} == {1800}


@pytest.mark.parametrize(
    ("text", "zone", "first"),
    [
        ("0 9 * * *", ZONE, "2027-01-05T01:00Z"),
        ("@hourly", "Asia/Kolkata", "2027-01-04T08:00+05:30"),
        ("0 9 * * 0", ZONE, "2027-01-10T09:00+08:00"),
        ("0 9 * * 7", ZONE, "2027-01-10T09:00+08:00"),
        ("0 9 * * SUN", ZONE, "2027-01-10T09:00+08:00"),
        ("5-5 9 * * 7-7", ZONE, "2027-01-10T09:05+08:00"),
        ("0 9 L * *", ZONE, "2027-01-31T09:00+08:00"),
        ("0 9 ? * 2#2", ZONE, "2027-01-12T09:00+08:00"),
        ("0 0 29 2 *", ZONE, "2028-02-29T00:00+08:00"),
        ("2027-06-01 09:00", ZONE, "2027-06-01T09:00+08:00"),
        ("2027-06-01T09:00:00Z", ZONE, "2027-06-01T09:00Z"),
        ("30m", ZONE, "2027-01-04T10:30+08:00"),
        (" @EVERY  1h30m ", ZONE, "2027-01-04T11:30+08:00"),
    ],
)
def test_first_tick(text, zone, first):
    assert read(text, zone, NOW).next_after(NOW) == at(first)


def test_day_of_month_or_day_of_week_unless_one_has_a_star():
    either, both = read("0 0 13 * 5", ZONE, NOW), read("0 0 */10 * 1", ZONE, NOW)
    assert ticks(either) == ["2027-01-08T00:00", "2027-01-13T00:00", "2027-01-15T00:00"]
    assert "and also every Friday" in either.describe("en")
    assert ticks(both) == ["2027-01-11T00:00", "2027-02-01T00:00", "2027-03-01T00:00"]
    assert "if it is a Monday" in both.describe("en")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 0 31 2 *", "never run"),
        ("2026-06-01 09:00", "in the past"),
        ("2027-02-30 09:00", "not a real time"),
        ("61 * * * *", "minute"),
        ("*/90 * * * *", "@every 90m"),
        ("0 0 9 * * *", "five fields"),
        ("@reboot", "@hourly"),
        ("@every 0s", "one second"),
        ("every day at 25:00", "not a time of day"),
        ("February 30 at 9am", "no such day"),
        ("每月32号9点", "no such date"),
    ],
)
def test_impossible_schedules_are_refused_with_the_cause(text, cause):
    with pytest.raises(Refusal, match=cause) as refusal:
        read(text, ZONE, NOW)
    assert not isinstance(refusal.value, NeedsInfo)


def test_working_days_follow_chinas_holidays_and_make_up_days():
    before = at("2026-09-30T12:00+08:00")
    working = load(read("每个工作日9点", ZONE, before).text, ZONE, before)
    assert ticks(working, before) == ["2026-10-08T09:00", "2026-10-09T09:00", "2026-10-10T09:00"]
    assert ticks(read("周一到周五9点", ZONE, before), before, 1) == ["2026-10-01T09:00"]


def test_a_fortnightly_job_keeps_its_weeks_whenever_it_is_loaded():
    schedule = load(read("every other Monday at 9am", ZONE, NOW).text, ZONE, NOW + 8 * DAY)
    assert ticks(schedule) == ["2027-01-11T09:00", "2027-01-25T09:00", "2027-02-08T09:00"]


def test_a_past_one_off_loads_and_is_due_once():
    schedule, due = load("2026-06-01T09:00:00+08:00", ZONE, NOW), at("2026-06-01T09:00+08:00")
    assert schedule.once
    assert schedule.upcoming(NOW) == []
    assert schedule.last_due(due, NOW) == (due, 1)


@pytest.mark.parametrize(
    ("text", "asleep", "count"),
    [("*/5 * * * *", 8 * HOUR, 97), ("@every 1s", 365 * DAY, 31_536_001), ("* * * * *", 365 * DAY, 525_601)],
)
def test_missed_ticks_are_counted(text, asleep, count):
    assert load(text, NEW_YORK, NOW - 60).last_due(NOW, NOW + asleep + 0.5) == (NOW + asleep, count)


@pytest.mark.parametrize(
    ("text", "gap"),
    [
        ("0,30 9 * * *", 1800),
        ("0 0,23 * * *", HOUR),
        ("0 0,23 * * 1", 23 * HOUR),
        ("0 9 1 * *", 28 * DAY),
        ("every 90 minutes", 5400),
        ("in 20 minutes", None),
    ],
)
def test_shortest_gap(text, gap):
    assert read(text, NEW_YORK, NOW).shortest_gap() == gap


@pytest.mark.parametrize(
    ("text", "english", "chinese"),
    [
        ("0 9 * * 1-5", "Every weekday at 09:00", "每周一至周五 09:00"),
        ("0 8 * * *", "Every day at 08:00", "每天 08:00"),
        ("*/5 * * * *", "Every 5 minutes", "每 5 分钟"),
        ("0 9 1,15 * *", "On the 1st and 15th of every month at 09:00", "每月1日、15日 09:00"),
        ("*/45 * * * *", "At 0 and 45 minutes past the hour", "在每小时的 0 和 45 分"),
        ("in 20 minutes", "Once, on Monday 4 January 2027 at 10:20", "2027年1月4日（周一）10:20，仅一次"),
    ],
)
def test_plain_words(text, english, chinese):
    schedule = read(text, ZONE, NOW)
    assert (schedule.describe("en"), schedule.describe("zh")) == (english, chinese)


@pytest.mark.parametrize(
    ("current", "text", "result"),
    [
        ("0 9 * * 1-5", "10am", "0 10 * * 1-5"),
        ("0 9 */2 * 1", "10:30", "30 10 */2 * 1"),
        ("每个工作日9点", "改到晚上8点", "Every working day in China at 20:00"),
        ("every other Monday at 9am", "noon", "Every 2 weeks on Monday at 12:00, starting 2027-01-11"),
        ("March 5 at 9am", "move it to 4pm", "2027-03-05T16:00:00+08:00"),
        ("0 9 * * *", "midnight", "0 0 * * *"),
        ("0 9 * * 1-5", "every day at 7pm", "0 19 * * *"),
        ("0 9 * * 1-5", "2h", "@every 2h"),
    ],
)
def test_a_bare_time_keeps_the_days(current, text, result):
    assert retime(read(current, ZONE, NOW), text, ZONE, NOW).text == result


@pytest.mark.parametrize("current", ["@every 90m", "*/5 * * * *", "0 9,18 * * *"])
def test_a_bare_time_is_asked_about_without_one_time_to_move(current):
    with pytest.raises(NeedsInfo, match="whole schedule"):
        retime(read(current, ZONE, NOW), "10am", ZONE, NOW)


def test_the_runner_does_not_carry_the_grammar():
    code = (
        "import sys; from hexclaw_mcp.sentences.schedules import load; load('0 9 * * *', 'UTC', 0).next_after(0);"
        "print({'holidays', 'cron_descriptor', 'hexclaw_mcp.sentences.schedules.grammar'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def field(low, high):
    value = st.integers(low, high)
    span = st.tuples(value, value).filter(lambda ends: ends[0] < ends[1]).map("{0[0]}-{0[1]}".format)
    item = value.map(str) | span | st.builds("{}/{}".format, span, st.integers(2, 5))
    return st.just("*") | st.integers(2, 7).map("*/{}".format) | st.lists(item, min_size=1, max_size=3).map(",".join)


often = st.just("* * *") | st.tuples(field(1, 31), field(1, 12), field(0, 7)).map(" ".join)
crons = st.tuples(field(0, 59), field(0, 3) | field(0, 23), often).map(" ".join)
# Not zones that skip midnight: there cronsim runs `* */2 * * *` at 01:00.
CLOCK_CHANGES = [
    (NEW_YORK, "2027-03-14T07:00Z"),
    (NEW_YORK, "2027-11-07T06:00Z"),
    ("Europe/London", "2027-03-28T01:00Z"),
    ("Europe/Berlin", "2027-10-31T01:00Z"),
    ("Australia/Sydney", "2027-10-02T16:00Z"),
]


@settings(max_examples=400)
@given(crons, st.sampled_from(CLOCK_CHANGES), st.integers(HOUR + 1, 5 * HOUR))
def test_ticks_agree_with_cronsim_across_clock_changes(text, change, lead):
    zone, start = change[0], at(change[1]) - lead
    try:
        schedule = read(text, zone, start)
    except Refusal:
        assume(False)
    assume(not text.split()[2].startswith(("30", "31")))  # cronsim refuses 30 February even beside a weekday
    oracle = CronSim(text, datetime.fromtimestamp(start, ZoneInfo(zone)))
    expected = [next(oracle).astimezone(UTC).timestamp() for _ in range(20)]
    assert schedule.upcoming(start, 20) == expected
    assert schedule.last_due(expected[0], expected[-1] + 1) == (expected[-1], 20)
