"""What the use cases work with."""

import os
from typing import Protocol

from hexclaw_mcp import upgrades
from hexclaw_mcp.app.flights import Flights
from hexclaw_mcp.config.environment import WAKE_ID
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core import limits
from hexclaw_mcp.runner import distress
from hexclaw_mcp.runner.control import Control, Presence, has_work
from hexclaw_mcp.sandbox import Sandbox


class RunnerControl(Protocol):
    def wake(self) -> None: ...
    def await_listener(self) -> None: ...
    def presence(self) -> Presence | None: ...


class App:
    """`patience_s` is how long a call waits for slow work before it answers that the work goes on."""

    def __init__(
        self,
        home: Home,
        sandbox: Sandbox | None = None,
        runner: RunnerControl | None = None,
        patience_s: float = limits.CALL_S,
    ) -> None:
        self.home = home
        self.sandbox = sandbox or Sandbox()
        self.runner = runner or Control(home)
        self.patience_s = patience_s
        self.flights = Flights()
        self.wake_id = os.environ.get(WAKE_ID) or None
        """Set for an unattended agent, which may act for this wake-up alone."""

    def wake_runner(self) -> None:
        if has_work(self.home) or (self.home.path / distress.FILE).exists():  # Only a runner takes that back.
            self.runner.wake()

    def revive_runner(self) -> None:
        """Start the runner if there is work and none is running, or an older version is."""
        if not self.home.path.exists():  # Only a call that has something to store may make it again.
            return
        presence = self.runner.presence()
        if not self.wake_id and (presence is None or presence.is_outdated):
            self.wake_runner()
            upgrades.at_start(self.home)  # With nothing to run, there is no runner to do it.
