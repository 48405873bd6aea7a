"""Start the interpreter, watch it, and have the sandbox read its result, so that both engines keep one contract."""

import ast
import json
import os
import re
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core import limits
from hexclaw_mcp.core.children import Child
from hexclaw_mcp.core.errors import Refusal, ScriptError
from hexclaw_mcp.core.hosts import NETWORK_VARIABLES
from hexclaw_mcp.core.outcomes import Outcome, RunRequest
from hexclaw_mcp.sandbox import Sandbox
from hexclaw_mcp.sandbox.failures import out_of_memory, out_of_time, too_large
from hexclaw_mcp.sandbox.python3.secrets import filled, scrubbed
from hexclaw_mcp.sandbox.python3.system import interpreter, zone_variables

_HOST = Path(__file__).with_name("host.py")
_WATCH_S = 0.05
_OUTPUT_BYTES = limits.STATE_BYTES + limits.DOCUMENT_BYTES
ALLOWED_VARIABLES = {
    "PATH", "HOME", "USER", "LANG", "LC_ALL", "TMPDIR", "SYSTEMROOT", "TEMP", "TMP", "USERPROFILE", "APPDATA",
    *map(str.upper, NETWORK_VARIABLES),
}  # fmt: skip
_REPLAY = """
for name, arguments in trigger():
    {"emit": emit, "record": record, "kb_ingest": kb_ingest, "state_set": state_set}[name](*arguments)
"""


def require_enabled(home: Home) -> None:
    if not home.settings.python3_engine:
        raise Refusal(f"The python3 engine is off. Use Starlark, or set python3_engine = true in {home.config}.")


def check_syntax(script: str) -> None:
    """Call it in a worker: a parser can be crashed."""
    try:
        ast.parse(script)
    except SyntaxError as error:
        raise ScriptError(f"line {error.lineno or 1}: {error.msg}. Correct the Python syntax") from None


def submit(sandbox: Sandbox, request: RunRequest, before_start: Callable[[], None]) -> Future[Outcome]:
    """Its effects cannot be seen, so every run counts as one that posted, and none is tried again."""
    future: Future[Outcome] = Future()

    def run() -> None:
        started = time.monotonic()
        try:
            before_start()
            outcome = scrubbed(_run(sandbox, filled(request)), request)
        except Exception as error:
            outcome = Outcome("error", error=str(error))
        future.set_result(replace(outcome, posted=True, duration_ms=(time.monotonic() - started) * 1000))

    Thread(target=run, name="python3", daemon=True).start()
    return future


def _run(sandbox: Sandbox, request: RunRequest) -> Outcome:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        output, report = Path(folder, ".output"), Path(folder, ".report")
        try:
            _interpret(request, output, report)
            done = json.loads(report.read_bytes())
        except Refusal as refusal:
            done = {"error": str(refusal)}
        with output.open("rb") as file:
            printed = file.read(_OUTPUT_BYTES).decode(errors="replace").splitlines()
    logs = "\n".join(printed)[: limits.LOG_BYTES].splitlines()
    if done["error"]:
        return Outcome("error", error=done["error"][:2000], logs=logs)
    calls = done["calls"]
    if all(name != "emit" for name, _ in calls):
        calls.append(("emit", [_printed_result(printed)]))
    outcome = sandbox.run(RunRequest(_REPLAY, request.now, memory=request.memory, trigger=calls))
    return replace(outcome, logs=logs, cause=None, error=re.sub(r"^line \d+: ", "", outcome.error))


def _printed_result(printed: list[str]) -> Any:
    for text in ("\n".join(printed), *printed[-1:]):
        with suppress(ValueError):
            return json.loads(text)
    return {"status": "error", "error": "The script neither called emit nor printed a JSON result"}


def _interpret(request: RunRequest, output: Path, report: Path) -> None:
    state = dict(request.memory.state)
    given = {"script": request.script, "state": state, "trigger": request.trigger, "memory_bytes": limits.MEMORY_BYTES}
    environment = {name: value for name, value in os.environ.items() if name.upper() in ALLOWED_VARIABLES}
    with output.open("wb") as printed:
        process = Child(
            [interpreter(), "-X", "utf8", "-u", _HOST, report],
            stdin=subprocess.PIPE,
            stdout=printed,
            stderr=printed,
            cwd=output.parent,
            env=environment | zone_variables(request.zone, request.now),
        )
    with process:
        assert process.stdin
        try:
            with process.stdin as stdin:
                stdin.write(json.dumps(given).encode())
            _watch(process, request.timeout_s, output)
        finally:
            process.end()
    if not report.exists():
        raise Refusal(f"The interpreter ended with code {process.returncode} before the script did")


def _watch(process: Child, timeout_s: float, output: Path) -> None:
    deadline = time.monotonic() + timeout_s
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_WATCH_S)
            return
        if time.monotonic() > deadline:
            raise out_of_time(timeout_s)
        if process.memory() > limits.MEMORY_BYTES:
            raise out_of_memory()
        if output.stat().st_size > _OUTPUT_BYTES:
            raise too_large("What the script printed", _OUTPUT_BYTES, "Print less")
