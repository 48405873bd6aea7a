"""Turns the interpreter's reports into a line, a cause and a fix."""

import re

SCRIPT = "script"
SYNTAX_FIX = "Check the brackets, quotes and indentation on this line and the one before"

_FIXES = {
    "keyword `while`": "Starlark has no `while`. Loop over a bounded range: `for page in range(1, 20):`",
    "keyword `(try|except|finally)`": (
        'Starlark has no `try`. Check `resp["status"]`, and read dicts with `.get(key)`'
    ),
    "keyword `is`": "Starlark has no `is`. Write `x == None` or `x != None`",
    "keyword `(import|from)`|`load` is not allowed": (
        "A script cannot `import` or `load`. Use builtins such as `json_decode`, `re_findall` and `now`"
    ),
    "keyword `(raise|assert)`": 'Write `fail("what went wrong")`',
    "keyword `(global|nonlocal)`": "Return the value, or keep it in a dict",
    "keyword `del`": "Write `items.pop(key)`",
    "keyword `(class|with|yield|as)`": "Use plain functions, lists and dicts",
    "Variable `(set|frozenset)` not": "Starlark has no `set`. Use a dict's keys: `{x: True for x in items}`",
    "Variable `(json|re|time|datetime|requests|math)` not": (
        "There are no modules. Use builtins such as `json_decode`, `re_findall`, `now` and `http_get`"
    ),
    "Variable `(true|false|null)` not": "Write `True`, `False` or `None`",
    "Variable `next` not": "Build a list and take `[0]`",
    "Variable `.*` not found": "Define it first, or use a builtin",
    r"`\(iter\)` not supported on type `string`": "Loop over `text.elems()` or `text.splitlines()`",
    "Unsupported format character|inside replacement field": (
        'Formats take no width or precision. Write `format(x, ".2f")` or `format(n, "02d")`'
    ),
    "Not a valid identifier": ('An f-string takes bare names only. Assign the value first, or write `"%s" % value`'),
    "type `dict` has no attribute": 'Read a dict as `item["name"]`',
    "has no attribute": "`dir(value)` lists the methods that it has",
    "Key .* was not found": (
        "Check what the data holds with `print(value.keys())`, or use `.get(key)` if it may be missing"
    ),
    "Index .* out of bound": "Check that the list is not empty before taking from it",
    "extra named parameter": "Pass the argument by position",
    "call stack overflow": "Calls nest 50 deep at most. Use a loop",
    "serde::serialize": "Builtins take text, numbers, lists and dicts. Wrap a range in `list(...)`",
    "mutate an iterable|while iterating": "Loop over a copy: `for x in list(items):`",
    "not supported (for|on) type": "Check for None, and convert with `str(x)` or `parse_number(text)`",
    "unexpected string literal": "Starlark does not join adjacent strings. Put `+` between them",
    "^Parse error": SYNTAX_FIX,
    "^fail: ": "",
    "": "Check the values on this line with `print(...)`",
}
_PLACE = re.compile(rf"^ +(?:\* |--> ){SCRIPT}:(\d+)[,:]", re.MULTILINE)
_CAUSE = re.compile(r"^error: (.*?)(?:, expected one of [^\n]*)?(?:\n +--> \w+:\d+:\d+\n|\Z)", re.MULTILINE | re.DOTALL)


def place(report: str, added_lines: int = 0) -> str:
    """The innermost line of the script that a report names, as the start of a message."""
    lines = _PLACE.findall(report)
    return f"line {int(lines[-1]) - added_lines}: " if lines else ""


def explain(report: str, added_lines: int = 0) -> str:
    found = _CAUSE.search(report)
    cause = (found[1] if found else report).strip()[:1000]
    fix = next(fix for pattern, fix in _FIXES.items() if re.search(pattern, cause))
    if fix.startswith("Starlark has no"):
        return place(report, added_lines) + fix
    return place(report, added_lines) + (f"{cause.rstrip('.?')}. {fix}" if fix else cause.removeprefix("fail: "))
