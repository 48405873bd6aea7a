import json

import pytest

from harness.scripts import HELLO
from harness.world import World
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.store import database


def poster(site):
    return f'http_post("{site.url()}")\n{HELLO}'


@pytest.mark.parametrize("schedule", ["*/5 * * * *", "0 8,20 * * *", "@weekly"])
def test_a_new_job_catches_up_whoever_wrote_it_and_however_often_it_runs(chat, schedule):
    jobs = [chat.start(HELLO, schedule), chat.start(None, schedule, "remind me to stretch")]
    assert [chat.job(job)["catch_up"] for job in jobs] == [True, True]


def test_a_job_that_posts_or_runs_python_catches_up_only_if_asked(world, chat, site):
    world.configure("python3_engine = true")
    for options in ({"script": poster(site)}, {"script": "print(1)", "runtime": "python3"}):
        assert chat.job(chat.start(**options))["catch_up"] is False
        assert chat.job(chat.start(**options, catch_up=True))["catch_up"] is True


@pytest.mark.parametrize(("chosen", "values"), [(None, [False, True]), (True, [True, True]), (False, [False, False])])
def test_the_default_follows_an_edit_and_a_choice_stands(chat, site, chosen, values):
    job = chat.start(HELLO, catch_up=chosen)
    chat.update_job(job=job, script=poster(site))
    posting = chat.confirm_job(job=job)["job"]["catch_up"]
    assert [posting, chat.update_job(job=job, script=HELLO)["job"]["catch_up"]] == values


def test_of_the_jobs_in_a_released_database_those_that_a_recipe_wrote_get_the_default(
    tmp_path, clock, sandbox, monkeypatch
):
    # Each job's source, catch_up and versions (author and script), and whether it is to catch up.
    stored = {
        "recipe": ("recognized", False, ["recipe A"], True),
        "repaired": ("recognized", False, ["recipe A", "model B"], True),
        "slash": ("slash", False, ["recipe A", "rule B"], True),
        "rolled back": ("provided", False, ["recipe A", "caller B", "rollback A"], True),
        "slash by model": ("slash", False, ["model A"], False),
        "edited": ("provided", False, ["recipe A", "caller B"], False),
        "by model": ("ai", False, ["model A"], False),
        "chosen": ("provided", True, ["caller A"], True),
    }
    with monkeypatch.context() as released:
        released.setattr(database, "MIGRATIONS", database.MIGRATIONS[:3])
        db = Home(tmp_path / "old", clock).db
    for name, (source, catch_up, versions, _) in stored.items():
        spec = {"prompt": name, "name": name, "schedule": "0 8,20 * * *", "anchor": 0, "timezone": "UTC"}
        spec |= {"source": source, "catch_up": catch_up}
        row = {"spec": json.dumps(spec), "pending": json.dumps({"spec": spec | {"hosts": ["example.com"]}})}
        db.insert(
            "jobs", id=name, name=name, status="paused", webhook_token=name, version=len(versions), created_at=0, **row
        )
        for number, (author, script) in enumerate(map(str.split, versions), start=1):
            db.execute("INSERT INTO versions VALUES (?, ?, ?, '', 0, '[]', ?)", [name, number, author, script])
    db.insert("jobs", id="bad", name="unreadable", status="paused", spec="{", webhook_token="bad", created_at=0)
    db.connection.close()

    world = World(Home(tmp_path / "old", clock), clock, sandbox)
    with world.connect() as chat:
        for name, (*_, wanted) in stored.items():
            job = chat.job(name)
            assert (name, job["catch_up"], job["pending"]["catch_up"]) == (name, wanted, wanted)
    world.runner.runner.close()
