"""Keep the HTTP server up while a job waits for a webhook. It is a child, so that it costs nothing otherwise."""

import subprocess
import sys
import time

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.children import Child
from hexclaw_mcp.jobs import notices
from hexclaw_mcp.store import jobs

_RESTART_S = 5
_REFUSED = 1


class Listener:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._server: Child | None = None
        self._port = 0
        self._not_before = 0.0
        self._told = False

    def step(self) -> None:
        if not jobs.any_webhook(self._home.db):
            self.close()
        elif not self._server:
            if time.monotonic() >= self._not_before:
                self._start()
        elif (code := self._server.poll()) is not None or self._port != self._home.settings.http_port:
            self.close()
            if code == _REFUSED:
                self._not_before = time.monotonic() + _RESTART_S
                self._tell_once()

    def close(self) -> None:
        if server := self._server:
            self._server = None
            with server:
                server.end()  # A call is committed before it is answered, so there is nothing to wind down.

    def _start(self) -> None:
        self._port = self._home.settings.http_port
        self._server = Child(
            [sys.executable, "-P", "-m", "hexclaw_mcp", "--home", str(self._home.path), "serve"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def _tell_once(self) -> None:
        if not self._told:
            with self._home.db.transaction():
                for job in jobs.webhooks(self._home.db):
                    notices.alert(self._home, job, "port_taken", port=self._port)
            self._told = True
