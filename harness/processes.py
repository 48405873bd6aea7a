"""The installed command, run as users run it: real processes on the real clock."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
from mcp import StdioServerParameters

from harness.world import chat_with

COMMAND = [sys.executable, "-m", "hexclaw_mcp"]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return not is_alive(psutil.Process(pid))
    return True


class Installation:
    def __init__(self, path):
        self.path = path
        self.variables = {"HEXCLAW_HOME": str(path), "HEXCLAW_TIMEZONE": "UTC"}

    def connect(self, **variables):
        return chat_with(StdioServerParameters(command=COMMAND[0], args=COMMAND[1:], env=self.variables | variables))

    def cli(self, *arguments, input=None, **variables):
        return subprocess.run(
            [*COMMAND, *map(str, arguments)],
            input=input,
            env=os.environ | self.variables | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    def runner(self):
        """The runner's process, if one is alive."""
        with suppress(OSError, ValueError, psutil.NoSuchProcess):
            process = psutil.Process(json.loads((self.path / "runner.json").read_text())["pid"])
            return process if is_alive(process) else None
        return None

    def close(self):
        if self.path.exists():
            self.cli("stop")
