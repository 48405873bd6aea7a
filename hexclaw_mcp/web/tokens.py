"""The two tokens: one opens the page's API, the other /mcp."""

import json
import os
import secrets
from dataclasses import asdict, dataclass, field
from functools import partial

from filelock import FileLock

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.errors import Refusal


@dataclass(frozen=True)
class Tokens:
    page: str = field(repr=False)
    mcp: str = field(repr=False)


def tokens_of(home: Home) -> Tokens:
    """Made on first use."""
    path = home.path / "tokens.json"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with open(path, "w", opener=partial(os.open, mode=0o600)) as file:
                json.dump(asdict(Tokens(secrets.token_urlsafe(32), secrets.token_urlsafe(32))), file)
        try:
            return Tokens(**json.loads(path.read_bytes()))
        except (ValueError, TypeError):
            raise Refusal(f"{path} is unreadable. Delete it, and new tokens will be made.") from None
