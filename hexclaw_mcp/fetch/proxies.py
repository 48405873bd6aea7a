"""Which proxy a request goes through: the one that the variables name, or else the system's."""

import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from ipaddress import ip_address, ip_network

from hexclaw_mcp.core.hosts import DEFAULT_PORTS, is_loopback, name_of

_SIMPLE_NAMES = "<local>"
_WINDOWS_SETTINGS = r"Software\Microsoft\Windows\CurrentVersion\Internet Settings"


def proxy_for(scheme: str, host: str, variables: Mapping[str, str]) -> str | None:
    """The proxy's URL. `host` is spelled as `host_of` spells it."""

    def setting(name: str) -> str:
        return variables.get(f"{name}_proxy") or variables.get(f"{name.upper()}_PROXY", "")

    if is_loopback(host):
        return None
    proxy, exceptions = setting(scheme) or setting("all"), _with_subdomains(setting("no"))
    if not any(map(setting, ("http", "https", "all"))):
        proxies, systems_exceptions = _system_settings()
        socks = proxies.get("socks") and f"socks5://{proxies['socks'].rpartition('://')[2]}"
        # Python calls Windows' SOCKS proxy version 4. Those in use speak 5 as well.
        proxy = (proxies.get(scheme) or socks or "").replace("socks4://", "socks5://")
        exceptions += systems_exceptions
    if not proxy or _is_excepted(scheme, host, exceptions):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _system_settings() -> tuple[dict[str, str], list[str]]:
    """Proxies by scheme, and their exceptions. urllib's own test of those may wait on DNS, with no deadline."""
    if sys.platform == "darwin":
        from _scproxy import _get_proxies, _get_proxy_settings

        settings = _get_proxy_settings()
        return _get_proxies(), [*settings.get("exceptions", ()), _SIMPLE_NAMES if settings["exclude_simple"] else ""]
    if sys.platform == "win32":
        import winreg
        from urllib.request import getproxies_registry  # type: ignore[attr-defined]

        exceptions = ""
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _WINDOWS_SETTINGS) as key:
            exceptions = winreg.QueryValueEx(key, "ProxyOverride")[0]
        return getproxies_registry(), exceptions.split(";")
    return {}, []


def _with_subdomains(no_proxy: str) -> list[str]:
    """In NO_PROXY a name stands for itself and all under it, with or without a leading dot."""
    entries = [name for entry in re.findall(r"[^\s,;]+", no_proxy) if (name := entry.strip("./"))]
    return entries + [f"*.{entry}" for entry in entries]


def _is_excepted(scheme: str, host: str, exceptions: Iterable[str | None]) -> bool:
    name = name_of(host)
    port = host.rpartition("]")[2].partition(":")[2] or DEFAULT_PORTS[scheme]
    for exception in filter(None, exceptions):
        pattern = exception.strip().lower().removeprefix(f"{scheme}://").rstrip("./")
        pattern = re.sub(r"[\[\]]", "", re.sub(r"^\.", "*.", pattern))
        if pattern == _SIMPLE_NAMES and not re.search("[.:]", name):
            return True
        if fnmatchcase(name, pattern) or _is_within(name, pattern):
            return True
        if pattern.endswith(f":{port}") and fnmatchcase(f"{name}:{port}", pattern):
            return True
    return False


def _is_within(address: str, network: str) -> bool:
    first, slash, bits = network.partition("/")
    if slash and ":" not in first:  # macOS writes 169.254/16.
        first += ".0" * (3 - first.count("."))
    try:
        return ip_address(address) in ip_network(first + slash + bits, strict=False)
    except ValueError:
        return False
