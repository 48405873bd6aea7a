import os
import subprocess
import sys
import threading

import pytest

from hexclaw_mcp.atomic import replacing
from hexclaw_mcp.home import Home, default_path, passed_over
from hexclaw_mcp.runner.control import Control
from tests.processes import eventually
from tests.scripts import HELLO
from tests.systems import only_on_windows

pytestmark = only_on_windows

REDIRECTED = "Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Local/hexclaw-mcp"


@pytest.fixture
def profile(tmp_path, monkeypatch):
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "Local"))
    return tmp_path


def test_a_new_home_lies_outside_the_folders_that_a_packaged_app_redirects(profile):
    (profile / "Local/hexclaw-mcp").mkdir(parents=True)
    assert (Home().path, passed_over()) == (profile / ".hexclaw-mcp", [])


@pytest.mark.parametrize("place", ["Local/hexclaw-mcp", REDIRECTED])
@pytest.mark.parametrize("file", ["hexclaw.db", "config.toml"])
def test_an_existing_home_is_still_found(profile, place, file):
    (Home(profile / place).path / file).touch()
    assert (default_path(), passed_over()) == (profile / place, [])


def test_of_two_existing_homes_both_use_the_chats_and_the_other_is_named(profile):
    assert all(Home(profile / place).db for place in ("Local/hexclaw-mcp", REDIRECTED))
    assert (default_path(), passed_over()) == (profile / REDIRECTED, [profile / "Local/hexclaw-mcp"])


@pytest.mark.parametrize(
    ("line", "arguments"),
    [
        (r"C:\tools\new\agent.exe -p", [r"C:\tools\new\agent.exe", "-p"]),
        (
            r'"C:\Program Files\O' + "'" + r'Neil\a.exe" --in="D:\a b"',
            [r"C:\Program Files\O'Neil\a.exe", r"--in=D:\a b"],
        ),
        (r"'\\server\share\a.exe' " + r'"{\"a\": 1}"', [r"\\server\share\a.exe", '{"a": 1}']),
    ],
)
def test_a_command_line_keeps_its_backslashes(home, monkeypatch, line, arguments):
    monkeypatch.setenv("HEXCLAW_AGENT_COMMAND", line)
    assert home.settings.agent_command == arguments


def test_a_file_is_replaced_once_its_reader_has_let_go(tmp_path):
    path = tmp_path / "config.json"
    path.write_bytes(b"old")
    reader = path.open()
    with replacing(path) as file:
        file.write(b"new")
        threading.Timer(0.5, reader.close).start()
    assert path.read_bytes() == b"new"


def test_the_runner_leaves_the_job_object_of_a_client_that_forbids_it(installation):
    with installation.connect() as chat:
        chat.start(HELLO, "@daily")
        started = Control(Home(installation.path)).presence()
    assert not started.ends_with_client
    assert installation.runner().pid == started.pid


def test_a_runner_that_cannot_leave_it_still_runs_and_says_so(installation, monkeypatch):
    with installation.connect() as chat:
        chat.start(HELLO, "@daily")
    installation.cli("stop")
    monkeypatch.setattr("hexclaw_mcp.children.windows.run_outside_jobs", lambda *_: False)
    control = Control(Home(installation.path))
    control.wake()
    assert control.presence().ends_with_client


def test_the_login_tasks_python_without_a_console_runs_jobs(installation):
    with installation.connect() as chat:
        job = chat.start(HELLO, "@daily")
    installation.cli("stop")
    pythonw = sys.executable.replace("python.exe", "pythonw.exe")
    with subprocess.Popen(
        [pythonw, "-P", "-m", "hexclaw_mcp", "runner"], env=os.environ | installation.variables
    ) as task:
        try:
            runner = eventually(installation.runner)
            assert "hello" in installation.cli("run", job).stdout
            assert installation.runner() == runner
        finally:
            task.kill()


def test_a_command_takes_its_words_as_typed_and_prints_them_whatever_the_code_page(installation, tmp_path):
    for name in ("一.md", "二.md"):
        (tmp_path / name).write_text(f"Note {name}", encoding="utf-8")
    assert installation.cli("kb", "add", tmp_path / "*.md").stdout.count("Added") == 2
    text = "pa$$word, 100%% of %PATH% in 上海 ✓"
    installation.cli("kb", "add", "--text", text, "--title", "Typed")
    assert text in installation.cli("kb", "show", 3, PYTHONIOENCODING="cp437").stdout
