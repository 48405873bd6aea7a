"""What `emit` takes, and the keys in it that would never reach the person."""

import ast
from typing import Any

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.sandbox.habits import python_tree

SHAPE = (
    'Write emit({"status": "success", "data": {"title": ..., "content": ...}}), or give "items", each with a "title"'
)


def outside_data(result: dict[Any, Any]) -> dict[Any, Any]:
    return {key: value for key, value in result.items() if key not in ("status", "data", "error")}


def has_items(data: dict[Any, Any]) -> bool:
    """Other data that happens to have the key `items` is delivered as JSON."""
    items = data.get("items")
    is_listed = isinstance(items, list) and all(isinstance(item, dict) and "title" in item for item in items)
    return is_listed and ("content" in data or data.keys() <= {"title", "items", "brief"})


def beside_content(data: object) -> dict[Any, Any]:
    if not isinstance(data, dict) or "content" not in data:
        return {}
    known = ("title", "content", "items", "brief") if has_items(data) else ("title", "content")
    return {key: value for key, value in data.items() if key not in known}


def check_keys(result: dict[Any, Any], place: str = "") -> None:
    if stray := [*outside_data(result), *beside_content(result.get("data"))]:
        named = ", ".join(map(repr, stray))
        raise Refusal(f"{place}emit has no use for {named}. Put what it holds into content or items. {SHAPE}")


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
        outline = {key.value: _outline(item) for key, item in pairs if isinstance(key, ast.Constant)}
        return outline | {"items": []} if "items" in outline else outline
    return value.value if isinstance(value, ast.Constant) else None
