import json
import os
import plistlib
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from mcp import StdioServerParameters

from hexclaw_mcp import __version__
from hexclaw_mcp.installing.clients import CLIENTS
from hexclaw_mcp.installing.services import service_for
from tests.managers import stand_in
from tests.scripts import HELLO
from tests.systems import WINE, not_on_windows, only_on_linux
from tests.world import chat_with

ROOT = Path(__file__).parents[2]
ANALYZE = shutil.which("systemd-analyze")
AWKWARD = 'my "100%" $HOME & 家'
SETTINGS = {"linux": ".config", "darwin": "Library/Application Support", "win32": "."}[sys.platform]

needs_a_stand_in = not_on_windows("Windows would find its real schtasks before a stand-in")


@pytest.fixture(autouse=True)
def managers(tmp_path, monkeypatch):
    return stand_in(tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("client", "path", "section"),
    [
        ("claude-desktop", f"{SETTINGS}/Claude/claude_desktop_config.json", "mcpServers"),
        ("claude-code", ".claude.json", "mcpServers"),
        ("cursor", ".cursor/mcp.json", "mcpServers"),
        ("vscode", f"{SETTINGS}/Code/User/mcp.json", "servers"),
    ],
)
def test_each_client_gets_this_installation_and_this_home(cli, home, user, client, path, section):
    cli("install", client, "--no-service")
    entry = json.loads((user / path).read_text())[section]["hexclaw"]
    assert Path(entry["command"]).is_absolute() and os.access(entry["command"], os.X_OK)
    assert entry["env"] == {"HEXCLAW_HOME": str(home.path)}


@not_on_windows("Links need a privilege there, and files have no mode")
def test_all_else_in_the_file_is_kept(cli, user):
    others = {
        "note": "天气 \ud83d",
        "big": 2**70,
        "mcpServers": {"other": {"command": "x"}, "hexclaw": {"env": {"A": "b"}}},
    }
    real = user / "dotfiles.json"
    real.write_bytes(b"\xef\xbb\xbf" + json.dumps(others, indent="\t").replace("\n", "\r\n").encode())
    real.chmod(0o640)
    (user / ".claude.json").symlink_to(real)
    cli("install", "claude-code", "--no-service")
    once = real.read_bytes()
    cli("install", "claude-code", "--no-service")
    after = json.loads(once.decode())
    assert after["mcpServers"].pop("hexclaw")["env"]["A"] == others["mcpServers"].pop("hexclaw")["env"]["A"]
    assert after == others and real.read_bytes() == once
    assert once.startswith(b"{\r\n\t") and real.stat().st_mode & 0o777 == 0o640
    assert {path.name for path in user.iterdir()} == {"dotfiles.json", ".claude.json"}


@pytest.mark.parametrize(
    "written", [b'{"a": 1,', b"// mine\n{}", b"[]", b'{"mcpServers": []}', b'{"a":1,"a":2}', b'"\xe9"']
)
def test_a_config_that_cannot_be_parsed_is_left_alone(cli, user, written):
    (user / ".claude.json").write_bytes(written)
    assert '"hexclaw": {' in cli("install", "claude-code", "--no-service", code=1).stderr
    assert (user / ".claude.json").read_bytes() == written


def test_a_packaged_claude_desktop_gets_the_file_that_it_reads(user):
    private = user / "Packages" / "Claude_abc" / "LocalCache" / "Roaming" / "Claude"
    private.mkdir(parents=True)
    assert CLIENTS["claude-desktop"].config().parent == private


@pytest.mark.skipif(WINE, reason="Installed from Linux, the command has no .exe")
def test_the_example_config_starts_the_server(tmp_path, monkeypatch):
    entry = json.loads((ROOT / "claude_desktop_config.example.json").read_text())["mcpServers"]["hexclaw"]
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"))
    variables = {"HEXCLAW_HOME": str(tmp_path / "example")}
    with chat_with(StdioServerParameters(**entry, env=variables)) as chat:
        assert chat.list_jobs()["jobs"] == []


