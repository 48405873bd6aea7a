"""The scripting guide is the longest thing that a model is given, so a conversation gets it once."""

from functools import cached_property

from hexclaw_mcp.config.home import Clock
from hexclaw_mcp.core.limits import MINUTE
from hexclaw_mcp.core.prompts import prompt

# A server cannot tell where one conversation ends and the next begins.
_REMEMBERED_S = 30 * MINUTE


class Guide:
    def __init__(self, now: Clock) -> None:
        self._now, self._sent_at = now, float("-inf")

    @cached_property
    def _text(self) -> str:
        return prompt("guide")

    def once(self, text: str) -> str:
        """The text, with a pointer in place of a guide that was sent lately. The guide alone was asked for."""
        if self._text not in text:
            return text
        if text != self._text and 0 <= self._now() - self._sent_at < _REMEMBERED_S:
            return text.replace(self._text, prompt("guide_left_out"))
        self._sent_at = self._now()
        return text
