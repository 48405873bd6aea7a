"""Most scripts only hand a page on to a builtin. For those, a large body need never be copied into Starlark."""

import ast
from functools import lru_cache

from hexclaw_mcp.core.errors import ScriptError
from hexclaw_mcp.sandbox.builtins import BUILTINS, REQUESTS
from hexclaw_mcp.sandbox.habits import defined_names, python_tree


@lru_cache(maxsize=64)
def only_passes_bodies(script: str) -> bool:
    """Whether every response is only indexed by literals, and every body is only an argument of a builtin."""
    try:
        flow = _Flow(python_tree(script))
    except ScriptError:
        return False
    mentions = [name for name in flow.names if name.id in REQUESTS]
    calls = [flow.parents[name] for name in mentions]
    if [call.func for call in calls if isinstance(call, ast.Call)] != mentions:
        return False
    for response in (use for call in calls for use in flow.uses(call)):
        match flow.parents[response]:
            case ast.Subscript(slice=ast.Constant("body")) as body:
                if not all(map(flow.is_read_by_builtin, flow.uses(body))):
                    return False
            case ast.Subscript(slice=ast.Constant()):
                pass
            case _:
                return False
    return True


class _Flow:
    def __init__(self, tree: ast.Module) -> None:
        self.parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
        self.names = [node for node in self.parents if isinstance(node, ast.Name)]
        self._own = defined_names(self.parents)

    def calls(self, call: ast.Call) -> str:
        """The name that is called, unless the script may have redefined it."""
        return call.func.id if isinstance(call.func, ast.Name) and call.func.id not in self._own else ""

    def uses(self, value: ast.AST) -> list[ast.AST]:
        """Where a value goes: the expression itself or, if it is given a name, each mention of that name."""
        match self.parents[value]:
            case ast.Assign(targets=[ast.Name(given)]):
                mentions = [name for name in self.names if name.id == given]
                return [
                    name
                    for name in mentions
                    if isinstance(name.ctx, ast.Load) or isinstance(self.parents[name], ast.AugAssign)
                ]
        return [value]

    def is_read_by_builtin(self, value: ast.AST) -> bool:
        call = self.parents[value]
        builtin = BUILTINS.get(self.calls(call)) if isinstance(call, ast.Call) and value in call.args else None
        return builtin is not None and builtin.reads_pages
