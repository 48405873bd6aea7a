import os
import sys

import pytest
from hypothesis import settings

from hexclaw_mcp.home import Home
from hexclaw_mcp.sandbox import Sandbox
from tests.clock import Clock
from tests.model_server import ModelServer
from tests.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    """Tests see none of the developer's settings, keys, proxies or desktop."""
    for name in list(os.environ):
        if name.upper().startswith(("HEXCLAW_", "ANTHROPIC_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    if sys.platform != "linux":  # There a desktop is taken for granted.
        for module in ("delivery", "delivery.outages"):
            monkeypatch.setattr(f"hexclaw_mcp.{module}.has_desktop", lambda: False)
    monkeypatch.setenv("HEXCLAW_TIMEZONE", "UTC")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def home(tmp_path, clock):
    return Home(tmp_path / "home", clock)


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def other_site():
    with Site() as site:
        yield site


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def world(home, clock, sandbox):
    from tests.world import World

    world = World(home, clock, sandbox)
    yield world
    world.runner.runner.close()


@pytest.fixture
def chat(world):
    with world.connect() as chat:
        yield chat


@pytest.fixture
def model(monkeypatch):
    with Site() as site:
        monkeypatch.setenv("HEXCLAW_MODEL", "scripted")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test-0123456789")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", site.url(""))
        yield ModelServer(site)


@pytest.fixture
def installation(tmp_path):
    from tests.processes import Installation

    installation = Installation(tmp_path / "installed")
    yield installation
    installation.close()
