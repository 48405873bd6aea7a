"""Places in a script's source, and edits that leave the rest of it as its author wrote it."""

import ast
import re
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from hexclaw_mcp.sandbox.habits import python_tree

_OPENING = re.compile(r"""(r?)('''|\"\"\"|'|")""")
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r"}


class Splice(NamedTuple):
    """Offsets count bytes of UTF-8, as the parser does."""

    start: int
    end: int
    text: str


def edited(script: str, edits: Iterable[Splice]) -> str:
    """Insertions at one place keep the order in which they are given."""
    source = script.encode()
    for start, end, text in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        source = source[:start] + text.encode() + source[end:]
    return source.decode()


def filters_in(script: str) -> list[str]:
    """Each condition on the rows of a loop, by its constants. Keys are left out, since a site may rename them."""
    source = Source(script)
    tests = {test for node in source.nodes if isinstance(node, ast.comprehension) for test in node.ifs}
    loops = (node for node in source.nodes if isinstance(node, ast.For))
    tests |= {node.test for loop in loops for node in ast.walk(loop) if isinstance(node, ast.If)}
    constants = ([node for node in ast.walk(test) if isinstance(node, ast.Constant)] for test in tests)
    return sorted(repr([node.value for node in each if not source.is_key(node)]) for each in constants)


class Source:
    def __init__(self, script: str) -> None:
        self.nodes = list(ast.walk(python_tree(script)))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self._bytes = script.removeprefix("\ufeff").encode()
        self.first = len(script.encode()) - len(self._bytes)
        self._lines = list(accumulate(map(len, self._bytes.splitlines(keepends=True)), initial=self.first))

    def start(self, node: ast.expr) -> int:
        return self._lines[node.lineno - 1] + node.col_offset

    def end(self, node: ast.expr) -> int:
        return self._lines[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)

    def past(self, node: ast.expr) -> int:
        """Where the subscript or attribute that follows a node starts, which may be beyond parentheses."""
        rest = self._bytes[self.end(node) - self.first :]
        return self.end(node) + len(rest) - len(rest.lstrip(b") \t\r\n\\"))

    def text(self, node: ast.expr) -> str:
        return self._bytes[self.start(node) - self.first : self.end(node) - self.first].decode()

    def replacing(self, node: ast.expr, text: str) -> Splice:
        return Splice(self.start(node), self.end(node), text)

    def spelled(self, value: str | int, like: ast.expr) -> str:
        """A literal for the value, in the style of another. What a page put in the value stays text."""
        if isinstance(value, int):
            return str(value)
        opening = _OPENING.match(self.text(like))
        raw, quote = opening.groups() if opening else ("", '"')
        if quote[0] in value and len(quote) == 1 and not {'"', "'"} <= set(value):
            quote = "'" if quote == '"' else '"'
        if raw and value.isprintable() and not re.search(rf"""{quote[0]}|\\["']|\\$""", value):
            return f"r{quote}{value}{quote}"
        return quote + value.translate(str.maketrans(_ESCAPES | {quote[0]: f"\\{quote[0]}"})) + quote

    def requery(self, argument: ast.expr, old: str, new: str) -> Splice | None:
        """Change the one literal that makes an argument `old`, so that it is `new`."""
        whole = [node for node in self.nodes if isinstance(node, ast.Constant) and node.value == old]
        for scope in (self._feeding(argument), whole, self.nodes):
            edits = [edit for node in scope if (edit := self._changing(node, old, new))]
            if edits:
                return edits[0] if len(set(edits)) == 1 else None
        return None

    def _feeding(self, argument: ast.expr) -> list[ast.AST]:
        """The nodes of an expression, and of what is assigned to the names in it."""
        nodes = list(ast.walk(argument))
        assignments = [node for node in self.nodes if isinstance(node, ast.Assign)]
        for node in nodes:
            for assignment in assignments[:]:
                if isinstance(node, ast.Name) and node.id in map(ast.unparse, assignment.targets):
                    assignments.remove(assignment)
                    nodes += ast.walk(assignment.value)
        return nodes

    def _changing(self, node: ast.AST, old: str, new: str) -> Splice | None:
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value):
            return None
        head, found, tail = old.partition(node.value)
        if not (found and new.startswith(head) and new[len(head) :].endswith(tail)) or self.is_key(node):
            return None
        return self.replacing(node, self.spelled(new[len(head) : len(new) - len(tail)], node))

    def is_key(self, node: ast.Constant) -> bool:
        parent = self.parents[node]
        is_got = isinstance(parent, ast.Call) and getattr(parent.func, "attr", "") == "get" and node is parent.args[0]
        return is_got or isinstance(parent, ast.Subscript | ast.JoinedStr) or node in getattr(parent, "keys", ())
