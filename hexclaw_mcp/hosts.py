"""Hosts and addresses: how they are spelled, and which of them a grant reaches."""

import re
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from hexclaw_mcp.errors import Refusal

ANY_PUBLIC = "*"
DEFAULT_PORTS = {"http": 80, "https": 443}

_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_PROXY_MAPPED = ip_network("198.18.0.0/15")
_NAT64 = ip_network("64:ff9b::/96")

_ASCII = r"[A-Za-z0-9\-._~:/?#\[\]@!$&'()*+,;=%|]"
# Chinese belongs to a URL only where a path segment or a value starts; elsewhere the sentence has resumed.
_CHINESE_PART = r"(?<=[/=])[\u3400-\u9fff]+"
_SECRET_MARK = r"\{secret:[A-Za-z0-9_.-]+\}"
_URL = re.compile(rf"https?://(?:{_SECRET_MARK}|{_CHINESE_PART}|{_ASCII}|[\u00c0-\u052f])+", re.IGNORECASE)
_NEXT_URL = re.compile(r"(?<=[,;|])(?=https?://)", re.IGNORECASE)
_CHINESE_AFTER_SLASH = re.compile(r"(?<=/)[\u3400-\u9fff]+$")
_PROSE = re.compile(
    r"^(?:[的里并和]|[上中下][的有]|[这那][个里]|有新|有没有|是否|页面|网[页站]|每[天周日小隔]|然后|如果)|[的时]$"
)


def host_of(url: str) -> str:
    """A URL's host: lower case, IDNA, and with its port unless that is the scheme's own."""
    try:
        parts = urlsplit(url.strip())
        default_port, port = DEFAULT_PORTS[parts.scheme], parts.port
        name = _spelled(parts.hostname or "")
    except (KeyError, ValueError):
        raise Refusal(f"{url[:200]!r} is not a web address. Write it as https://example.com/page") from None
    return name if port in (None, default_port) else f"{name}:{port}"


def _spelled(name: str) -> str:
    if ":" in name:
        return f"[{IPv6Address(name)}]"
    if not name.isascii():
        import idna

        name = idna.encode(name, uts46=True).decode()
    name = name.removesuffix(".")
    if not _NAME.fullmatch(name):
        raise ValueError(name)
    return name


def normalise_host(text: str) -> str:
    """A host as a person gave it (a name, a URL or `*`), spelled as `host_of` spells it."""
    text = text.strip()
    if text == ANY_PUBLIC:
        return text
    scheme = "http" if text.endswith(":80") else "https"
    try:
        return host_of(text if "://" in text else f"{scheme}://{text}")
    except Refusal:
        raise Refusal(
            f"{text[:200]!r} is not a host. Give a name such as example.com or nas.local:8080, "
            "or * for every public host"
        ) from None


def urls_in(sentence: str) -> list[str]:
    """The URLs in English or Chinese prose, in order and each once."""
    found = [url for run in _URL.findall(sentence) for url in _NEXT_URL.split(run)]
    urls = [url for text in found for url in _unwrapped(text)]
    return list(dict.fromkeys(url for url in urls if is_url(url)))


def _unwrapped(text: str) -> list[str]:
    """Cut a URL at a bracket that it did not open. In `[url](url)`, another follows."""
    depth = 0
    for position, character in enumerate(text):
        depth += (character in "([") - (character in ")]")
        if depth < 0:
            return [_trimmed(text[:position]), *urls_in(text[position:])]
    return [_trimmed(text)]


def _trimmed(url: str) -> str:
    url = url.rstrip(".,;:!?'*|([")
    tail = _CHINESE_AFTER_SLASH.search(url)
    if tail and (url.count("/") == 3 or _PROSE.search(tail[0])):
        return url[: tail.start()]
    return url


def is_url(text: str) -> bool:
    try:
        host_of(text)
    except Refusal:
        return False
    return True


def name_of(host: str) -> str:
    """A host without its port or brackets."""
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def is_granted(host: str, grant: Collection[str]) -> bool:
    """Whether a grant covers a host. Under `*`, the address that it resolves to must be public as well."""
    return host in grant or (ANY_PUBLIC in grant and not is_local(host))


def is_local(host: str) -> bool:
    """Whether a host is known not to be public without resolving it."""
    name = name_of(host)
    return is_loopback(host) or (_address(name) is not None and not is_public(name))


def is_loopback(host: str) -> bool:
    name = name_of(host)
    address = _address(name)
    return address.is_loopback if address else name.rpartition(".")[2] == "localhost"


def is_public(address: str) -> bool:
    parsed = _address(address)
    return parsed is not None and (parsed in _PROXY_MAPPED or (parsed.is_global and not parsed.is_multicast))


def is_link_local(address: str) -> bool:
    """Cloud machines hand out their credentials at such an address, so no grant reaches one."""
    parsed = _address(address)
    return parsed is not None and parsed.is_link_local


def _address(text: str) -> IPv4Address | IPv6Address | None:
    """An IPv6 address that only wraps an IPv4 one is judged as that one."""
    try:
        address = ip_address(text)
    except ValueError:
        return None
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
