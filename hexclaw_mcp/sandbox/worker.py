"""The inside of a worker process: take tasks from the pipe, and answer each."""

import gc
import os
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import IO, Any, NoReturn

from hexclaw_mcp import limits
from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.outcomes import Exchange, RunRequest
from hexclaw_mcp.sandbox import messages
from hexclaw_mcp.sandbox.connections import tls_context
from hexclaw_mcp.sandbox.execution import execute
from hexclaw_mcp.sandbox.failures import Failure, out_of_memory
from hexclaw_mcp.sandbox.session import Request, Session
from hexclaw_mcp.sandbox.validation import validate

_STACK_BYTES = 4 * limits.MIB
# Decoding a page makes many objects and next to no cycles.
_OBJECTS_PER_COLLECTION = 20_000


def main() -> None:
    """The entry of a worker that was spawned, not forked: its standard streams are the pipe."""
    writer = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    serve(sys.stdin.buffer, writer)


def warm_up() -> None:
    """Do once, before forking, what every worker's first run would have to do."""
    execute(RunRequest('select("<p>", "p")', now=0), {}, lambda: None)
    with suppress(Refusal):
        tls_context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


def serve(reader: IO[bytes], writer: IO[bytes]) -> NoReturn:
    threading.stack_size(_STACK_BYTES)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    parent = _Parent(writer)
    threads = ThreadPoolExecutor(sys.maxsize)  # The pool decides how many tasks a worker has.
    writer.write(b"\0")
    writer.flush()
    while message := messages.receive(reader):
        kind, number, value = message
        if kind == "post":
            parent.objections.pop(number).set_result(value)
        else:
            threads.submit(parent.answer, number, *value)
    os._exit(0)


class _Parent:
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._lock = threading.Lock()
        self.objections: dict[int, Future[str | None]] = {}

    def answer(self, number: int, action: str, args: tuple[Any, ...]) -> None:
        actions: dict[str, Callable[..., object]] = {
            "run": partial(execute, ask_to_post=partial(self._ask_to_post, number)),
            "validate": validate,
            "call": _call,
            "fetch": _fetch,
        }
        try:
            self._send(("result", number, actions[action](*args)))
        except Refusal as refusal:
            self._send(("result", number, refusal))
        except MemoryError:
            self._send(("result", number, out_of_memory()))
        except BaseException as error:  # A panic in Rust is not an Exception.
            failure = Failure(f"The input could not be processed: {type(error).__name__}: {error}", "crash")
            failure = out_of_memory() if "out of memory" in str(error) else failure
            self._send(("result", number, failure))

    def _ask_to_post(self, number: int) -> None:
        answer = self.objections[number] = Future()
        self._send(("post", number, None))
        if objection := answer.result():
            raise Failure(f"The POST was not sent, because it could not be recorded first: {objection}", "crash")

    def _send(self, message: messages.Message) -> None:
        with self._lock:
            messages.send(self._pipe, message)


def _call(pickled: bytes) -> object:
    function, args = pickle.loads(pickled)
    return function(*args)


def _fetch(url: str, request: RunRequest, variables: dict[str, str]) -> Exchange:
    return Session(request, variables).send(Request("GET", url), request.timeout_s).exchange
