"""The configured model, through the anthropic SDK, with its tokens counted."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hexclaw_mcp import allowances
from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.home import Home
from hexclaw_mcp.store import jobs

if TYPE_CHECKING:
    from anthropic.types import Message, MessageParam, ToolParam

_MAX_TOKENS = 8192
_RETRIES = 3
_TIMEOUT_S = 180

_refuses_temperature: set[tuple[str, str]] = set()


class ModelError(Refusal):
    """The model could not be asked."""


class Model:
    """One piece of work's use of the model."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.tokens = 0

    def reply(self, system: str, messages: "Sequence[MessageParam]", tools: "Sequence[ToolParam]" = ()) -> "Message":
        request: dict[str, Any] = {"system": system, "messages": messages, "max_tokens": self._max_tokens()}
        message = self._send(request | ({"tools": tools} if tools else {}))
        usage = message.usage
        cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        self._count(usage.input_tokens + usage.output_tokens + cached)
        return message

    def _max_tokens(self) -> int:
        return _MAX_TOKENS

    def _count(self, tokens: int) -> None:
        self.tokens += tokens

    def _send(self, request: dict[str, Any]) -> "Message":
        import anthropic

        with anthropic.Anthropic(max_retries=_RETRIES, timeout=_TIMEOUT_S, **self._credentials()) as client:
            endpoint = (str(client.base_url), self.name)
            # The SDK has no such argument: local servers honour it, and current Claude models answer 400.
            temperature = {} if endpoint in _refuses_temperature else {"temperature": 0}
            try:
                message = client.messages.create(model=self.name, extra_body=temperature, **request)
            except anthropic.APIError as error:
                if temperature and isinstance(error, anthropic.BadRequestError):
                    _refuses_temperature.add(endpoint)
                    return self._send(request)
                raise ModelError(self._explain(error)) from None
        if not isinstance(message, anthropic.types.Message) or message.usage is None:
            raise ModelError("ANTHROPIC_BASE_URL did not answer as the Messages API does. Check that address.")
        return message

    def _credentials(self) -> dict[str, Any]:
        if os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN"):
            return {}
        if os.environ.get("ANTHROPIC_BASE_URL"):
            return {"api_key": "none"}  # Local servers need no key, but the SDK insists on one.
        raise ModelError(f"The model {self.name} is set, but ANTHROPIC_API_KEY is not. Set it, or unset `model`.")

    def _explain(self, error: Exception) -> str:
        status = getattr(error, "status_code", None)
        if status in (401, 403):
            return f"The model's server refused the key (HTTP {status}). Check ANTHROPIC_API_KEY."
        said = str(error)
        for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
            said = said.replace(key, "***") if (key := os.environ.get(name)) else said
        return f"The model {self.name} could not be asked: {said[:400]} Check `model` and ANTHROPIC_BASE_URL."


class UnattendedModel(Model):
    """Stops at the daily budget, and books each call at once so that a crash forgets none."""

    def __init__(self, home: Home, job_id: str) -> None:
        super().__init__(home.settings.model)
        self._home, self._job_id = home, job_id

    def _max_tokens(self) -> int:
        if not (left := allowances.left(self._home, "daily_token_budget")):
            raise allowances.Spent("daily_token_budget")
        return min(left, _MAX_TOKENS)

    def _count(self, tokens: int) -> None:
        super()._count(tokens)
        with self._home.db.transaction():
            allowances.spend(self._home, "daily_token_budget", tokens)
            jobs.add_tokens(self._home.db, self._job_id, tokens)


def text_of(message: "Message") -> str:
    return "".join(block.text for block in message.content if block.type == "text")
