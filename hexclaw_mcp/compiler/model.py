"""The configured model, through the anthropic SDK, with its tokens counted."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from hexclaw_mcp.config import allowances
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.store import jobs

if TYPE_CHECKING:
    from anthropic.types import Message, MessageParam, ToolParam

# Thinking counts too. The smaller comes first, since a small model's server refuses the larger.
_USUAL_TOKENS, _MOST_TOKENS = 8192, 32_000
_SECONDS_PER_TOKEN = 0.022
_LEAST_TIMEOUT_S = 180
_RETRIES = 3
_CONTINUATIONS = 3

# Some local servers give no reason.
_WHOLE = ("end_turn", "stop_sequence", "tool_use", None)
_UNFINISHED = {
    "max_tokens": "It was cut off at the limit of its length. Ask for less, or set another model.",
    "model_context_window_exceeded": "Its context is full. Give it less to read, or set a model with a larger one.",
    "refusal": "It declined. Reword the request, or set another model.",
}

_refuses_temperature: set[tuple[str, str]] = set()


class ModelError(Refusal):
    """The model could not be asked, or did not finish its answer."""


class _BadRequest(ModelError):
    pass


class Model:
    """One piece of work's use of the model."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.tokens = 0
        self._room = _USUAL_TOKENS

    def reply(self, system: str, messages: "Sequence[MessageParam]", tools: "Sequence[ToolParam]" = ()) -> "Message":
        """The model's whole turn. One that it did not finish is an error."""
        request = {"system": system, "messages": messages} | ({"tools": tools} if tools else {})
        message = self._ask_with_room(request)
        for _ in range(_CONTINUATIONS):
            if message.stop_reason != "pause_turn":
                break
            begun = message.content
            message = self._ask_with_room(request | {"messages": [*messages, {"role": "assistant", "content": begun}]})
            message.content[:0] = begun
        if (reason := message.stop_reason) not in _WHOLE:
            advice = _UNFINISHED.get(str(reason), "Try again, or set another model.")
            raise ModelError(f"The model {self.name} did not finish its answer ({reason}). {advice}")
        return message

    def _ask_with_room(self, request: dict[str, Any]) -> "Message":
        message = self._ask(request)
        if message.stop_reason == "max_tokens" and self._room < _MOST_TOKENS:
            self._room = _MOST_TOKENS
            with suppress(_BadRequest):  # The server allows no more, so the cut answer stands.
                if self._max_tokens() > _USUAL_TOKENS:
                    return self._ask(request)
        return message

    def _ask(self, request: dict[str, Any]) -> "Message":
        message = self._send(request | {"max_tokens": self._max_tokens()})
        usage = message.usage
        cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        self._count(usage.input_tokens + usage.output_tokens + cached)
        return message

    def _max_tokens(self) -> int:
        return self._room

    def _count(self, tokens: int) -> None:
        self.tokens += tokens

    def _send(self, request: dict[str, Any]) -> "Message":
        import anthropic

        from hexclaw_mcp.fetch.sdk import http_client

        timeout_s = max(request["max_tokens"] * _SECONDS_PER_TOKEN, _LEAST_TIMEOUT_S)
        with anthropic.Anthropic(
            max_retries=_RETRIES, timeout=timeout_s, **self._credentials(), http_client=http_client()
        ) as client:
            endpoint = (str(client.base_url), self.name)
            # The SDK has no such argument: local servers honour it, and current Claude models answer 400.
            temperature = {} if endpoint in _refuses_temperature else {"temperature": 0}
            try:
                message = client.messages.create(model=self.name, extra_body=temperature, **request)
            except anthropic.BadRequestError as error:
                if not temperature:
                    _refuses_temperature.discard(endpoint)  # So that was not the cause.
                    raise _BadRequest(self._explain(error)) from None
                _refuses_temperature.add(endpoint)
                return self._send(request)
            except anthropic.APIError as error:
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
        return min(left, self._room)

    def _count(self, tokens: int) -> None:
        super()._count(tokens)
        with self._home.db.transaction():
            allowances.spend(self._home, "daily_token_budget", tokens)
            jobs.add_tokens(self._home.db, self._job_id, tokens)


def text_of(message: "Message") -> str:
    return "".join(block.text for block in message.content if block.type == "text")
