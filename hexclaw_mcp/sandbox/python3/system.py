"""What differs between machines for a python3 job: which interpreter runs it, and how it learns its time zone."""

import os
import shutil
import subprocess
import sys
from datetime import datetime
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

from hexclaw_mcp.core.children import NO_WINDOW
from hexclaw_mcp.core.zones import machine_zone

_PROBE_S = 60


def interpreter() -> str:
    """The first Python 3 on the PATH that really runs, or else our own."""
    for name in ("python3", "python", "py"):
        for folder in filter(None, os.get_exec_path()):
            if (found := shutil.which(name, path=folder)) and Path(found).is_absolute() and _is_python3(found):
                return found
    return sys.executable


@cache
def _is_python3(program: str) -> bool:
    """Windows and macOS come with a `python3` that only offers to install one."""
    probe = [program, "-c", "import sys; sys.exit(sys.version_info[0] != 3)"]
    try:
        done = subprocess.run(probe, input=b"", capture_output=True, timeout=_PROBE_S, creationflags=NO_WINDOW)
    except OSError:
        return False
    return done.returncode == 0


def zone_variables(zone: str, now: float) -> dict[str, str]:
    if sys.platform != "win32":
        return {"TZ": zone}
    if zone == machine_zone():
        return {}
    # Windows knows no zone by name: TZ is three letters and the distance west of Greenwich.
    offset = f"{datetime.fromtimestamp(now, ZoneInfo(zone)):%z}"
    return {"TZ": f"LOC{'-' if offset[0] == '+' else '+'}{offset[1:3]}:{offset[3:5]}"}