@only_on_linux
def test_a_job_warns_of_a_reboot_until_the_service_is_installed(cli, chat, managers):
    cli.start(HELLO)
    assert "hexclaw-mcp service install" in chat.confirm_job(job="news").text
    cli("service", "install")
    assert "--user enable" in managers.read_text()
    assert chat.list_jobs()["runner"]["starts_at_login"] and not chat.confirm_job(job="news")["note"]
    assert "Removed" in cli("service", "remove").stdout
    assert not chat.list_jobs()["runner"]["starts_at_login"]
    assert "No service" in cli("service", "remove").stdout


@needs_a_stand_in
def test_installing_for_a_client_starts_the_runner_at_login_unless_told_not_to(cli, home, managers):
    assert "after a reboot none runs" in cli("install", "cursor", "--no-service").stdout
    assert not managers.exists()
    assert "The runner starts at login" in cli("install", "cursor").stdout
    assert service_for(home.path).is_installed


@needs_a_stand_in
@pytest.mark.parametrize("system", [{"FAIL": "No bus"}, {"PATH": "/nowhere"}])
def test_without_a_service_manager_the_client_is_installed_and_the_cost_is_said(cli, home, system):
    said = cli("install", "cursor", **system).stdout
    assert "could not be set up" in said and "after a reboot none runs" in said
    assert CLIENTS["cursor"].entry() and not service_for(home.path).file.exists()


@needs_a_stand_in
def test_a_runner_that_is_tied_to_the_chat_is_said_to_be_until_the_service_is_installed(cli, chat, world):
    tied = replace(world.runner.presence(), ends_with_client=True)
    world.runner.presence = lambda: tied
    cli.start(HELLO)
    assert "Jobs stop when this chat's app closes" in chat.confirm_job(job="news").text
    assert "Jobs stop when this chat's app closes" in chat.list_jobs().text
    chat.start_at_login()
    assert "Jobs stop" not in chat.confirm_job(job="news").text + chat.list_jobs().text


@needs_a_stand_in
def test_a_service_that_the_system_refuses_is_not_left_behind(cli, home, managers):
    assert "No bus" in cli("service", "install", code=1, FAIL="No bus").stderr
    assert not service_for(home.path).file.exists()


@pytest.mark.skipif(not ANALYZE, reason="systemd is not installed")
def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "test.service"
    unit.write_bytes(service_for(tmp_path / AWKWARD).definition())
    verdict = subprocess.run([ANALYZE, "verify", unit], capture_output=True, text=True)
    assert verdict.returncode == 0 and "test.service" not in verdict.stderr


@needs_a_stand_in
def test_launchd_is_given_the_runner_and_its_home(tmp_path, managers):
    service = service_for(tmp_path / AWKWARD, "darwin")
    service.install()
    agent = plistlib.loads(service.file.read_bytes())
    assert agent["ProgramArguments"][-1] == "runner"
    assert agent["EnvironmentVariables"] == {"HEXCLAW_HOME": str(tmp_path / AWKWARD)}
    assert f"launchctl bootstrap gui/{os.getuid()} {service.file}" in managers.read_text()
    assert service.remove() and not service.is_installed


@needs_a_stand_in
def test_the_task_scheduler_is_given_the_runner_and_its_home(tmp_path, managers):
    service = service_for(tmp_path / "R&D 家", "win32")
    service.install()
    assert ElementTree.parse(service.file).findtext(".//{*}Arguments").endswith(f'--home "{tmp_path}/R&D 家" runner')
    assert service.remove() and f"schtasks /Delete /TN {service.name}" in managers.read_text()


def test_the_bundle_holds_a_server_that_starts(tmp_path):
    subprocess.run([sys.executable, ROOT / "packaging" / "build_mcpb.py", tmp_path], check=True)
    ZipFile(tmp_path / f"hexclaw-mcp-{__version__}.mcpb").extractall(unpacked := tmp_path / "unpacked")
    arguments = json.loads((unpacked / "manifest.json").read_text())["server"]["mcp_config"]["args"]
    server = StdioServerParameters(
        command=sys.executable, args=arguments[arguments.index("python") + 1 :], cwd=unpacked
    )
    with chat_with(server) as chat:
        assert "create_job" in {tool.name for tool in chat.tools()}
