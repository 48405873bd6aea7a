"""Where the keys are in a URL, a sentence or a script."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from hexclaw_mcp.core.hosts import host_of, is_url
from hexclaw_mcp.core.secret_names import SECRET_MARK
from hexclaw_mcp.keys import signs

_CHARACTER = r"[^\s\"'`<>\\()\u3000-\u303f\u2018-\u201d\uff00-\uffef\u3400-\u9fff]"
# Greedier than `urls_in`, since a URL cut short would leave part of its key in the text.
# Chinese is part of a URL only where the URL goes on after it.
URL = re.compile(
    rf"(?i:https?)://(?:(?![,;|\]](?i:https?)://){_CHARACTER}|[\u3400-\u9fff]++(?=[&/?]\w)|\(\w*\))+(?<![.,;:!?\]*])"
)
_USERINFO = re.compile(r"^\w+://(?:[^/?#:@]*:(?P<password>[^/?#{}]+)|(?P<token>[^/?#:@{}]{16,}))@")
_BOT_PATH = re.compile(r"/bot(?P<bot_token>\d+:[\w-]{20,})")
_PARAMETER = re.compile(r"(?<=[?&;#])(?P<name>[\w.%\[\]-]+)=(?P<value>[^&#]+)")
_PATH = re.compile(r"^[^?#]*")
_ENCODED_CHARACTER = re.compile(r"%[2-7][0-9A-Fa-f]|.", re.DOTALL)
_NAMED_SEGMENT = re.compile(r"(?<=/)(?=(?P<name>[A-Za-z_-]+)[/=](?P<value>[\w-]{16,})(?![\w%-]))", re.ASCII)
_PRIVATE_SEGMENT = re.compile(r"/private-(?P<private>[0-9a-f]{32})/")  # A Google calendar's secret address.
_WORD = re.compile(r"(?<![\w.-])[\w-][\w.-]{18,}[\w-]", re.ASCII)

_QUOTE = r"""\\?["'`“”‘’「」]"""
_TOKEN = r"[\w~+/@!$%*#^|-][\w.:~+/@!$%*#^|=-]{0,8000}(?<![.:])"
_NAME = re.compile(r"(?<![\w.-])-{0,2}[A-Za-z_][\w.-]{0,60}+|[密秘]钥|令牌|密码|口令", re.ASCII)
_VALUE = re.compile(
    rf"""(?:{_QUOTE}\]?)?
    (?:(?P<sign>(?:[ ]*:[ ]*str)?[ \t]*[:=：](?:\s*(?=["'])|[ \t]*)|[ ]is:?[ ]|[ ]?[是为][ :：]*)
        |(?P<comma>(?<=["']),\s*(?=[rbf]?["']))|[ ]|(?<=[钥牌码令]))
    (?P<quote>[rbf]?{_QUOTE})?
    (?P<scheme>[A-Za-z][\w-]{{2,20}}[ ](?:[a-z]{{3,12}}=)?(?=[\w+/-]{{6}}))?  # "Bearer ", "Token token="
    (?P<value>{_TOKEN})""",
    re.ASCII | re.VERBOSE,
)
_QUOTED_PASSWORD = re.compile(r"""(?i)(?P<name>password|passwd|pwd)["'\] ]*[:=] *["'](?P<value>\w[^"'\\\n]{5,})["']""")
_LOGIN = re.compile(
    r"""(?:(?:(?<!\S)(?:-u|--user)[ ]["']?|(?<=\w)://)[\w.@-]*:
    |(?i:auth[ ]?=?[ ]?|login)\([ ]?["'][^"'\n]{0,80}["'],[ ]?["'])(?P<password>[^\s"'\\{}@/]{6,}+)(?![/{])""",
    re.VERBOSE,
)
_COOKIES = re.compile(r"""(?i)cookies?["'\] ]{0,3}[:=： ] *["'“]?(?P<all>(?:[\w.-]+=[^\s;"'”\\]*;? ?)+)""", re.ASCII)
_COOKIE = re.compile(r"(?P<name>[\w.-]+)=(?P<value>[!#-+\--:<-\[\]-z|~]+)(?<!\.)")
_SESSION = re.compile(r"(?i)sess|sid|auth|token|pass|login")
# A service's own header that is always sent with one random value says who is asking, unless it is called an id.
_OWN_HEADER = re.compile(r"(?i)x-[\w-]+(?<!id)(?<!version)(?<!hash)(?<!with)(?<!agent)")
_AN_ID = re.compile(r"(?i)(?:\b|_)ids?\W{1,6}$")
_SHORTEST = 6
_MOST_NESTED = 3
_OF_A_LOGIN_LINK = ("redirect_uri", "state")  # In OAuth the site writes these, for a visitor who is not logged in.
_LONGEST_READ_TWICE = 100


@dataclass(frozen=True)
class Key:
    name: str
    """What the text calls it."""
    value: str = field(repr=False)
    start: int
    end: int
    host: str = ""
    """That of the URL which holds it, if one does."""


def keys_in(text: str) -> list[Key]:
    """In order, and none inside another."""
    urls = list(URL.finditer(text))
    found = [key for url in urls for key in keys_in_url(url[0], url.start())]
    rest = _blanked(SECRET_MARK, _blanked(URL, text))
    return apart([*found, *_cookies(rest), *_passwords(rest), *_named(rest), *_unnamed(rest)])


def keys_in_url(url: str, offset: int = 0) -> list[Key]:
    spans = list(_spans_in_url(url))
    host = host_of(url) if spans and is_url(url) else ""
    return apart([Key(name, unquote(url[start:end]), offset + start, offset + end, host) for name, start, end in spans])


def hosts_in(text: str) -> set[str]:
    return {host_of(url) for url in URL.findall(text) if is_url(url)}


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: "\0" * len(found[0]), text)


