"""A process that imports everything once, then forks a worker whenever the parent asks."""

import ctypes
import gc
import os
import resource
import signal
import socket
import sys
from typing import NoReturn

from hexclaw_mcp import limits
from hexclaw_mcp.sandbox import worker
from hexclaw_mcp.sandbox.processes import FORK, NUMBER

_PR_SET_PDEATHSIG = 1


def main() -> None:
    parent = socket.socket(fileno=sys.stdin.fileno())
    try:
        worker.warm_up()
        gc.freeze()  # Collections would otherwise copy the shared pages into every worker.
        _serve(parent)
    finally:
        # The parent is gone, and a worker deep in native code would never notice. This group is ours alone.
        os.killpg(os.getpid(), signal.SIGKILL)


def _serve(parent: socket.socket) -> None:
    while True:
        request, descriptors, _, _ = socket.recv_fds(parent, NUMBER.size, 1)
        if not request:
            return
        (number,) = NUMBER.unpack(request)
        if number == FORK:
            with socket.socket(fileno=descriptors[0]) as pipe:
                answer = os.fork() or _become_worker(parent, pipe)
        else:
            answer = os.waitstatus_to_exitcode(os.waitpid(number, 0)[1])
        parent.sendall(NUMBER.pack(answer))


def _become_worker(parent: socket.socket, pipe: socket.socket) -> NoReturn:
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), parent.fileno())
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform == "linux":  # Elsewhere the pool's watch is the only cap on memory.
            resource.setrlimit(resource.RLIMIT_DATA, (limits.MEMORY_BYTES, limits.MEMORY_BYTES))
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        worker.serve(pipe.makefile("rb"), pipe.makefile("wb"))
    finally:
        os._exit(1)
