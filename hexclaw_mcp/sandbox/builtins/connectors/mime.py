"""A message's bytes as text."""

import email
import re
from datetime import UTC, datetime
from email.headerregistry import HeaderRegistry
from email.message import Message
from email.policy import default
from urllib.parse import quote

from hexclaw_mcp.pages.charsets import decode_body
from hexclaw_mcp.pages.text import html_text
from hexclaw_mcp.sandbox.builtins.connectors.common import ConnectorItem

# The parsers of structured headers raise on some malformed ones, and one such message would block all after it.
_POLICY = default.clone(header_factory=HeaderRegistry(use_default_map=False))
# Chinese mailers write GB2312 on text that needs its superset.
_NARROW_CHARSET = re.compile(rb"=\?(?:gb2312|gbk)\?", re.IGNORECASE)


def item(headers: bytes, arrived: datetime | None) -> ConnectorItem:
    message = _parsed(_NARROW_CHARSET.sub(b"=?gb18030?", headers))
    author, title, identity = (" ".join(message.get(name, "").split()) for name in ("from", "subject", "message-id"))
    published = (arrived or datetime.fromtimestamp(0, UTC)).astimezone(UTC).isoformat()
    identity = identity.strip("<>") or f"{published} {author} {title}"
    return ConnectorItem(
        id=identity, title=title, link=f"mid:{quote(identity)}", author=author, published=published, content=""
    )


def text(raw: bytes) -> str:
    """The plain text if there is any, or else the text of the HTML. Attachments are left out."""
    try:
        parts = [part for part in _parsed(raw).walk() if part.get_content_disposition() != "attachment"]
    except RecursionError:
        return ""
    plain, html = ([p for p in parts if p.get_content_type() == f"text/{kind}"] for kind in ("plain", "html"))
    return "\n\n".join(map(_decoded, plain)).strip() or html_text("".join(map(_decoded, html)))


def _parsed(raw: bytes) -> Message:
    return email.message_from_bytes(raw, policy=_POLICY)


def _decoded(part: Message) -> str:
    payload = part.get_payload(decode=True)
    assert isinstance(payload, bytes)
    return decode_body(payload, f"text/plain; charset={part.get_content_charset('')}").replace("\r\n", "\n")
