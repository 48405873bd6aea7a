"""Turn a plain function into a tool: its description, its honest hints, and a result that stands alone as text."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from typing import Any, TypeVar

import anyio.to_thread
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.tools import Tool
from mcp.server.mcpserver.utilities.func_metadata import UntitledJsonSchema
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from hexclaw_mcp.app import App
from hexclaw_mcp.app.listing import waiting_line
from hexclaw_mcp.errors import Refusal, database_trouble
from hexclaw_mcp.prompts import sections

Result = TypeVar("Result")


class _Tool(Tool):
    with_waiting: Callable[[str], str] = str

    async def run(self, arguments: dict[str, Any], *args: Any, **options: Any) -> Any:
        try:
            self._check_names(arguments)
            return await super().run(arguments, *args, **options)
        except ToolError as error:
            with suppress(Refusal, sqlite3.Error):  # The database may be the very fault.
                error.args = (await anyio.to_thread.run_sync(self.with_waiting, str(error)),)
            raise

    def _check_names(self, arguments: dict[str, Any]) -> None:
        """A misspelt argument would otherwise be dropped, and the job quietly do something else."""
        known = self.parameters["properties"]
        if unknown := sorted(arguments.keys() - known.keys()):
            raise ToolError(
                f"{self.name} has no argument {', '.join(unknown)}. It takes: {', '.join(known) or 'none'}."
            )


class Registry:
    def __init__(self, app: App) -> None:
        self._app = app
        self._descriptions = sections("tools")
        self.tools: list[Tool] = []

    def tool(
        self,
        as_text: Callable[[Result], str],
        *,
        read_only: bool = False,
        destructive: bool = False,
        idempotent: bool = False,
        open_world: bool = False,
        meta: dict[str, Any] | None = None,
    ) -> Callable[[Callable[..., Result]], None]:
        hints = ToolAnnotations(
            read_only_hint=read_only,
            destructive_hint=destructive,
            idempotent_hint=idempotent or read_only,
            open_world_hint=open_world,
        )

        def add(function: Callable[..., Result]) -> None:
            @wraps(function)
            def call(**arguments: object) -> CallToolResult:
                with as_tool_errors():
                    result = function(**arguments)
                    text = self._with_waiting(as_text(result))
                return CallToolResult(content=[TextContent(text=text)], structured_content=to_jsonable_python(result))

            description = self._descriptions[function.__name__]
            tool = _Tool.from_function(
                call, description=description, annotations=hints, meta=meta, structured_output=False
            )
            assert isinstance(tool, _Tool)
            tool.with_waiting = self._with_waiting
            tool.parameters = _compact(tool.parameters)
            tool.fn_metadata.output_schema = _schema_of(function.__annotations__["return"])
            self.tools.append(tool)

        return add

    def _with_waiting(self, text: str) -> str:
        waiting = "" if self._app.wake_id else waiting_line(self._app)
        return f"{text}\n\n[{waiting}]" if waiting else text


@contextmanager
def as_tool_errors() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise ToolError(str(refusal)) from None
    except OverflowError:
        raise ToolError("A number among the arguments is too large. Check the id, version or offset.") from None
    except sqlite3.OperationalError as error:
        raise ToolError(database_trouble(error)) from None


class _ResultSchema(UntitledJsonSchema):
    def encode_default(self, dft: Any) -> Any:
        """Pydantic would build an adapter for each default, and ours are all plain values."""
        return to_jsonable_python(dft)


@cache
def _schema_of(result: type) -> dict[str, Any]:
    """Several tools give the same result, and building its schema is much of the start-up."""
    return TypeAdapter(result).json_schema(schema_generator=_ResultSchema)


def _compact(schema: dict[str, Any]) -> dict[str, Any]:
    """Leaving an argument out says what null says, in half the bytes of the agent's context."""
    for name, argument in schema.get("properties", {}).items():
        if argument.get("default", ...) is None:
            schema["properties"][name] = argument["anyOf"][0]
    return schema
