"""The same proxy and certificates for the model's SDK, whose own fork of httpx takes no transport of ours."""

import os
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.fetch.failures import NoAnswer
from hexclaw_mcp.fetch.proxies import proxy_for
from hexclaw_mcp.fetch.trust import Trust
from hexclaw_mcp.hosts import host_of

if TYPE_CHECKING:
    import httpx2


def http_client() -> "httpx2.Client":
    """For `anthropic.Anthropic(http_client=...)`."""
    import anthropic

    url = os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"
    host = host_of(url)
    proxy = proxy_for(urlsplit(url.strip()).scheme, host, os.environ)
    try:
        return anthropic.DefaultHttpxClient(proxy=proxy, verify=Trust.of(os.environ).context(), trust_env=False)
    except NoAnswer as reason:
        raise Refusal(str(reason)) from None
    except ValueError:
        raise Refusal("The proxy setting is not an http, https or socks5 URL") from None
