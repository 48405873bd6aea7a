"""The marker before a page's JSON, where a script looks for it as plain text: by `split`, `find`, `in` and the like."""

import ast
import json
import re
from collections.abc import Sequence

from hexclaw_mcp.core.outcomes import Exchange
from hexclaw_mcp.repair.rules import patterns
from hexclaw_mcp.repair.rules.source import Source, Splice

_PLAIN = re.compile(r"(?:\\\W|[^\\.^$*+?{}\[\]|()])+")


def renamed(script: str, before: Sequence[Exchange], after: Sequence[Exchange]) -> list[Splice]:
    source = Source(script)
    texts = {node: node.value for node in source.nodes if isinstance(node, ast.Constant) and type(node.value) is str}
    pages = [(old.body, new.body) for old, new in zip(before, after, strict=False)]
    edits = []
    for marker in dict.fromkeys(texts.values()):
        successors = {_successor(marker, old, new) for old, new in pages if marker in old and marker not in new}
        if len(successors) == 1 and (successor := successors.pop()):
            places = [node for node, text in texts.items() if text == marker]
            edits += [source.replacing(node, source.spelled(successor, node)) for node in places]
            edits += [source.replacing(node, str(len(successor))) for node in _offsets(source, len(marker))]
    return edits


def _successor(marker: str, old: str, new: str) -> str | None:
    """The marker is mended as the pattern that would read the same JSON."""
    rest = old.partition(marker)[2].lstrip()
    try:
        value, end = json.JSONDecoder().raw_decode(rest)
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict | list):
        return None
    closing = re.split(r"\w", rest[end : end + 3])[0]
    tail = rf"\s*(\{rest[0]}.*?\{rest[end - 1]}){re.escape(closing)}"
    pattern = patterns.mended(f"(?s){re.escape(marker)}{tail}", [old], [new]) or ""
    head = pattern.removeprefix("(?s)").removesuffix(tail)
    return re.sub(r"(?s)\\(.)", r"\1", head) if _PLAIN.fullmatch(head) else None


def _offsets(source: Source, length: int) -> list[ast.expr]:
    """The marker's length written as a number, as in `body[start + 9:end]`."""
    sums = (node for node in source.nodes if isinstance(node, ast.BinOp | ast.AugAssign) and type(node.op) is ast.Add)
    terms = (term for node in sums for term in ast.iter_child_nodes(node))
    return [term for term in terms if isinstance(term, ast.Constant) and term.value == length]