def apart(keys: list[Key]) -> list[Key]:
    """Of keys that overlap, the longest that starts first."""
    kept: list[Key] = []
    for key in sorted(keys, key=lambda key: (key.start, -key.end)):
        if not kept or kept[-1].end <= key.start:
            kept.append(key)
    return kept


def _spans_in_url(url: str, depth: int = 0) -> Iterator[tuple[str, int, int]]:
    for pattern in (_USERINFO, _BOT_PATH, _PRIVATE_SEGMENT):
        if (found := pattern.search(url)) and found.lastgroup and not re.match(r"%[sd]|\$", found[found.lastgroup]):
            yield (found.lastgroup, *found.span(found.lastgroup))
    for found in _PARAMETER.finditer(url):
        name = re.sub(r"\[\d*\]|\]", "", unquote(found["name"])).replace("[", "_")  # As in auth[token].
        if signs.is_key(name, unquote(found["value"])):
            yield (name, *found.span("value"))
        elif depth < _MOST_NESTED and name not in _OF_A_LOGIN_LINK:
            yield from _spans_inside(found, "value", depth)
    if depth < _MOST_NESTED and (path := _PATH.match(url)) and "%" in path[0]:
        yield from _spans_inside(path, 0, depth)
    for found in _NAMED_SEGMENT.finditer(url):
        # In a path, a bare "token" or "session" is mostly the kind of thing that the page is about.
        if re.search(r"(?i)key$|[a-z_-]token$", found["name"]) and _is_random_key(found["name"], found["value"]):
            yield (found["name"], *found.span("value"))
    for found in _WORD.finditer(url):
        # Images and articles are often addressed by a signed token that is no one's key.
        if not found[0].startswith("eyJ") and signs.is_issued(found[0]):
            yield ("key", *found.span())


