"""Hold the home's port, or learn that its server already does."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from filelock import FileLock, Timeout

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.errors import Refusal

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Port:
    number: int
    listener: socket.socket | None
    """None if another process serves this home."""

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.number}"


@contextmanager
def claim(home: Home) -> Iterator[Port]:
    """A lock tells our server from a stranger on the port, so no token is ever sent to find out."""
    note = home.path / "http.port"
    with ExitStack() as held:
        with FileLock(home.path / "http.starting"):
            try:
                held.enter_context(FileLock(home.path / "http.lock", blocking=False))
            except Timeout:
                port = Port(int(note.read_text()), None)
            else:
                listener = held.enter_context(_listen(home))
                port = Port(listener.getsockname()[1], listener)
                note.write_text(str(port.number))
        yield port


def _listen(home: Home) -> socket.socket:
    number = home.settings.http_port
    try:
        listener = socket.create_server((LOOPBACK, number))
    except OSError as error:
        raise Refusal(
            f"Cannot listen on port {number}: {error.strerror}. If another program holds it, "
            f"end that one or set another http_port in {home.config}."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
