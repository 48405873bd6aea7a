import json
import shutil
import sqlite3
from types import SimpleNamespace

import pytest

from harness.scripts import HELLO, news, watcher
from harness.site import Reply


def faults(cli, **options):
    checks = cli.json("doctor", **{"code": 5} | options)["checks"]
    assert all(check["fix"] for check in checks if check["status"] in ("fault", "warning"))
    return {check["name"]: f"{check['detail']} {check['fix']}" for check in checks if check["status"] == "fault"}


def test_a_new_home_has_no_fault(cli):
    assert faults(cli, code=0) == {}
    assert "Fix: Run `hexclaw-mcp service install`" in cli("doctor").stdout


@pytest.mark.parametrize(
    ("config", "name", "said"),
    [
        ("model = ", "settings", "config.toml"),
        ('timezone = "Mars/Base"', "settings", "Mars/Base"),
        ('model = "some"', "model", "ANTHROPIC_API_KEY"),
        ('agent_command = ["no-such-agent"]', "agent_command", "no-such-agent"),
        ('[targets.team]\nkind = "feishu"', "targets", "url"),
    ],
)
def test_a_bad_setting_is_found(cli, world, config, name, said):
    world.configure(config)
    found = faults(cli, HEXCLAW_TIMEZONE=None if "timezone" in config else "UTC")
    assert list(found) == [name] and said in found[name]


def test_a_damaged_database_is_reported_and_left_as_it_is(cli, tmp_path):
    (database := tmp_path / "broken" / "hexclaw.db").parent.mkdir()
    database.write_bytes(b"not a database" * 100)
    assert list(faults(cli, HEXCLAW_HOME=str(database.parent))) == ["database"]
    assert database.read_bytes() == b"not a database" * 100


@pytest.mark.parametrize("free", [0, 2**40])
def test_a_database_that_only_cannot_be_opened_is_not_called_damaged(cli, monkeypatch, free):
    def cannot_map_its_journal(*_, **__):
        raise sqlite3.OperationalError("disk I/O error")

    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    monkeypatch.setattr(sqlite3, "connect", cannot_map_its_journal)
    first, *_ = found = faults(cli).values()
    assert ("is full" in first and "Free some space" in first) == (not free)
    assert not [word for word in ("damaged", "aside", "backup", "salvage") if word in " ".join(found)]


@pytest.mark.parametrize(("status", "verdict"), [(200, "ok"), (404, "warning"), (401, "fault")])
def test_the_model_is_looked_up_and_no_message_is_sent(cli, world, site, status, verdict):
    world.configure(f'model = "m"\n[targets.team]\nkind = "webhook"\nurl = "{site.url("/hook")}"')
    site["/v1/models/m"] = Reply({"id": "m"}, status)
    access = {"ANTHROPIC_API_KEY": "sk-private", "ANTHROPIC_BASE_URL": site.url("")}
    said = cli("doctor", code=5 if verdict == "fault" else 0, **access).stdout
    assert f"{verdict:<8}model" in said and "sk-private" not in said
    assert [(request.method, request.path) for request in site.requests] == [("GET", "/v1/models/m")]


def test_a_failing_job_and_a_client_that_starts_nothing_are_found(cli, site, user):
    site["/"] = news(1)
    job = cli.start(watcher(site.url()))
    site["/"] = Reply("Gone", 404)
    cli("run", "news", code=3)
    (user / ".claude.json").write_text(json.dumps({"mcpServers": {"hexclaw": {"command": str(user / "gone")}}}))
    found = faults(cli)
    assert f"show {job['id']}" in found["jobs"] and "install claude-code" in found["clients"]


def test_a_saved_variable_is_named_and_can_be_forgotten_even_without_the_key(cli, home):
    cli.start(HELLO)
    cli("pause", "news")
    cli("confirm", "news", HTTPS_PROXY="http://me:private@127.0.0.1:9")
    said = cli("doctor").stdout
    assert "HTTPS_PROXY" in said and "private" not in said
    (home.path / "vault.key").unlink()
    assert "--forget" in faults(cli)["variables"]
    assert "not saved" in cli("doctor", "--forget", "TYPO", code=1).stderr
    said = cli("doctor", "--forget", "https_proxy").stdout
    assert "HTTPS_PROXY" not in said and "HEXCLAW_TIMEZONE" in said


def test_a_trouble_that_holds_up_every_job_is_a_fault(cli, home):
    (home.path / "runner.trouble").write_text("Jobs and messages are held up.")
    assert "held up" in faults(cli)["home"]


def test_a_runner_that_was_down_for_long_is_a_warning(cli, clock):
    cli.start(HELLO)
    clock.advance(3 * 86400)
    [check] = [
        check for check in json.loads(cli("doctor", "--json", code=5).stdout)["checks"] if check["name"] == "home"
    ]
    assert check["status"] == "warning" and "No job ran for 3 days" in check["detail"]


def test_a_second_home_that_is_passed_over_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("hexclaw_mcp.app.doctor.passed_over", lambda: [tmp_path / "other"])
    assert f"{tmp_path / 'other'} holds other jobs" in cli("doctor").stdout
