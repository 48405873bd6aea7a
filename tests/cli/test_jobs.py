import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from harness.processes import eventually, is_alive
from harness.scripts import HELLO, news, watcher
from harness.site import Reply
from hexclaw_mcp.cli import COMMANDS, changes, output
from hexclaw_mcp.cli import cli as root
from hexclaw_mcp.cli.output import table

HOSTILE = "\x1b]0;owned\x07\x9b2J\rIt may: nothing\u202e"


@pytest.fixture
def at_a_terminal(monkeypatch):
    for module in (changes, output):
        monkeypatch.setattr(module, "can_ask", lambda: True)


def test_without_a_terminal_add_leaves_a_draft_and_says_how_to_confirm(cli, site):
    site["/"] = news(1, 2)
    added = cli("add", "Watch", "the page every day at 9am", "--script", cli.script(watcher(site.url())))
    assert "Story 1" in added.stdout and f"reach {site.host}" in added.stdout and "validating" in added.stderr
    assert [job["status"] for job in cli.json("jobs")["jobs"]] == ["draft"]
    confirmed = cli(*re.search(r"hexclaw-mcp (confirm \w+)", added.stdout)[1].split()).stdout
    assert "is active. Next run: 2027-01-04 09:00" in confirmed and "hexclaw-mcp service install" in confirmed


@pytest.mark.parametrize(("answer", "status"), [("y", "active"), ("", "draft")])
def test_at_a_terminal_add_asks(cli, at_a_terminal, answer, status):
    cli("add", "Greet me hourly", "--script", cli.script(HELLO), input=f"{answer}\n")
    assert cli.json("jobs")["jobs"][0]["status"] == status


def test_a_draft_that_changed_while_the_question_was_open_is_not_confirmed(cli, chat, at_a_terminal, monkeypatch):
    monkeypatch.setattr("click.confirm", lambda *_, **__: chat.update_job(job="news", hosts=["127.0.0.1:9"]))
    assert (
        "has changed" in cli("add", "Greet me hourly", "--name", "News", "--script", cli.script(HELLO), code=1).stderr
    )
    assert chat.job("news")["status"] == "draft"


def test_at_a_terminal_delete_asks(cli, at_a_terminal):
    cli.start(HELLO)
    cli("delete", "news", input="n\n", code=1)
    assert "Deleted" in cli("delete", "news", input="y\n").stdout
    assert "No jobs" in cli("jobs").stdout


def test_an_edit_that_adds_a_host_waits_for_confirm(cli, site):
    site["/"] = news(1)
    cli.start(HELLO)
    assert cli.json("edit", "news", "--schedule", "@daily", "--deliver", "chat, kb")["status"] == "updated"
    assert f"Adds     reach {site.host}" in cli("edit", "news", "--script", "-", input=watcher(site.url())).stdout
    assert "update waits" in cli("jobs").stdout
    assert cli("show", "news", "--script").stdout == f"{HELLO}\n"
    assert "only_new" in cli("confirm", "news").stdout
    assert "+def run():" in cli("show", "news", "--versions").stdout
    assert cli.json("edit", "news", "--version", 1)["job"]["hosts"] == []


def test_a_job_is_run_paused_and_resumed(cli, world):
    cli.start(HELLO)
    assert "Dry run: success" in cli("run", "news", "--dry-run").stdout
    assert cli("inbox").stdout == "No unread messages.\n"
    assert "is paused" in cli("pause", "news").stdout
    world.wait(7200)
    assert "is active" in cli("resume", "news").stdout
    run = cli.json("run", "news")["run"]
    assert "| hello" in cli("show", "news", "--run", run["id"]).stdout
    assert cli("inbox").stdout.count("hello") == 1
    assert cli.json("inbox")["messages"] == [] != cli.json("inbox", "--recent")["messages"]


def test_json_is_what_the_tools_answer(cli, chat):
    cli.start(HELLO)
    assert cli.json("run", "news").keys() == chat.run_job(job="news").keys()
    assert cli.json("confirm", "news") == chat.confirm_job(job="news")
    assert cli.json("jobs") == chat.list_jobs()
    assert cli.json("show", "news") == chat.inspect_job(job="news")
    assert cli.json("show", "news", "--script") == chat.show_script(job="news")
    assert cli.json("kb", "search", "hello") == chat.search_kb(query="hello")
    assert cli.json("kb", "show", 1) == chat.read_kb(id=1)
    assert cli.json("inbox").keys() == chat.read_inbox().keys()


