import json
import os

import pytest
from click.testing import CliRunner

from harness.world import World
from hexclaw_mcp.app import context
from hexclaw_mcp.cli import cli as root
from hexclaw_mcp.config.home import Home


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """A user's folder of the test's own, so that no real client config or service is touched."""
    folder = tmp_path / "user"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "WIN_PD_OVERRIDE_APPDATA"):
        monkeypatch.setenv(name, str(folder))
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    return folder


class Unclosed:
    """The sandbox that all tests share."""

    def __init__(self, sandbox):
        self.sandbox = sandbox

    def __getattr__(self, name):
        return getattr(self.sandbox, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass


class Terminal:
    """The command, called in this process on a World's clock and runner."""

    def __init__(self, world, folder):
        self.world, self.folder = world, folder

    def __call__(self, *words, code=0, input=None, **variables):
        world = self.world
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Home.__init__, "__defaults__", (None, world.clock))
            patch.setattr(context, "Control", lambda _: world.runner)
            patch.setattr(context, "Sandbox", lambda: Unclosed(world.app.sandbox))
            variables = {"HEXCLAW_HOME": str(world.home.path)} | variables
            result = CliRunner().invoke(root, list(map(str, words)), input, variables, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)

    def script(self, source):
        (self.folder / "script.star").write_text(source, encoding="utf-8")
        return self.folder / "script.star"

    def start(self, script, name="News", *options):
        return self.json("add", "Watch it hourly", "--name", name, "--script", self.script(script), "-y", *options)[
            "job"
        ]


@pytest.fixture
def cli(world, tmp_path):
    return Terminal(world, tmp_path)


@pytest.fixture
def elsewhere(tmp_path, clock, sandbox):
    """The command on a second home."""
    world = World(Home(tmp_path / "elsewhere", clock), clock, sandbox)
    yield Terminal(world, tmp_path)
    world.runner.runner.close()
