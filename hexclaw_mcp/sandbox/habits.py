"""Python habits that Starlark lacks, found before a run: one may sit in a branch that a trial never takes.

starlark-pyo3 does not show its syntax tree. Starlark's syntax is a subset of Python's, so Python's is used.
"""

import ast
import re
import warnings
from collections.abc import Collection

from hexclaw_mcp.core.errors import ScriptError
from hexclaw_mcp.sandbox.hints import SYNTAX_FIX

_FORMAT = 'Write `format(x, ".2f")` or `format(n, "02d")`, and put the text in with `%s`'
_PERCENT_WIDTH = re.compile(r"%[-+ #.\d(]")
_BRACE_SPEC = re.compile(r"\{\w*:[^{}]*\}")
_METHODS = {
    "sort": "Write `items = sorted(items, key = ...)`",
    "reverse": "Write `items = reversed(items)`",
    "copy": "Write `list(items)` or `dict(item)`",
    "add": "Use a dict's keys as a set: `seen[x] = True`",
    "zfill": 'Write `format(n, "02d")`',
    "ljust": 'Write `format(text, "<10")`',
    "rjust": 'Write `format(text, ">10")`',
    "center": 'Write `format(text, "^10")`',
    "casefold": "Write `text.lower()`",
    "encode": "Builtins take text as it is",
    "json": 'Write `json_decode(resp["body"])`',
    "strftime": 'Build the text from the fields of `now()`, such as `now()["date"]`',
}
_TYPES = {"str", "int", "float", "bool", "list", "dict", "tuple"}


def python_tree(script: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(script.removeprefix("\ufeff"))
    except SyntaxError as error:
        raise ScriptError(f"line {error.lineno or 1}: {error.msg}. {SYNTAX_FIX}") from None
    except (RecursionError, MemoryError):
        raise ScriptError("The script is over the limit of nesting depth. Split its longest expression") from None


def defined_names(nodes: Collection[ast.AST]) -> set[str]:
    """The names that a script gives to anything, in any scope."""
    return (
        {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        | {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        | {node.arg for node in nodes if isinstance(node, ast.arg)}
    )


def check_habits(tree: ast.Module) -> None:
    found = [
        (node.lineno, habit)
        for node in ast.walk(tree)
        if isinstance(node, ast.expr | ast.stmt) and (habit := _habit(node))
    ]
    if found:
        raise ScriptError("line {}: {}".format(*min(found)))


def _habit(node: ast.AST) -> str | None:
    match node:
        case ast.BinOp(op=ast.Pow()) | ast.AugAssign(op=ast.Pow()):
            return "Starlark has no `**`. Write `pow(x, 2)` or `x * x`"
        case ast.GeneratorExp():
            return "Starlark has no generator expressions. Write a list: `any([f(x) for x in items])`"
        case ast.Compare(ops=[_, _, *_]):
            return "Starlark has no chained comparisons. Write `a < b and b < c`"
        case ast.Set() | ast.SetComp():
            return "Starlark has no `set`. Use a list, or a dict's keys: `{x: True for x in items}`"
        case ast.NamedExpr():
            return "Starlark has no `:=`. Assign on a line of its own"
        case ast.Dict(keys=keys) if None in keys:
            return "Starlark has no `{**a}`. Merge dicts with `a | b`"
        case ast.FormattedValue(value=value, format_spec=spec) if spec or not isinstance(value, ast.Name):
            return f"An f-string takes bare names only. {_FORMAT if spec else 'Assign the value first'}"
        case ast.BinOp(ast.Constant(str(text)), ast.Mod()) if _PERCENT_WIDTH.search(text.replace("%%", "")):
            return f"`%` takes no width, precision or name, and a percent sign is `%%`. {_FORMAT}"
        case ast.Compare(ast.Call(ast.Name("type")), _, [ast.Name(name)]) if name in _TYPES:
            return f"`type(x)` is text, and never equals `{name}`. Write `isinstance(x, {name})`"
        case ast.Call(ast.Attribute(value, method), _, keywords):
            return _method_habit(value, method, keywords)
    return None


def _method_habit(value: ast.expr, method: str, keywords: list[ast.keyword]) -> str | None:
    if method in _METHODS:
        return f"Starlark has no `.{method}()`. {_METHODS[method]}"
    if method in ("split", "rsplit") and keywords:
        return f'`{method}` takes no named arguments. Write `text.{method}(",", 1)`'
    if method == "format" and isinstance(value, ast.Constant):
        fields = str(value.value).replace("{{", "")
        return f"`.format()` takes no width or precision. {_FORMAT}" if _BRACE_SPEC.search(fields) else None
    return None
