"""Text that is fit to be read by others: its links hold no key and no placeholder."""

import re
from collections.abc import Collection

from hexclaw_mcp.core.hosts import host_of, is_url
from hexclaw_mcp.core.secret_names import PLACEHOLDER, SECRET_MARK
from hexclaw_mcp.keys.places import URL, keys_in_url

_HOLE = "\0"
_PARTS = re.compile(r"(?P<scheme>\w+://)(?P<login>[^/?#]*@)?(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?(?P<fragment>.*)")


def presentable(text: str, private_hosts: Collection[str] = ()) -> str:
    """Each link loses the part that holds a secret, and so leads where it does for someone who is logged in.

    A site that takes a key may put further ones into its links, so those to `private_hosts` lose any key.
    """
    if not (private_hosts or PLACEHOLDER.search(text) or SECRET_MARK.search(text)):
        return text

    def link(found: re.Match[str]) -> str:
        url = SECRET_MARK.sub(_HOLE, PLACEHOLDER.sub(_HOLE, found[0]))
        return without_keys(url) if _HOLE in url or _is_on(url, private_hosts) else url

    return PLACEHOLDER.sub("[secret]", URL.sub(link, text))


def without_keys(url: str) -> str:
    """A URL without each login, path segment and parameter that holds a key. Anything else stays as it is."""
    if not _PARTS.fullmatch(url):
        return url
    for key in reversed(keys_in_url(url)):
        url = url[: key.start] + _HOLE + url[key.end :]
    if _HOLE not in url or not (parts := _PARTS.fullmatch(url)):
        return url
    # In a page's source, and in a feed that escapes it twice, parameters are joined by "&amp;".
    joint = "&amp;" if "&amp;" in url else "&"
    path, query = _clear(parts["path"], "/"), _clear(parts["query"] or "", joint)
    login, fragment = _clear(parts["login"] or "", "@"), _clear(parts["fragment"], "#")
    return parts["scheme"] + login + path + "?" * bool(query) + query + fragment


def _clear(text: str, joint: str) -> str:
    return joint.join(part for part in text.split(joint) if _HOLE not in part)


def _is_on(url: str, hosts: Collection[str]) -> bool:
    host = host_of(url) if hosts and is_url(url) else ""
    return any(f".{host}".endswith("." + each.removeprefix("www.")) for each in hosts)