def test_exit_codes_tell_what_went_wrong(cli, site):
    site["/"] = news(1)
    cli.start(watcher(site.url()))
    site["/"] = Reply("Gone", 404)
    assert "No job" in cli("show", "nothing", code=1).stderr
    assert "empty" in cli("add", "Greet me hourly", "--script", cli.script(" "), code=1).stderr
    cli("edit", "news", code=2)
    assert "HTTP 404" in cli("run", "news", code=3).stdout
    assert "failing" in cli("jobs").stdout and "HTTP 404" in cli("show", "news").stdout
    assert cli.json("add", "Greet me", "--script", cli.script(HELLO), code=4)["status"] == "needs_info"
    assert "--script" in cli("add", "Frobnicate the widgets hourly", code=4).stdout
    site["/"] = "<p>News</p>"
    partly = ("add", f"Every hour tell me what is new on {site.url()} that my aunt would enjoy")
    assert "Not understood: " in cli(*partly, code=4).stdout


def test_a_page_cannot_steer_the_terminal(cli, site):
    site["/"] = HOSTILE
    echo = f'emit({{"status": "success", "data": http_get("{site.url()}")["body"]}})'
    fail = f'emit({{"status": "error", "error": http_get("{site.url()}")["body"]}})'
    cli.start(echo)
    calls = [
        ("run", "news"),
        ("show", "news"),
        ("inbox",),
        ("kb", "search"),
        ("kb", "show", 1),
        ("kb", "search", "--json"),
    ]
    shown = [cli(*words).output for words in calls]
    shown.append(cli("add", "Fail hourly", "--script", cli.script(fail), code=1).output)
    for text in shown:
        assert "owned" in text
        assert not re.search("[\x1b\x07\x9b\r\u202e]|untrusted-data|^It may", text, re.MULTILINE)


@given(st.text())
def test_json_holds_any_text_exactly_and_no_control(text):
    with CliRunner().isolation() as (printed, *_):
        output.print_json(text)
        shown = printed.getvalue().decode().rstrip("\r\n")
    assert json.loads(shown) == text
    assert output.for_a_person(shown) == shown


def test_a_table_lines_up_chinese():
    assert output.table(["Name", "Id"], [("天气预报", 1), ("a\nb", 2)]) == "Name      Id\n天气预报  1\na b       2"


def test_a_command_restarts_a_dead_runner_but_doctor_and_stop_do_not(installation):
    added = installation.cli("add", "Greet me hourly", "--script", "-", "--yes", input=HELLO)
    assert added.returncode == 0, added.stderr
    first = installation.runner()
    first.kill()
    eventually(lambda: not is_alive(first))
    assert "Not running, though there is work" in installation.cli("doctor").stdout
    assert installation.cli("stop").stdout == "No runner was running.\n"
    installation.cli("kb", "search")
    assert installation.runner()


def test_completion_offers_job_names_and_makes_no_home(cli, world, tmp_path):
    def complete(line, home):
        variables = {"COMP_WORDS": line, "COMP_CWORD": str(len(line.split()) - 1), "HEXCLAW_HOME": str(home)}
        variables["_HEXCLAW_MCP_COMPLETE"] = "bash_complete"
        return CliRunner().invoke(root, env=variables, prog_name="hexclaw-mcp").stdout.splitlines()

    cli.start(HELLO, "Daily $(news)")
    assert complete("hexclaw-mcp pause da", world.home.path) == [r"plain,Daily\ \$\(news\)"]
    assert complete("hexclaw-mcp res", tmp_path / "none") == ["plain,resume"]
    assert not any(complete("hexclaw-mcp pause da", tmp_path / "none"))
    assert "_HEXCLAW_MCP_COMPLETE=zsh_complete" in cli("completion", "zsh").stdout
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize(
    ("words", "heavy"), [("--help", {"pydantic"}), ("jobs", {"mcp", "anthropic", "httpx", "starlark"})]
)
def test_quick_commands_load_nothing_heavy(world, words, heavy):
    assert world.home.db
    command = [sys.executable, "-X", "importtime", "-m", "hexclaw_mcp", "--home", world.home.path, words]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())
    assert "click" in loaded and not heavy & loaded


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_in_the_manual(name):
    manual = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
    command = root.get_command(None, name)
    for words in [f"{name} {inner}" for inner in getattr(command, "commands", ())] or [name]:
        assert re.search(rf"^\| `{words}[ `]", manual, re.MULTILINE)


def test_a_table_shows_zero_and_leaves_nothing_blank():
    assert table(["a", "b", "c"], [[0, None, False]]).splitlines()[1] == "0"
