"""Serve a wake-up with the configured model, in a tool loop."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from hexclaw_mcp.agent.task import Task
from hexclaw_mcp.agent.toolbox import Toolbox
from hexclaw_mcp.compiler.model import Model, text_of
from hexclaw_mcp.core import limits
from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.prompts import as_data, prompt, sections

if TYPE_CHECKING:
    from anthropic.types import MessageParam, ToolParam, ToolResultBlockParam, ToolUseBlock


def run_loop(model: Model, task: Task, toolbox: Toolbox) -> str:
    descriptions = sections("agent_tools")
    # An adapter of a function checks its arguments, then calls it.
    adapters = {name: TypeAdapter[Callable[..., object]](getattr(toolbox, name)) for name in descriptions}
    tools: list[ToolParam] = [
        {"name": name, "description": descriptions[name], "input_schema": adapter.json_schema()}
        for name, adapter in adapters.items()
    ]
    messages: list[MessageParam] = [{"role": "user", "content": str(task)}]
    for _ in range(limits.AGENT_TURNS):
        reply = model.reply(prompt("agent_system"), messages, tools)
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return text_of(reply).strip()
        messages.append({"role": "assistant", "content": reply.content})
        messages.append({"role": "user", "content": [_result(call, adapters.get(call.name)) for call in calls]})
    raise Refusal(f"The agent was stopped at its limit of {limits.AGENT_TURNS} turns.")


def _result(call: "ToolUseBlock", tool: "TypeAdapter[Callable[..., object]] | None") -> "ToolResultBlockParam":
    try:
        if tool is None:
            raise Refusal(f"There is no tool named {call.name}.")
        content, failed = as_data(to_json(tool.validate_python(call.input)).decode()), False
    except (Refusal, ValidationError) as error:
        content, failed = as_data(str(error)), True
    return {"type": "tool_result", "tool_use_id": call.id, "content": content, "is_error": failed}
