"""The bytes of a response as text."""

from w3lib.encoding import html_to_unicode, http_content_type_encoding


def decode_body(content: bytes, content_type: str) -> str:
    """Decode as a browser would: by byte-order mark, then header, then the document's own declaration."""
    is_json = "json" in content_type.lower() or content[:64].lstrip().startswith((b"{", b"["))
    if is_json and not http_content_type_encoding(content_type):
        # A <meta> tag inside a JSON string says nothing about the JSON around it.
        content_type = "application/json; charset=utf-8"
    return html_to_unicode(content_type, content)[1]
