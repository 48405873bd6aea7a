"""`doctor --salvage` gets a home with a damaged database going again."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from harness.scripts import news, watcher
from harness.world import World
from hexclaw_mcp.config import vault
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.limits import HOUR
from tests.cli.conftest import Terminal

OWN_MEMORY = """\
seen = state_get("seen", [])
titles = [each["text"] for each in select(http_get("URL")["body"], "h2 a")]
state_set("seen", titles)
emit({"status": "success", "data": "\\n".join([title for title in titles if title not in seen])})
"""


@pytest.fixture
def damaged(cli, world, chat, site, tmp_path, clock, sandbox):
    """A home in use. Gives the command on a copy of it, in which pages of the named tables are overwritten."""
    site["/"] = news(2, 1)
    cli("secret", "set", "TOKEN", "--host", site.host, input="hunter22")
    cli("target", "add", "team", "--kind", "webhook", "--url", site.url("/hook"))
    chat.start(watcher(site.url()), name="script")
    chat.start(OWN_MEMORY.replace("URL", site.url()), name="own")
    chat.start(watch={"kind": "items", "urls": [site.url()], "selector": "article"}, name="watch")
    chat.ingest_kb(title="Birds", content="Herons are back.")
    site["/"] = news(3, 2, 1)
    world.wait(HOUR)
    site["/"] = news(4, 3, 2, 1)
    worlds = []

    def damage(*tables, pages=lambda root, _: [root]):
        (folder := tmp_path / f"copy{len(worlds)}").mkdir()
        shutil.copy(world.home.path / "vault.key", folder)
        db = world.home.db
        with closing(sqlite3.connect(folder / "hexclaw.db")) as copy:
            db.connection.backup(copy)
        size, data = db.value("PRAGMA page_size"), bytearray((folder / "hexclaw.db").read_bytes())
        for table in tables:
            for page in pages(db.value("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]), data):
                data[(page - 1) * size : page * size] = b"\xa5" * size
        (folder / "hexclaw.db").write_bytes(data)
        worlds.append(World(Home(folder, clock), clock, sandbox))
        worlds[-1].runner.hands_off = True
        return Terminal(worlds[-1], tmp_path)

    yield damage
    for each in worlds:
        each.runner.runner.close()


def salvaged(cli):
    said = cli("doctor", "--salvage").stdout
    cli.world.runner.restart()
    cli.world.runner.drain()
    return said


def next_results(cli):
    cli("inbox")
    cli.world.wait(HOUR)
    return {each["job"]: each["content"] for each in cli.json("inbox")["messages"] if each["kind"] == "result"}


@pytest.mark.parametrize("table", ["documents", "filings", "memory", "runs", "postings_data", "jobs_by_status"])
def test_the_advice_works_and_nothing_else_is_lost_or_repeated(damaged, table):
    cli = damaged(table)
    home = cli.world.home
    before = (home.path / "hexclaw.db").read_bytes()
    assert "doctor --salvage" in cli("doctor", code=5).stdout
    assert "is damaged" in cli("secret", "list").stderr
    salvaged(cli)
    [kept] = home.path.glob("damaged-*/hexclaw.db")
    assert kept.read_bytes() == before
    assert "ok      database" in cli("doctor", code=5).stdout and not cli("jobs").stderr  # 5: no runner process.
    assert [secret.value for secret in vault.secrets(home, ["TOKEN"])] == ["hunter22"]
    assert "team" in cli("target", "list").stdout and "Story 3" in cli("inbox").stdout
    assert "Herons" in cli("kb", "search", "herons").stdout
    cli("export", cli.folder / "all.jsonl")
    results = next_results(cli)
    assert {job: text.count("Story") for job, text in results.items()} == {"script": 1, "own": 1, "watch": 1}
    assert all("Story 4" in text for text in results.values())


def test_any_one_table_may_be_lost(damaged, home):
    for (table,) in home.db.all("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage"):
        cli = damaged(table)
        salvaged(cli)
        db = cli.world.home.db
        assert (db.value("PRAGMA integrity_check"), db.all("PRAGMA foreign_key_check")) == ("ok", []), table
        assert db.value("SELECT count(*) FROM _sqlite_migrations") == db.value("PRAGMA user_version")
        cli("export", cli.folder / f"{table}.jsonl")


def test_a_file_that_is_cut_short_gives_what_is_left(damaged, tmp_path):
    cli = damaged()
    folder = str(shutil.copytree(cli.world.home.path, tmp_path / "short", ignore=shutil.ignore_patterns("*.db-*")))
    os.truncate(f"{folder}/hexclaw.db", cli.world.home.db_path.stat().st_size * 3 // 4)
    assert "was damaged" in cli("doctor", "--salvage", HEXCLAW_HOME=folder).stdout
    assert "TOKEN" in cli("secret", "list", HEXCLAW_HOME=folder).stdout


def test_without_memory_or_recordings_a_job_that_would_flood_is_paused(damaged):
    cli = damaged("memory", "bodies")
    said = salvaged(cli)
    assert "own is paused" in said and "watch has lost its memory" in said
    assert said.strip() in [each["content"] for each in cli.json("inbox")["messages"]]
    assert next_results(cli) == {}


def test_a_job_whose_script_is_lost_can_be_given_another(damaged, site):
    cli = damaged("versions")
    assert "script is paused" in salvaged(cli)
    cli("edit", "script", "--script", cli.script(watcher(site.url())), "-y")
    cli("resume", "script")
    assert next_results(cli) == {"script": "Story 4"}


def test_the_rows_on_both_sides_of_each_damaged_page_are_kept(damaged, home):
    def two_pages(_, data):
        return [data.index(b"mark %d " % n) // home.db.value("PRAGMA page_size") + 1 for n in (10, 39)]

    for n in range(40):  # Each fills a page.
        home.db.insert("decisions", job_id="j", at=0, decision="d", detail=f"mark {n} " + "x" * 3950)
    cli = damaged("decisions", pages=two_pages)
    salvaged(cli)
    kept = [int(detail.split()[1]) for (detail,) in cli.world.home.db.all("SELECT detail FROM decisions WHERE at = 0")]
    assert set(range(40)) - set(kept) == {10, 39}


def test_a_sound_or_wholly_unreadable_database_is_left_as_it_is(cli, tmp_path):
    assert "not damaged" in cli("doctor", "--salvage", code=1).stderr
    (database := tmp_path / "broken" / "hexclaw.db").parent.mkdir()
    database.write_bytes(b"not a database" * 100)
    assert "backup" in cli("doctor", "--salvage", code=1, HEXCLAW_HOME=str(database.parent)).stderr
    assert (database.read_bytes(), list(database.parent.glob("damaged-*"))) == (b"not a database" * 100, [])
