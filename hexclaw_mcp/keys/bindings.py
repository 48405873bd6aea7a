"""What a script's strings are bound to, passed as and joined into, going by its syntax tree.

Starlark's syntax is part of Python's. Python's parser raises on a script that is too deep, where Starlark's crashes.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise, product

from hexclaw_mcp.keys import signs

_UNKNOWN = " "
_MOST_VALUES = 100
_MOST_CHARS = 500_000  # A few lines can double a string again and again.
_SLOT = re.compile(r"(%[sd]|\{\w*\})")
_ESCAPE = re.compile(r"""\\[\\"']|\\(?![\r\n])""")
_KEEP_THEIR_ARGUMENT = {"str", "url_encode", "quote", "quote_plus"}
_KEEP_THEIR_STRING = {"strip", "lstrip", "rstrip", "encode", "decode", "split", "splitlines"}
_SEVERAL = re.compile(r"(?i)(?<!s)s$|_?\d+$")


def spelled_out(script: str) -> list[str]:
    """Lines such as `name = "value"`, one for each value that a name may have, if the script parses."""
    lines: dict[str, None] = {}
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        # Python warns of an escape that it does not know, and no key holds one.
        for line in _Bindings(ast.parse(_ESCAPE.sub(" ", script))).lines():
            lines[line] = None
    return list(lines)


