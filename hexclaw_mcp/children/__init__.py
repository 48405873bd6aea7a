"""A program that we start, with all that it starts in turn."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import psutil

NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""The creation flag without which Windows opens a console for a child."""


class _ProcessGroup:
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


if sys.platform == "win32":
    from hexclaw_mcp.children.windows import SUSPENDED
    from hexclaw_mcp.children.windows import JobObject as _Family

    _OPTIONS = {"creationflags": NO_WINDOW | SUSPENDED}
else:
    _Family = _ProcessGroup
    _OPTIONS: dict[str, Any] = {"start_new_session": True}


class Child(Popen[bytes]):
    """It and its descendants end at `end`, or when this process dies."""

    def __init__(self, command: Sequence[str | Path], **options: Any) -> None:
        super().__init__(command, **options, **_OPTIONS)
        try:
            self._family = _Family(self.pid)
        except BaseException:
            with self:
                super().kill()
            raise

    def kill(self) -> None:
        self._family.kill()

    def end(self) -> int:
        """Kill whatever is left, also descendants that have a session of their own. Gives the exit code."""
        import psutil

        for member in reversed(self._tree()):
            with suppress(psutil.Error):
                member.kill()
        self.kill()
        self._family.close()
        return self.wait()

    def memory(self) -> int:
        """Resident bytes of the whole tree."""
        import psutil

        with suppress(psutil.Error):
            return sum(member.memory_info().rss for member in self._tree())
        return 0

    def _tree(self) -> "list[psutil.Process]":
        import psutil

        with suppress(psutil.Error):
            if self.poll() is None:
                leader = psutil.Process(self.pid)
                return [leader, *leader.children(recursive=True)]
        return []
