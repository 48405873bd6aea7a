import os
from datetime import datetime

import pytest
from hypothesis import settings

from hexclaw_mcp.home import Home
from tests.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


class Clock:
    """Time that moves only when a test moves it. Starts on a Monday."""

    def __init__(self):
        self.set("2027-01-04T08:00:00+00:00")

    def __call__(self):
        return self.now

    def set(self, moment):
        self.now = datetime.fromisoformat(moment).timestamp()

    def advance(self, seconds):
        self.now += seconds


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    """Tests see none of the developer's settings, keys, proxies or desktop."""
    for name in list(os.environ):
        if name.upper().startswith(("HEXCLAW_", "ANTHROPIC_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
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
