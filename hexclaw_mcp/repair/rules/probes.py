"""The places where a script reads a page, and probes that show in a trace what it read at each."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hexclaw_mcp.core.outcomes import Call
from hexclaw_mcp.pages.embedded import Path
from hexclaw_mcp.repair.rules.source import Source, Splice

# The parameters that hold the query and the text, and the position of the first.
_LOOKUPS = {"select": ("css", "html", 1), "re_findall": ("pattern", "text", 0)}
_MARK = "probe:"
_PROBES = f"""\
_probed = {{}}
def _probe_call(site, builtin):
    def call(*args, **kwargs):
        state_set("{_MARK}", site)
        return builtin(*args, **kwargs)
    return call
def _probe_value(site, value):
    _probed[site] = _probed.get(site, 0) + 1
    is_response = type(value) == "dict" and "error_kind" in value
    if type(value) in ("dict", "list") and not is_response and _probed[site] <= 200:
        only_new([value], key = lambda _: "", scope = "{_MARK}%d" % site)
    return value
"""


@dataclass(frozen=True)
class Step:
    node: ast.expr
    literal: ast.expr
    key: str | int


@dataclass(frozen=True)
class Chain:
    """Constant keys applied to a value, as in `base["a"][0].get("b")`; or the `key` of an `only_new`."""

    base: ast.expr
    steps: tuple[Step, ...]
    is_identity: bool = False

    @property
    def path(self) -> Path:
        return tuple(step.key for step in self.steps)


def queries_in(source: Source) -> dict[int, tuple[ast.Call, ast.expr]]:
    """Each call of a lookup with its selector or pattern. A site is the number of a node."""
    return {
        site: (node, query)
        for site, node in enumerate(source.nodes)
        if isinstance(node, ast.Call)
        and (lookup := _LOOKUPS.get(getattr(node.func, "id", "")))
        and (query := _argument(node, lookup[0], lookup[2]))
    }


def chains_in(source: Source) -> dict[int, Chain]:
    chains: dict[int, Chain] = {}
    taken: set[ast.AST] = set()
    for site, node in enumerate(source.nodes):
        if isinstance(node, ast.JoinedStr):
            taken.update(ast.walk(node))
        for literal, chain in _identities(node):
            chains[source.nodes.index(literal)] = chain
        steps: list[Step] = []
        while node not in taken and (link := _link(node)):
            taken.add(node)
            node, step = link
            steps.insert(0, step)
        if isinstance(node, ast.expr) and any(isinstance(step.key, str) for step in steps):
            chains[site] = Chain(node, tuple(steps))
    return chains


def _link(node: ast.AST) -> tuple[ast.expr, Step] | None:
    match node:
        case (
            ast.Subscript(value=base, slice=ast.Constant(value=str(key) | int(key)) as literal, ctx=ast.Load())
            | ast.Call(func=ast.Attribute(value=base, attr="get"), args=[ast.Constant(value=str(key)) as literal, *_])
        ):
            return base, Step(node, literal, key)
    return None


def _identities(node: ast.AST) -> Iterator[tuple[ast.expr, Chain]]:
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "only_new":
        items, key = _argument(node, "items", 0), _argument(node, "key", 1)
        for literal in getattr(key, "elts", [key]):
            if items and key and isinstance(literal, ast.Constant) and isinstance(literal.value, str):
                yield literal, Chain(items, (Step(key, literal, literal.value),), is_identity=True)


def _argument(call: ast.Call, name: str, position: int) -> ast.expr | None:
    named = (keyword.value for keyword in call.keywords if keyword.arg == name)
    return call.args[position] if position < len(call.args) else next(named, None)


def probed(script: str) -> list[Splice]:
    source = Source(script)
    wraps = [(call.func, f"_probe_call({site}, ") for site, (call, _) in queries_in(source).items()]
    wraps += [(chain.base, f"_probe_value({site}, ") for site, chain in chains_in(source).items()]
    edits = [Splice(source.first, source.first, _PROBES)]
    for node, opening in sorted(wraps, key=lambda wrap: -source.end(wrap[0])):
        start, end = source.start(node), source.end(node)
        edits += [Splice(start, start, f"{opening}("), Splice(end, end, "))")]
    return edits


@dataclass(frozen=True)
class Lookup:
    site: int
    builtin: str
    query: str


class Trace:
    """What a probed script read in one run."""

    def __init__(self, trace: list[Call]) -> None:
        self.values: dict[int, list[Any]] = defaultdict(list)
        """What each chain was applied to."""
        self.documents: list[Any] = []
        """What lookups and json_decode gave."""
        self.items = 0
        self._inputs: dict[Lookup, list[str]] = defaultdict(list)
        site = 0
        for call in trace:
            scope = str(call.arguments.get("scope"))
            if call.builtin == "state_set" and call.arguments["key"] == _MARK:
                site = call.arguments["value"]
            elif call.builtin == "only_new" and scope.startswith(_MARK):
                self.values[int(scope.removeprefix(_MARK))] += call.arguments["items"]
            elif call.builtin == "only_new":
                self.items += len(call.arguments["items"])
            elif call.builtin == "json_decode":
                self.documents.append(call.result)
            elif call.builtin in _LOOKUPS:
                query, text = (call.arguments[name] for name in _LOOKUPS[call.builtin][:2])
                text = text.get("html", "") if isinstance(text, dict) else text
                self._inputs[Lookup(site, call.builtin, query)].append(text)
                self.documents.append(call.result)

    def lookups(self) -> dict[Lookup, list[str]]:
        """The texts of each lookup. A run may stop at its first row, so a row brings the rest of its list."""
        columns = {text: column for column in self._columns() for text in column}
        return {
            lookup: list(dict.fromkeys([*texts, *columns.get(texts[0], ())])) for lookup, texts in self._inputs.items()
        }

    def _columns(self) -> Iterator[list[str]]:
        for rows in self.documents:
            if isinstance(rows, list) and len(rows) > 1:
                yield [row for row in rows if isinstance(row, str)]
                for field in ("text", "html"):
                    yield [row[field] for row in rows if isinstance(row, dict) and isinstance(row.get(field), str)]