def _spans_inside(found: re.Match[str], group: str | int, depth: int) -> Iterator[tuple[str, int, int]]:
    """A part of a URL may be another URL, as when one service reads a feed from another."""
    if not re.search(r"[%?;@]", found[group]):
        return
    characters = list(_ENCODED_CHARACTER.finditer(found.string, *found.span(group)))
    for name, start, end in _spans_in_url("".join(unquote(each[0]) for each in characters), depth + 1):
        yield name, characters[start].start(), characters[end - 1].end()


def _is_random_key(name: str, value: str) -> bool:
    return signs.is_random(value) and signs.is_key(name, value)


def _at(found: re.Match[str], name: str, group: str | int = "value") -> Key:
    return Key(name.lstrip("-"), found[group], *found.span(group))


def _cookies(text: str) -> Iterator[Key]:
    for header in _COOKIES.finditer(text):
        for cookie in _COOKIE.finditer(text, *header.span("all")):
            is_session = _SESSION.search(cookie["name"]) and len(cookie["value"]) >= _SHORTEST
            if is_session or signs.is_random(cookie["value"]):
                yield _at(cookie, cookie["name"])


def _passwords(text: str) -> Iterator[Key]:
    yield from (_at(found, "password", "password") for found in _LOGIN.finditer(text) if _is_login(found))
    for found in _QUOTED_PASSWORD.finditer(text):
        if re.search(r"\d", found["value"]) and signs.is_key(found["name"], found["value"]):
            yield _at(found, found["name"])


def _is_login(found: re.Match[str]) -> bool:
    """In another protocol's URL, what follows a colon may be a port, or a word that shows the URL's form."""
    in_url = found[0].startswith("://")
    return not in_url or (found.string.startswith("@", found.end()) and not found["password"].isalpha())


def _named(text: str) -> Iterator[Key]:
    done = 0
    for word in _NAME.finditer(text):
        name = word[0]
        if word.start() < done or not (signs.is_key_name(name) or _OWN_HEADER.fullmatch(name)):
            continue
        if not (found := _VALUE.match(text, word.end())):
            continue
        if is_key := _is_value_of(word, found):
            yield _at(found, name if name.isascii() else "key")
        if is_key or len(found["value"]) > _LONGEST_READ_TWICE:
            done = found.end()


def _is_value_of(word: re.Match[str], found: re.Match[str]) -> bool:
    name, value = word[0], found["value"]
    # Only a header's value starts with a word such as "Bearer".
    if len(value) < _SHORTEST or (
        found["scheme"] and not ((found["sign"] or found["comma"]) and "auth" in name.lower())
    ):
        return False
    if "cookie" in name.lower() and "=" in value.rstrip("="):  # Each of its cookies is judged by itself.
        return False
    if not signs.is_key_name(name):
        return bool(found["sign"]) and signs.is_random(value)
    before = re.search(r"[A-Za-z]+ $", word.string[max(word.start() - 20, 0) : word.start()])  # "API key", "page token"
    return signs.is_key(before[0] + name if before else name, value) and _stands_out(found, name, value)


def _stands_out(found: re.Match[str], name: str, value: str) -> bool:
    """Whether it is more than the next word of a sentence, or the name of a field."""
    if signs.is_random(value):
        return True
    if found["comma"] or (signs.is_key_name(value) and not found["scheme"] and re.fullmatch(r"[A-Za-z_]+", value)):
        return False
    is_quoted_whole = found["quote"] and re.match(_QUOTE, found.string[found.end("value") :][:2])
    if found["sign"] and is_quoted_whole:
        return True
    is_mixed = re.search(r"\d", value) and re.search(r"\D", value)
    return bool(is_mixed and (found["sign"] or signs.is_password(name)))


def _unnamed(text: str) -> Iterator[Key]:
    for found in _WORD.finditer(text):
        is_id = _AN_ID.search(text[max(found.start() - 12, 0) : found.start()])
        if (signs.is_prefixed(found[0]) and not is_id) or signs.is_issued(found[0]):
            yield _at(found, "key", 0)
