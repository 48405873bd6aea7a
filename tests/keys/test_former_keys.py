"""Keys that the first release stored in the clear: in its homes, and in its exports."""

from contextlib import contextmanager

import pytest

from harness.site import Reply
from harness.world import World
from hexclaw_mcp.app import transfer
from hexclaw_mcp.config import vault
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.limits import HOUR
from hexclaw_mcp.keys import places, signs
from tests.delivery.conftest import PATHS
from tests.keys.conftest import KEY, reader, results, stored, tracker
from tests.keys.test_requests import written

# That release had neither watches nor items.
AS_RELEASED = """
UPDATE jobs SET spec = json_remove(spec, '$.watch');
UPDATE runs SET items = '[]';
UPDATE inbox SET items = '[]';
UPDATE deliveries SET items = '[]';
DELETE FROM items;
DELETE FROM item_terms;
INSERT INTO upgrades_due VALUES ('keys');
"""


@pytest.fixture
def before_upgrade(world, monkeypatch):
    """Within it no key is recognised. Leaving it is the upgrade."""

    @contextmanager
    def before_upgrade():
        with monkeypatch.context() as released:
            released.setattr(signs, "is_key", lambda *_: False)
            released.setattr(places, "_cookies", lambda _: [])
            yield
        world.home.db.connection.executescript(AS_RELEASED)
        world.runner.restart()

    return before_upgrade


def hashing(url):
    return f"""\
resp = http_get("{url}")
now_is = sha256(resp["body"]) if resp["status"] == 200 else None
was = state_get("hash", now_is)
state_set("hash", now_is)
emit({{"status": "success", "data": "Film news" if was != now_is else ""}})
"""


@pytest.mark.parametrize("way", ["sentence", "token", "cookie", "formatted", "hash", "escaped"])
def test_a_job_runs_on_without_repeating_or_losing(world, chat, home, site, before_upgrade, exported, way):
    key = "q7Zr2Lm9/Xc4Vb8Nt1Kp6Hd3W==" if way == "escaped" else KEY
    url = site.url("/rss?rsskey=" + key.replace("/", "%2F").replace("=", "%3D"))
    site["/rss"] = tracker(key, 1)
    with before_upgrade():
        if way in ("sentence", "escaped"):
            job = chat.start(prompt=f"new posts on {url}")
        else:
            job = chat.start(hashing(url) if way == "hash" else written(way, site.url("/rss")))
        world.wait(HOUR)
        site["/rss"] = tracker(key, 2, 1)
        world.wait(HOUR)
        assert key[-12:-2] in stored(home)
    assert key[-12:-2] not in stored(home) + exported()
    assert key[-12:-2].encode() not in b"".join(file.read_bytes() for file in home.path.glob("hexclaw.db*"))
    world.wait(HOUR)
    assert len(results(chat)) == 1
    site["/rss"] = tracker(key, 3, 2, 1)
    world.wait(2 * HOUR)
    [told] = results(chat)
    assert (told.count("Film"), chat.job(job)["last_error"]) == (1, None)


def test_what_waits_is_sent_once_and_without_the_key(world, chat, home, site, other_site, before_upgrade):
    site["/rss"], other_site[PATHS["slack"]] = tracker(KEY, 1), Reply("Busy", 503)
    with before_upgrade():
        chat.start(prompt=f"Send new posts on {site.url(f'/rss?rsskey={KEY}')} to {other_site.url(PATHS['slack'])}")
        site["/rss"] = tracker(KEY, 2, 1)
        world.wait(HOUR)
        [document] = chat.search_kb()["results"]
    other_site.requests.clear()
    other_site[PATHS["slack"]] = "ok"
    world.wait(3 * HOUR)
    [sent] = [request.body.decode() for request in other_site.requests]
    assert (site.url("/get?id=2") in sent, "key=" in sent) == (True, False)
    assert results(chat) == [f"Film 2\n{site.url('/get?id=2')}"]
    assert [(hit["id"], hit["source"]) for hit in chat.search_kb(query="film")["results"]] == [
        (document["id"], site.url("/rss"))
    ]
    assert chat.search_kb(query=KEY)["results"] == []


