"""Worker processes from the parent's side: starting them, talking to them and seeing them end."""

import os
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

from hexclaw_mcp.children import NO_WINDOW
from hexclaw_mcp.sandbox import messages
from hexclaw_mcp.sandbox.failures import Failure, out_of_memory
from hexclaw_mcp.sandbox.messages import Message

NUMBER = struct.Struct("i")
FORK = 0
"""The fork server answers FORK and a socket with a pid, and a pid with how that worker ended."""

_ROOT = Path(__file__).parents[2]
_STACK_OVERFLOW = {-signal.SIGSEGV, -getattr(signal, "SIGBUS", signal.SIGSEGV), 0xC00000FD}
# Rust aborts when an allocation fails. The large numbers are how Windows spells these two deaths.
_ALLOCATION_FAILED = {-signal.SIGABRT, 0xC0000409}


def _python(module: str, **options: Any) -> subprocess.Popen[bytes]:
    # -P keeps the current directory off the import path.
    code = f"import sys; sys.path.append({str(_ROOT)!r}); from hexclaw_mcp.sandbox.{module} import main; main()"
    return subprocess.Popen([sys.executable, "-P", "-c", code], stderr=subprocess.DEVNULL, **options)


@dataclass(frozen=True, slots=True)
class Child:
    pid: int
    reader: IO[bytes]
    writer: IO[bytes]
    kill: Callable[[], None]
    reap: Callable[[], int]


def spawn() -> Child:
    """Start a worker from nothing, where there is no fork."""
    process = _python("worker", stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=NO_WINDOW)
    assert process.stdin and process.stdout
    return Child(process.pid, process.stdout, process.stdin, process.kill, process.wait)


class _ForkServer:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._socket, theirs = socket.socketpair()
        with theirs:
            self.process = _python("forkserver", stdin=theirs, stdout=subprocess.DEVNULL, start_new_session=True)

    def fork(self) -> Child:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            pid = self._ask(FORK, theirs.fileno())
            reader, writer = ours.makefile("rb"), ours.makefile("wb")
        return Child(pid, reader, writer, lambda: os.kill(pid, signal.SIGKILL), lambda: self._ask(pid))

    def _ask(self, number: int, *descriptors: int) -> int:
        with self._lock:
            socket.send_fds(self._socket, [NUMBER.pack(number)], descriptors)
            if not (answer := self._socket.recv(NUMBER.size)):
                raise ConnectionError("the fork server has ended")
        return int(NUMBER.unpack(answer)[0])

    def close(self) -> None:
        self._socket.close()
        self.process.wait()


class Launcher:
    """Starts workers, and keeps a fork server for just as long as any of them lives."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._server: _ForkServer | None = None
        self._users: set[threading.Thread] = set()

    def enter(self, user: threading.Thread) -> None:
        # Without the lock, which is held while a server starts: submitting a run never waits.
        self._users.add(user)

    def launch(self) -> Child:
        if not hasattr(os, "fork"):
            return spawn()
        with self._lock:
            if self._server:
                with suppress(OSError):
                    return self._server.fork()
                self._server.close()
            self._server = _ForkServer()
            return self._server.fork()

    def leave(self, user: threading.Thread) -> None:
        with self._lock:
            if self._server and self._users == {user}:
                self._server.close()
                self._server = None
            self._users.remove(user)

    def wait(self) -> None:
        for user in self._users.copy() - {threading.current_thread()}:
            user.join()


class Process:
    """One worker. No method waits for it; the callbacks come on a thread of its own."""

    def __init__(
        self,
        launcher: Launcher,
        on_message: Callable[["Process", Message], None],
        on_exit: Callable[["Process", Failure], None],
    ) -> None:
        self.ready_at: float | None = None
        self.killed = False
        self._child: Child | None = None
        self._lock = threading.Lock()
        self._outbox: SimpleQueue[Message | None] = SimpleQueue()
        self._on_message = on_message
        thread = threading.Thread(target=self._live, args=(launcher, on_exit), name="sandbox-read", daemon=True)
        launcher.enter(thread)
        thread.start()

    def send(self, message: Message) -> None:
        self._outbox.put(message)

    def kill(self) -> None:
        with self._lock, suppress(OSError):
            self.killed = True
            if self._child:
                self._child.kill()

    def usage(self) -> tuple[int, float]:
        """Resident bytes, and seconds of CPU so far."""
        import psutil

        with suppress(psutil.Error):
            if child := self._child:
                process = psutil.Process(child.pid)
                return process.memory_info().rss, sum(process.cpu_times()[:2])
        return 0, 0

    def _live(self, launcher: Launcher, on_exit: Callable[["Process", Failure], None]) -> None:
        try:
            failure = _death(self._converse(launcher.launch()))
        except Exception as error:
            failure = Failure(
                f"A sandbox worker failed: {error}. If it happens again, run `hexclaw-mcp doctor`", "crash"
            )
        on_exit(self, failure)
        launcher.leave(threading.current_thread())

    def _converse(self, child: Child) -> int:
        self._child = child
        threading.Thread(target=self._write, args=(child.writer,), name="sandbox-write", daemon=True).start()
        try:
            # A worker's first byte says that it has started.
            if not self.killed and child.reader.read(1):
                self.ready_at = time.monotonic()
                while message := messages.receive(child.reader):
                    self._on_message(self, message)
        finally:
            self.kill()
            with self._lock:
                self._child = None  # Once it is reaped, its pid may be another's.
            self._outbox.put(None)
            child.reader.close()
            code = child.reap()
        return code

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while message := self._outbox.get():
                messages.send(pipe, message)


def _death(code: int) -> Failure:
    if code in _ALLOCATION_FAILED:
        return out_of_memory()
    if code in _STACK_OVERFLOW:
        return Failure(
            "Stopped at the limit of nesting depth. Split long or deeply nested expressions and values",
            "limit",
        )
    return Failure(f"The sandbox worker ended unexpectedly (exit code {code}). Run it again", "crash")
