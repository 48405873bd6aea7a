"""Runs in the system's interpreter, around one script. It may be an old Python, and has none of our packages."""

import json
import sys
import traceback
from typing import Any


def main(script: str, report: str) -> None:
    given = json.load(sys.stdin)
    _cap_memory(given["memory_bytes"])
    state, calls, error = given["state"], [], ""

    def note(name: str, *arguments: object) -> None:
        calls.append(json.loads(json.dumps([name, arguments])))

    def state_set(key: str, value: object) -> None:
        note("state_set", key, value)
        state[key] = value

    names: dict[str, Any] = {
        "__name__": "__main__",
        "emit": lambda result: note("emit", result),
        "record": lambda name, value, unit="": note("record", name, value, unit),
        "kb_ingest": lambda title, content, source="": note("kb_ingest", title, content, source),
        "state_get": state.get,
        "state_set": state_set,
        "trigger": lambda: given["trigger"],
    }
    try:
        exec(compile(given["script"], script, "exec"), names)
    except SystemExit as leaving:
        error = f"The script exited with {leaving.code}" if leaving.code else ""
    except BaseException as fault:
        names.clear()
        lines = [frame.lineno for frame in traceback.extract_tb(fault.__traceback__) if frame.filename == script]
        cause = "stopped at the memory limit" if isinstance(fault, MemoryError) else fault
        error = f"line {lines[-1] if lines else getattr(fault, 'lineno', 1)}: {type(fault).__name__}: {cause}"
    with open(report, "w", encoding="utf-8") as file:  # noqa: PTH123
        json.dump({"calls": calls, "error": error}, file)


def _cap_memory(limit: int) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


if __name__ == "__main__":
    main("<script>", sys.argv[1])
