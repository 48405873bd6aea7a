"""How a secret is spoken of without its value."""

import re

SECRET_MARK = re.compile(r"\{secret:([\w.-]+)\}")
"""Stands in a request where a key was pasted."""

MAIL_SECRET_PREFIX = "IMAP_"
"""Only a secret named so opens a mailbox, so to confirm such a secret is to confirm reading mail."""


def mark_of(name: str) -> str:
    return f"{{secret:{name}}}"


def set_command(name: str, host: str = "HOST") -> str:
    return f"`hexclaw-mcp secret set {name} --host {host}`"
