"""The page's API: JSON in, and JSON or server-sent events out."""

from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any

import anyio
from pydantic import TypeAdapter, ValidationError, validate_call
from pydantic_core import to_json
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from hexclaw_mcp.app import App, listing, login, overview
from hexclaw_mcp.compiler.progress import Progress, Stage, unheard
from hexclaw_mcp.core import limits
from hexclaw_mcp.core.errors import Refusal, database_trouble
from hexclaw_mcp.store.database import DatabaseError
from hexclaw_mcp.web.actions import Actions

LOOK_EVERY_S = 0.4
STREAMED = ("create_job", "update_job")

Perform = Callable[[Progress], tuple[int, object]]
_ARGUMENTS = TypeAdapter(dict[str, Any])


def routes(app: App) -> list[Route]:
    async def changes(_: Request) -> Response:
        return EventSourceResponse(_changes(app))

    async def act(name: str, request: Request) -> Response:
        perform = partial(_perform, app, name, await request.body())
        if name in STREAMED:
            return _streamed(perform)
        status, result = await anyio.to_thread.run_sync(perform, unheard)
        return Response(to_json(result), status, media_type="application/json")

    names = [name for name in vars(Actions) if not name.startswith("_")]
    actions = [Route(f"/{name}", partial(act, name), methods=["POST"], max_body_size=limits.MIB) for name in names]
    return [Route("/changes", changes), *actions]


def _perform(app: App, name: str, body: bytes, progress: Progress) -> tuple[int, object]:
    try:
        return 200, validate_call(getattr(Actions(app, progress), name))(**_ARGUMENTS.validate_json(body))
    except ValidationError as error:
        faults = "; ".join(" ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors())
        return 400, {"error": f"Bad request. {faults}."}
    except Refusal as refusal:
        return 400, {"error": str(refusal)}
    except DatabaseError as error:
        return 503, {"error": database_trouble(error)}
    except OSError as error:
        return 503, {"error": str(error)}


def _streamed(perform: Perform) -> Response:
    """A `stage` event for each stage, then `result` or `error`."""
    outlet, events = anyio.create_memory_object_stream[ServerSentEvent](float("inf"))

    def tell(stage: Stage, detail: str) -> None:
        anyio.from_thread.run_sync(outlet.send_nowait, _event("stage", {"stage": stage, "detail": detail}))

    async def work() -> None:
        with outlet:
            status, result = await anyio.to_thread.run_sync(perform, tell)
            outlet.send_nowait(_event("result" if status == 200 else "error", result))

    return EventSourceResponse(events, data_sender_callable=work)


async def _changes(app: App) -> AsyncIterator[ServerSentEvent]:
    """An event at once, and one whenever there may be something new to show."""
    seen = None
    while True:
        if (revision := _revision(app)) != seen:
            seen = revision
            yield _event("change", None)
        await anyio.sleep(LOOK_EVERY_S)


def _revision(app: App) -> object:
    """A database that fails is news for the page, and must not end its connection."""
    try:
        return overview.revision(app), listing.troubles(app), login.stops(app)
    except (Refusal, DatabaseError, OSError) as error:
        return str(error), listing.troubles(app)


def _event(name: str, data: object) -> ServerSentEvent:
    return ServerSentEvent(to_json(data).decode(), event=name, sep="\n")