def test_earlier_versions_and_a_waiting_change_still_work(world, chat, home, site, other_site, before_upgrade):
    site["/rss"] = other_site["/rss"] = tracker(KEY, 1)
    with before_upgrade():
        job = chat.start(written("token", site.url("/rss")))
        chat.update_job(job=job, script=written("parameter", site.url("/rss")))
        assert chat.update_job(job=job, script=written("cookie", other_site.url("/rss")))["status"] == "draft"
    assert KEY not in stored(home)
    chat.confirm_job(job=job)
    assert chat.run_job(job=job)["run"]["status"] == "success"
    if chat.update_job(job=job, version=1)["status"] == "draft":
        chat.confirm_job(job=job)
    assert chat.run_job(job=job)["run"]["status"] == "success"


def test_a_deleted_jobs_key_leaves_its_documents_and_messages(world, chat, home, site, before_upgrade):
    site["/rss"] = tracker(KEY, 1)
    with before_upgrade():
        job = chat.start(prompt=f"new posts on {site.url(f'/rss?rsskey={KEY}')}")
        site["/rss"] = tracker(KEY, 2, 1)
        world.wait(HOUR)
        chat.delete_job(job=job)
    assert (KEY in stored(home), vault.secret_hosts(home), len(results(chat))) == (False, {}, 1)


def test_a_python_job_stays_confirmed(world, chat, home, site, before_upgrade):
    world.configure("python3_engine = true")
    source = f'TOKEN = "{KEY}"\nnew = state_get("k") != TOKEN\nstate_set("k", TOKEN)\n'
    with before_upgrade():
        job = chat.start(source + 'emit({"status": "success", "data": TOKEN[:3] * new})', runtime="python3")
        world.wait(HOUR)
    world.wait(HOUR)
    assert (results(chat), KEY in stored(home), chat.runs(job)[-1]["status"]) == ([KEY[:3]], False, "success")
    assert chat.update_job(job=job, script=chat.show_script(job=job)["script"])["status"] == "updated"


def test_a_reminder_keeps_its_words(world, chat, before_upgrade):
    with before_upgrade():
        chat.start(f'emit({{"status": "success", "data": "The licence key is {KEY}"}})')
    world.wait(HOUR)
    assert results(chat) == [f"The licence key is {KEY}"]


def test_with_a_damaged_vault_jobs_run_on_and_export_is_refused(world, chat, home, site, before_upgrade, exported):
    site["/rss"] = tracker(KEY, 1)
    with before_upgrade():
        job = chat.start(written("token", site.url("/rss")))
        (home.path / vault.KEY_FILE).write_text("damaged")
    assert chat.run_job(job=job)["run"]["status"] == "success"
    with pytest.raises(Refusal, match="damaged"):
        exported()
    (home.path / vault.KEY_FILE).unlink()
    assert KEY not in exported()


def test_the_keys_in_an_export_become_secrets_on_import(world, chat, site, before_upgrade, exported, tmp_path):
    site["/rss"] = tracker(KEY, 1)
    with before_upgrade():
        job = chat.start(reader(f'http_get("{site.url(f"/rss?rsskey={KEY}")}")'))
        site["/rss"] = tracker(KEY, 2, 1)
        world.wait(HOUR)
        assert KEY in exported()
    elsewhere = World(Home(tmp_path / "elsewhere", world.clock), world.clock, world.app.sandbox)
    for documents in (1, 0):
        report = transfer.import_file(elsewhere.app, tmp_path / "export.jsonl", lambda _: None)
        assert (report.refused, report.documents) == ([], documents)
    site["/rss"] = tracker(KEY, 3, 2, 1)
    with elsewhere.connect() as there:
        there.confirm_job(job=job)
        elsewhere.wait(HOUR)
        assert results(there) == [f"Film 3 {site.url('/get?id=3')}"]
    elsewhere.runner.runner.close()
    assert KEY not in stored(elsewhere.home)


def test_any_command_upgrades_a_home_that_has_no_runner(world, chat, home, site, before_upgrade, installation):
    site["/rss"] = tracker(KEY, 1)
    with before_upgrade():
        chat.create_job(prompt="Watch the page", schedule="@hourly", script=written("token", site.url("/rss")))
        world.runner.restart = lambda: None
    assert KEY in stored(home)
    assert installation.cli("jobs", HEXCLAW_HOME=str(home.path)).returncode == 0
    assert KEY not in stored(home)
