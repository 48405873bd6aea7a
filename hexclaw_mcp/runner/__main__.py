"""Start the runner as nobody's child, so that a host which ends its server's process tree does not end it."""

import os
import subprocess
import sys
from contextlib import suppress

if sys.platform == "win32":
    if "--detached" not in sys.argv:
        command = [*sys.orig_argv, "--detached"]
        # A host's job object may forbid breaking away; the runner then lives as long as the host.
        for flags in (subprocess.CREATE_BREAKAWAY_FROM_JOB, 0):
            with suppress(OSError):
                subprocess.Popen(command, creationflags=flags | subprocess.CREATE_NO_WINDOW)
                break
        sys.exit()
elif os.fork():
    os._exit(0)

from hexclaw_mcp.home import Home
from hexclaw_mcp.runner.process import serve

serve(Home())
