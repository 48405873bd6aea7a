"""Links made absolute."""

import re
from functools import lru_cache
from urllib.parse import urljoin

# What urljoin would leave as it is: no dot segment, empty segment, scheme, parameter or space.
_PLAIN = re.compile(r"/?(?:[\w%~+,=@-][\w%~+,=@.-]*/?)++(?:\?[^\s#]+)?(?:#\S+)?")


@lru_cache(maxsize=256)  # An element gives its link twice: as an attribute, and in its markup.
def absolute(link: str, base_url: str) -> str:
    """The link as seen from base_url. One that is no URL at all is left alone."""
    link = link.strip()
    if not base_url or link.startswith(("https://", "http://")):
        return link
    try:
        if _PLAIN.fullmatch(link):  # Ten times as fast as urljoin, and nearly every link.
            root, folder = _root_and_folder(base_url)
            return root + link[1:] if link[0] == "/" else folder + link
        return urljoin(base_url, link)
    except ValueError:
        return link


@lru_cache(maxsize=64)
def _root_and_folder(base_url: str) -> tuple[str, str]:
    return urljoin(base_url, "/"), urljoin(base_url, ".")
