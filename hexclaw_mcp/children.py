"""A program that we started in a session of its own, with all that it has started in turn."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from subprocess import Popen
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""The creation flag without which Windows opens a console for a child."""


def end_tree(process: Popen[bytes]) -> None:
    import psutil

    for member in _tree(process):
        with suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)  # The group outlives a leader that has ended.
    process.wait()


def tree_memory(process: Popen[bytes]) -> int:
    import psutil

    with suppress(psutil.Error):
        return sum(member.memory_info().rss for member in _tree(process))
    return 0


def _tree(process: Popen[bytes]) -> "list[psutil.Process]":
    import psutil

    with suppress(psutil.Error):
        if process.poll() is None:
            leader = psutil.Process(process.pid)
            return [leader, *leader.children(recursive=True)]
    return []
