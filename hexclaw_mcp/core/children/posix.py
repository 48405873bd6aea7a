"""Holding a child's descendants together on Linux and macOS."""

import os
import signal
import sys
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen

assert sys.platform != "win32"


class ProcessGroup:
    """A child deep in native code never notices that we have died. So a shell waits for that, and kills the group."""

    def __init__(self, leader: int) -> None:
        self._leader = leader
        guard = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{leader}"]
        self._guard = Popen(guard, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, env={}, start_new_session=True)

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._leader, signal.SIGKILL)  # The group outlives a leader that has ended.

    def close(self) -> None:
        with self._guard:
            self._guard.kill()
