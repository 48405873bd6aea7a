"""Secrets stand in a script as placeholders. The value goes in on the way out, and out on the way in."""

import base64
import json
import re
import zlib
from collections.abc import Callable, Iterable
from html import escape
from urllib.parse import quote

from hexclaw_mcp.outcomes import Secret

_SHORTEST_BASE64 = 6


def placeholder(name: str) -> str:
    """Made of characters that no encoding changes, and the same in every run so that recordings match."""
    return f"hexclaw-secret-{re.sub('[^a-z0-9]', '-', name.lower())}-{zlib.crc32(name.encode()):08x}"


def fill(text: str, secrets: Iterable[Secret], encode: Callable[[str], str] = str) -> str:
    for secret in secrets:
        text = text.replace(placeholder(secret.name), encode(secret.value))
    return text


def fill_url(url: str, secrets: list[Secret]) -> str:
    scheme, slashes, rest = url.partition("//")
    path, mark, query = rest.partition("?")
    authority, slash, path = path.partition("/")
    path = fill(path, secrets, lambda value: quote(value, safe="/:@"))
    return scheme + slashes + fill(authority, secrets, in_url) + slash + path + mark + fill(query, secrets, in_url)


def in_url(value: str) -> str:
    return quote(value, safe="")


def in_json(value: str) -> str:
    return json.dumps(value)[1:-1]


def scrub(text: str, secrets: Iterable[Secret]) -> str:
    """Put the placeholder wherever a value shows, however it was escaped."""
    for secret in sorted(secrets, key=lambda secret: -len(secret.value)):
        if secret.value:
            for form in ("".join(map(_spellings, secret.value)), *_base64_forms(secret.value.encode())):
                text = re.sub(form, placeholder(secret.name), text)
    return text


def _spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    code = ord(character)
    percent = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode())
    literals = {escape(character), in_json(character), f"\\u{code:04x}", f"\\{character}", character}
    literals |= {"+"} if character == " " else set()
    literals |= {character.encode().decode("latin-1")}
    longest_first = sorted(literals, key=len, reverse=True)
    return f"(?i:{percent}|&#0*{code};|&#x0*{code:x};|{'|'.join(map(re.escape, longest_first))})"


def _base64_forms(value: bytes) -> list[str]:
    """The value alone, and at each of the three offsets that it can have inside a longer encoded text."""
    forms = [base64.b64encode(value).decode()]
    for offset, mixed in enumerate((0, 2, 3)):
        encoded = base64.b64encode(bytes(offset) + value).decode()
        forms.append(encoded[mixed : (offset + len(value)) * 4 // 3])
    either = {"+": f"(?:-|{_spellings('+')})", "/": f"(?:_|{_spellings('/')})", "=": f"{_spellings('=')}?"}
    return ["".join(either.get(c, c) for c in form) for form in forms if len(form) >= _SHORTEST_BASE64]
