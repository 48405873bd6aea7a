"""Keys in a script's source, which is read as text: only a worker may parse it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from hexclaw_mcp.core.secret_names import SECRET_MARK
from hexclaw_mcp.keys.places import Key, keys_in

_STRING = re.compile(r"""#.*|(?P<prefix>\b[rf])?(?P<quote>"{3}|'{3}|["'])(?:\\[\s\S]|[^\\])*?(?:(?P=quote)|\\?\Z)""")
_CONSTANT = re.compile(
    r"""(?m)^[ \t]*(?P<name>\w+)(?:: *str)?[ \t]*=[ \t]*(["'])(?P<value>[^\s"'\\]{6,2000})\2[ \t\r]*(?:#.*)?$"""
)
_USE = re.compile(r"""\{(?P<field>\w+)\}|(?<![\w"'./?&-])(?P<name>\w++)(?![ ]*=|["'])""")
_MOST_USES = 10  # Bounds how far the text can grow.
_SLOT = re.compile(r"%[sd]|\{\d?\}")
_FORMATTED = re.compile(r"""(?P<text>["'][^"'\n]{0,500}["'])(?: *% *\(?|\.format\()(?P<arguments>[^()\n}]*)\)?""")
_JOINT = re.compile(r"""["'](?:\s*\+\s*(?:url_encode\()?|(?<=[ =]["'])\s+)["']""")


def keys_in_script(script: str) -> list[Key]:
    """Those in its strings and comments, also where only the use of a variable shows that it holds one."""
    strings = list(_STRING.finditer(script))
    in_strings = bytearray(len(script))
    for string in strings:
        in_strings[string.start() : string.end()] = b"\1" * len(string[0])
    found = {key.start: key for key in keys_in(script) if in_strings[key.start]}
    plain = _spelled_out(script)
    spelled_out = {plain[key.start : key.end]: key for key in keys_in(plain)}
    for string in strings:
        start, value = string.start() + 1, string[0][1:-1]
        if string["quote"] and value in spelled_out:
            found[start] = replace(spelled_out[value], start=start, end=start + len(value))
    return sorted(found.values(), key=lambda key: key.start)


def _spelled_out(script: str) -> str:
    """With constants put where they are used, and strings joined and formatted, as far as is plain to see."""
    constants = {found["name"]: found["value"] for found in _CONSTANT.finditer(script)}

    uses = Counter[str]()

    def constant(found: re.Match[str]) -> str:
        name = found["field"] or found["name"]
        uses[name] += 1
        if name not in constants or uses[name] > _MOST_USES:
            return found[0]
        return constants[name] if found["field"] else f'"{constants[name]}"'

    def formatted(found: re.Match[str]) -> str:
        arguments: Iterator[str] = (each.strip(" \"'") for each in found["arguments"].split(","))
        return _SLOT.sub(lambda slot: next(arguments, slot[0]), found["text"])

    return _JOINT.sub("", _FORMATTED.sub(formatted, _USE.sub(constant, script)))


def with_secret_calls(script: str) -> str:
    """Starlark in which each `{secret:NAME}` in a string has become a call of `secret`."""

    def rewrite(string: re.Match[str]) -> str:
        if not string["quote"] or not SECRET_MARK.search(string[0]):
            return string[0]
        quote, prefix = string["quote"], string["prefix"] or ""
        joined = SECRET_MARK.sub(rf'{quote} + secret("\1") + {prefix}{quote}', string[0])
        empty = prefix + quote * 2
        return f"({joined.removesuffix(f' + {empty}').removeprefix(f'{empty} + ')})"

    return _STRING.sub(rewrite, script) if SECRET_MARK.search(script) else script
