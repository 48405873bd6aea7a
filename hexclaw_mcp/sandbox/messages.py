"""What crosses the pipe between the pool and a worker."""

import pickle
from typing import IO, Any, Literal

Kind = Literal["ready", "task", "post", "result"]
"""A worker sends `post` to ask leave for a run's first POST, and is answered in kind."""

Message = tuple[Kind, int, Any]
"""The number is that of the task, or in `ready` the worker's pid."""


def send(pipe: IO[bytes], message: Message) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def receive(pipe: IO[bytes]) -> Message | None:
    """The next message, or None once the other side is gone."""
    try:
        message: Message = pickle.load(pipe)
    except (EOFError, OSError, pickle.UnpicklingError):
        return None
    return message