class _Bindings:
    """Scopes and branches are ignored: a name may have any value that it is given anywhere."""

    def __init__(self, tree: ast.AST) -> None:
        self._nodes = sorted(ast.walk(tree), key=lambda node: getattr(node, "lineno", 0))
        self._functions = {node.name: node.args for node in self._nodes if isinstance(node, ast.FunctionDef)}
        self._bound: dict[str, list[ast.expr]] = defaultdict(list)
        self._values: dict[str, list[str]] = {}
        self._room = _MOST_CHARS
        for node in self._nodes:
            for name, value in self._bindings(node):
                self._bound[name].append(value)

    def lines(self) -> Iterator[str]:
        for name in list(self._bound):
            label = name.strip("[]")
            for value in self._of_name(name):
                yield from self._joined([f'{label} = "'], [value.strip()], ['"'])
                if _SEVERAL.search(label) and signs.is_random(value):
                    yield from self._joined([f'{_SEVERAL.sub("", label)} = "'], [value.strip()], ['"'])
            for pair in self._bound[name]:
                if isinstance(pair, ast.Tuple):
                    yield from self._pairs(label, pair.elts)
        operands = {node.left for node in self._nodes if isinstance(node, ast.BinOp)}
        for node in self._nodes:
            if isinstance(node, ast.BinOp | ast.JoinedStr | ast.Call) and node not in operands:
                yield from self._of(node)
            if isinstance(node, ast.Call):
                yield from self._pairs(_name_of(node.func), node.args)
            elif isinstance(node, ast.Tuple):
                yield from self._pairs("", node.elts)

    def _pairs(self, name: str, values: Sequence[ast.expr]) -> Iterator[str]:
        """A header and its value, or a user and a password."""
        for first, second in pairwise(values):
            yield from self._joined([f'{name}("'], self._of(first), ['", "'], self._of(second), ['")'])

    def _bindings(self, node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    yield from _unpacked(target, value)
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
                yield from _unpacked(target, value)
            case ast.AugAssign(target, op, value):
                yield _name_of(target), ast.BinOp(target, op, value)
            case ast.For(target, value) | ast.comprehension(target, value):
                for each in value.elts if isinstance(value, ast.List | ast.Tuple) else [value]:
                    yield from (_if_random(*pair) for pair in _unpacked(target, each))
            case ast.keyword(str(name), value):
                yield f"[{name}]", value
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if isinstance(key, ast.Constant):
                        yield f"[{key.value!s}]", value
            case ast.arguments(args=named, defaults=defaults, kwonlyargs=by_keyword, kw_defaults=their_defaults):
                pairs = [*zip(named[::-1], defaults[::-1], strict=False), *zip(by_keyword, their_defaults, strict=True)]
                yield from ((each.arg, default) for each, default in pairs if default)
            case ast.Call(ast.Name(name), values, keywords) if name in self._functions:
                passed = zip(self._functions[name].args, values, strict=False)
                yield from (_if_random(each.arg, value) for each, value in passed)
                yield from ((each.arg, each.value) for each in keywords if each.arg)

    def _of_name(self, name: str) -> list[str]:
        if name not in self._values:
            self._values[name] = []  # A name that is built from itself sees the values that it has had so far.
            for value in self._bound.get(name, ()):
                self._values[name] = _some([*self._of(value), *self._values[name]])
        return self._values[name]

    def _of(self, node: ast.expr) -> list[str]:
        return _some(self._possible(node)) or [_UNKNOWN]

    def _possible(self, node: ast.expr) -> Iterable[str]:
        match node:
            case ast.Constant(str(text)):
                return [text]
            case ast.Constant(bytes(data)):
                return [data.decode()]
            case ast.Name() | ast.Attribute() | ast.Subscript(_, ast.Constant(str())):
                return self._of_name(_name_of(node))
            case ast.Subscript(inner) | ast.FormattedValue(inner):
                return self._of(inner)
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts) | ast.Dict(_, parts):
                # What is listed under "tokens" or "keys" is mostly coins and fields.
                return (text for part in parts for text in self._of(part) if signs.is_random(text))
            case ast.IfExp(_, one, other):
                return self._of(one) + self._of(other)
            case ast.BoolOp(_, parts):
                return (text for part in parts for text in self._of(part))
            case ast.JoinedStr(parts):
                return self._joined(*map(self._of, parts))
            case ast.BinOp(left, ast.Add(), right):
                return self._joined(self._of(left), self._of(right))
            case ast.BinOp(left, ast.Mod(), right):
                return self._filled(left, right.elts if isinstance(right, ast.Tuple) else [right])
            case ast.Call(ast.Attribute(template, "format"), values):
                return self._filled(template, values)
            case ast.Call(ast.Attribute(inner, method)) if method in _KEEP_THEIR_STRING:
                return self._of(inner)
            case ast.Call(function, [inner, *_]) if _name_of(function) in _KEEP_THEIR_ARGUMENT:
                return self._of(inner)
            case ast.Call(function, [_, default]) if _name_of(function) in ("get", "getenv", "state_get"):
                return filter(signs.is_random, self._of(default))
        return []

    def _filled(self, template: ast.expr, arguments: Sequence[ast.expr]) -> Iterator[str]:
        values = {str(place): self._of(each) for place, each in enumerate(arguments)}
        for text in self._of(template):
            parts = [[part] for part in _SLOT.split(text)]
            for place, [slot] in enumerate(parts[1::2]):
                name = slot[1:-1] or str(place)
                parts[2 * place + 1] = values.get(name) or self._of_name(f"[{name}]") or [_UNKNOWN]
            yield from self._joined(*parts)

    def _joined(self, *parts: list[str]) -> Iterator[str]:
        for pieces in islice(product(*parts), _MOST_VALUES):
            self._room -= sum(map(len, pieces))
            if self._room < 0:
                raise MemoryError
            yield "".join(pieces)


def _name_of(node: ast.expr) -> str:
    """A field or a keyword is in brackets, to keep it apart from a variable."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
        case ast.Subscript(_, ast.Constant(str(field))):
            return f"[{field}]"
    return ""


def _unpacked(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(target, ast.Tuple | ast.List) and isinstance(value, ast.Tuple | ast.List):
        for pair in zip(target.elts, value.elts, strict=False):
            yield from _unpacked(*pair)
    else:
        yield _name_of(target), value


def _if_random(name: str, value: ast.expr) -> tuple[str, ast.expr]:
    """A parameter called `token` is often given a coin, so its value is judged as one in a list is."""
    return name, value if signs.is_certain(name) else ast.List([value], ast.Load())


def _some(values: Iterable[str]) -> list[str]:
    return list(islice(dict.fromkeys(values), _MOST_VALUES))
