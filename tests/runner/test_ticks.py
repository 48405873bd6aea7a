import pytest

from tests.scripts import HELLO, SILENT

HOUR, DAY = 3600, 86400


def ran(chat, job):
    return [run["scheduled_for"] for run in chat.runs(job) if run["status"] == "success"]


def skipped(chat, job):
    return [(run["count"], run["reason"]) for run in chat.runs(job) if run["status"] == "skipped"]


@pytest.mark.parametrize(
    ("start", "schedule", "hours", "expected"),
    [
        ("2027-03-14T00:00-05:00", "30 2 * * *", 20, ["2027-03-14T03:00:00-04:00"]),
        ("2027-11-07T00:00-04:00", "30 1 * * *", 20, ["2027-11-07T01:30:00-04:00"]),
        (
            "2027-11-07T00:45-04:00",
            "*/30 * * * *",
            2,
            [f"2027-11-07T01:{minute}:00-0{offset}:00" for offset in (4, 5) for minute in ("00", "30")],
        ),
    ],
)
def test_a_change_of_the_clocks_neither_drops_nor_doubles_a_run(world, chat, start, schedule, hours, expected):
    world.clock.set(start)
    job = chat.start(SILENT, schedule, timezone="America/New_York")
    world.wait(hours * HOUR)
    assert ran(chat, job) == expected


def test_eight_hours_of_sleep_make_no_burst_and_one_row(world, chat):
    job = chat.start(HELLO, "*/5 * * * *")
    world.sleep(8 * HOUR + 10)
    assert skipped(chat, job) == [(95, "asleep")]
    assert ran(chat, job) == ["2027-01-04T16:00:00+00:00"]
    assert [message["kind"] for message in chat.inbox()] == ["result"]


@pytest.mark.parametrize(
    ("schedule", "period", "grace"),
    [("@every 200s", 200, 120), ("@every 1h", HOUR, 1800), ("@every 24h", DAY, 7200)],
)
@pytest.mark.parametrize("late", [-1, 1])
def test_a_tick_runs_if_late_by_less_than_its_grace(world, chat, schedule, period, grace, late):
    job = chat.start(SILENT, schedule)
    world.sleep(period + grace + late)
    assert [run["status"] for run in chat.runs(job)] == ["success" if late < 0 else "skipped"]


def test_a_skipped_daily_job_tells_the_person_and_offers_both_remedies(world, chat):
    job = chat.start(HELLO, "0 9 * * *")
    world.clock.advance(6 * HOUR)
    world.runner.restart()
    world.runner.drain()
    assert skipped(chat, job) == [(1, "runner_stopped")]
    (alert,) = chat.inbox()
    assert alert["kind"] == "alert"
    assert all(word in alert["content"] for word in ("2027-01-04 09:00", "run_job", "catch_up"))


def test_catch_up_runs_once_however_many_were_missed(world, chat):
    job = chat.start(HELLO, "0 9 * * *", catch_up=True)
    world.sleep(3 * DAY + 6 * HOUR)
    assert ran(chat, job) == ["2027-01-07T09:00:00+00:00"]
    assert skipped(chat, job) == [(3, "asleep")]
    assert chat.inbox("alert") == []


def test_a_one_off_a_day_late_rings_and_says_so(world, chat):
    job = chat.start(HELLO, "2027-01-04 09:00")
    world.sleep(DAY + HOUR)
    world.wait(DAY)
    (message,) = chat.inbox()
    assert message["content"] == "hello\n\n(This is late: it was due at 2027-01-04 09:00.)"
    assert (chat.job(job)["status"], chat.job(job)["next_runs"]) == ("done", [])


def test_a_relative_time_counts_from_the_request_even_if_confirmed_later(world, chat):
    job = chat.create_job(prompt="Greet me in 20 minutes", script=HELLO)["job"]["id"]
    world.wait(1210)
    chat.confirm_job(job=job)
    assert ran(chat, job) == ["2027-01-04T08:20:00+00:00"]


def test_a_clock_set_back_repeats_no_tick_and_stalls_no_job(world, chat):
    job = chat.start(SILENT, "0 9 * * *")
    world.wait(2 * HOUR)
    world.sleep(-2 * HOUR)
    world.wait(2 * HOUR)
    world.sleep(365 * DAY)
    world.sleep(-365 * DAY)
    world.wait(DAY)
    assert sorted(ran(chat, job)) == [f"{day}T09:00:00+00:00" for day in ("2027-01-04", "2027-01-05", "2028-01-04")]


def test_an_unreadable_job_is_set_aside_with_an_alert_and_the_rest_run(world, chat):
    broken, sound = chat.start(HELLO, name="Broken"), chat.start(HELLO, name="Sound")
    world.home.db.execute("UPDATE jobs SET spec = '{oops' WHERE id = ?", [broken])
    world.wait(2 * HOUR)
    assert len(ran(chat, sound)) == 2
    assert [alert["job"] for alert in chat.inbox("alert")] == ["Broken"]
    assert [(job["id"], job["status"]) for job in chat.list_jobs()["jobs"]] == [
        (broken, "paused"),
        (sound, "active"),
    ]
    assert chat.delete_job(job=broken)["status"] == "deleted"


def test_a_typo_in_the_settings_stops_no_tick_and_no_delivery_and_alerts_once(world, chat, site):
    site["/hook"] = "ok"
    world.configure(f'[targets.hook]\nkind = "webhook"\nurl = "{site.url("/hook")}"')
    job = chat.start(HELLO, deliver=["hook"])
    world.configure("max_jobs = 3")
    world.wait(2 * HOUR)
    assert "config.toml" in chat.refusal("list_jobs")
    world.configure("")
    assert len(ran(chat, job)) == 2
    assert len(site.requests) == 2
    assert ["config.toml" in alert["title"] for alert in chat.inbox()] == [True]
