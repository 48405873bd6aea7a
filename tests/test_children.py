import subprocess
import sys

import pytest

from harness.processes import eventually, has_ended
from hexclaw_mcp.core.children import Child

SLEEPER = "import os, time; print(os.getpid(), flush=True); time.sleep(100)"
STARTS_A_SLEEPER = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {SLEEPER!r}], stdout=sys.stdout)"


@pytest.mark.parametrize("then", ["", ".wait()"], ids=["that has ended", "that still runs"])
def test_ending_a_child_ends_what_it_started(then):
    with Child([sys.executable, "-c", STARTS_A_SLEEPER + then], stdout=subprocess.PIPE) as child:
        sleeper = int(child.stdout.readline())
        if not then:
            child.wait()
        assert not has_ended(sleeper)
        child.end()
    eventually(lambda: has_ended(sleeper), 20)


def test_children_and_theirs_end_when_we_are_killed():
    program = f"""
import sys
from hexclaw_mcp.core.children import Child
child = Child([sys.executable, "-c", {STARTS_A_SLEEPER + ".wait()"!r}], stdout=sys.stdout)
child.wait()
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        sleeper = int(parent.stdout.readline())
        parent.kill()
    eventually(lambda: has_ended(sleeper), 20)
