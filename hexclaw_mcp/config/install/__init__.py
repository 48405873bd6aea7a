"""This program in the files of others: a chat client's config, and the system's list of what starts at login."""

import shutil
import sys
import sysconfig

SERVER = "hexclaw"


def own_command() -> list[str]:
    """How to start this very installation, whatever the PATH and the working folder."""
    program = shutil.which("hexclaw-mcp", path=sysconfig.get_path("scripts"))
    return [program] if program else [sys.executable, "-P", "-m", "hexclaw_mcp"]
