"""Keys in a script's source."""

import re
from collections.abc import Iterator
from dataclasses import replace

from hexclaw_mcp.core.secret_names import SECRET_MARK
from hexclaw_mcp.keys import signs
from hexclaw_mcp.keys.bindings import spelled_out
from hexclaw_mcp.keys.places import Key, apart, keys_in

_STRING = re.compile(r"""#.*|(?P<prefix>\b[rf])?(?P<quote>"{3}|'{3}|["'])(?:\\[\s\S]|[^\\])*?(?:(?P=quote)|\\?\Z)""")


def keys_in_script(script: str) -> list[Key]:
    """Those in its strings and comments, also where only the use of a string shows that it holds one."""
    strings = list(_STRING.finditer(script))
    in_strings = bytearray(len(script))
    for string in strings:
        in_strings[string.start() : string.end()] = b"\1" * len(string[0])
    by_use = {line[key.start : key.end]: key for line in spelled_out(script) for key in keys_in(line)}
    found = [key for string in strings if string["quote"] for key in _held_by(string, by_use)]
    found += [key for key in keys_in(script) if in_strings[key.start]]
    return apart(sorted(found, key=lambda key: not key.host))


def _held_by(string: re.Match[str], keys: dict[str, Key]) -> Iterator[Key]:
    """A string may be a key, hold one, or be a part of one. `keys` are by the way that they are written."""
    start = string.end("quote")
    text = string.string[start : string.end()].removesuffix(string["quote"])
    is_random = signs.is_random(text)
    for written, key in keys.items():
        if written == text.strip() or (written in text and signs.is_random(written)):
            at = start + text.index(written)
            yield replace(key, start=at, end=at + len(written))
        elif is_random and text in key.value:
            yield replace(key, value=text, start=start, end=start + len(text))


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
