"""What the chat services share: a size limit, mentions to defuse, and errors inside a 200."""

import base64
import hmac
import json
import re
from bisect import bisect_right
from collections.abc import Callable, Container
from functools import lru_cache
from typing import ClassVar

from hexclaw_mcp.delivery.network import Reply, WebUrl
from hexclaw_mcp.delivery.target import Letter, SendError, Target

_MENTION = re.compile(r"<(?=@|at\b)|@(?=all\b|_all\b|所有人)", re.IGNORECASE)


class ChatService(Target):
    """Messages go as plain text, so that nothing a page says is read as markup."""

    limit: ClassVar[int]
    url: WebUrl

    @staticmethod
    def escape(text: str) -> str:
        """A zero-width space breaks a mention and leaves it readable."""
        return _MENTION.sub("\\g<0>\u200b", text)

    @staticmethod
    def size(text: str) -> int:
        return len(text.encode())

    def parts(self, letter: Letter) -> list[str]:
        return _escaped_parts(type(self), letter.text)


@lru_cache(maxsize=4)  # Each part is a delivery attempt of its own.
def _escaped_parts(service: type[ChatService], text: str) -> list[str]:
    parts = split(text, service.limit, lambda part: service.size(service.escape(part)))
    return [service.escape(part) for part in parts if part.strip()]


def split(text: str, limit: int, size: Callable[[str], int]) -> list[str]:
    """Parts within the limit that join up to the text. Each ends at a line end, or failing that a space."""
    parts, start = [], 0
    while window := text[start : start + limit]:
        end = bisect_right(range(1, len(window) + 1), limit, key=lambda length: size(window[:length]))
        if start + end < len(text):
            end = window.rfind("\n", 0, end) + 1 or window.rfind(" ", 0, end) + 1 or end
        parts.append(window[:end])
        start += end
    return parts


def json_bytes(text: str) -> int:
    return len(json.dumps(text, ensure_ascii=False).encode())


def signature(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


def check_code(answer: Reply, code_field: str, words_field: str, passing: Container[object]) -> None:
    """For services that report in the body, whatever the status. `passing` codes are worth a retry."""
    fields = answer.fields
    if code := fields.get(code_field):
        may_pass = code in passing or answer.status == 429 or answer.status >= 500
        reason = f"{fields.get(words_field, '')} ({code_field} {code})"
        raise SendError(reason, "passing" if may_pass else "permanent", answer.retry_after)
    answer.check()
    if not fields:
        raise SendError(f"The answer is not the service's: HTTP {answer.status} {answer.text}", "unknown")
