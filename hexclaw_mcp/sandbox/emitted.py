"""What `emit` takes, and the keys in it that would never reach the person."""

import ast
from typing import Any

from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.sandbox.habits import python_tree

SHAPE = 'Write emit({"status": "success", "data": {"title": ..., "content": ...}})'


def outside_data(result: dict[Any, Any]) -> dict[Any, Any]:
    return {key: value for key, value in result.items() if key not in ("status", "data", "error")}


def beside_content(data: object) -> dict[Any, Any]:
    if not isinstance(data, dict) or "content" not in data:
        return {}
    return {key: value for key, value in data.items() if key not in ("title", "content")}


def check_keys(result: dict[Any, Any], place: str = "") -> None:
    if stray := [*outside_data(result), *beside_content(result.get("data"))]:
        named = ", ".join(map(repr, stray))
        raise Refusal(f"{place}emit has no use for {named}. Put what it holds into the text of content. {SHAPE}")


def check_written_results(script: str) -> None:
    """A trial is often silent, and never takes the branch that has news."""
    nodes = list(ast.walk(python_tree(script)))
    functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
    calls = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "emit"]
    emitted = [argument for call in calls for argument in call.args]
    for value in emitted:
        match value:
            case ast.Call(ast.Name(name)) if name in functions:
                inside = ast.walk(functions.pop(name))
                emitted += [node.value for node in inside if isinstance(node, ast.Return) and node.value]
            case ast.IfExp(_, chosen, otherwise):
                emitted += [chosen, otherwise]
            case ast.Dict() if (result := _outline(value)).get("status") == "success":
                check_keys(result, f"line {value.lineno}: ")


def _outline(value: ast.expr) -> Any:
    """A literal's keys and constants."""
    if isinstance(value, ast.Dict):
        pairs = zip(value.keys, value.values, strict=True)
        return {key.value: _outline(item) for key, item in pairs if isinstance(key, ast.Constant)}
    return value.value if isinstance(value, ast.Constant) else None
