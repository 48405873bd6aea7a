"""A front end that stays alive keeps the runner alive."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from anyio.abc import TaskGroup

from hexclaw_mcp.app.context import App
from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.store.database import DatabaseError

WATCH_EVERY_S = 1
RETRY_AFTER_S = 30

log = logging.getLogger(__name__)


@asynccontextmanager
async def watching_runner(app: App) -> AsyncIterator[TaskGroup]:
    """Gives a group whose tasks end with the watch."""
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(_watch, app)
        try:
            yield tasks
        finally:
            tasks.cancel_scope.cancel()


async def _watch(app: App) -> None:
    while True:
        await anyio.sleep(WATCH_EVERY_S)
        try:
            await anyio.to_thread.run_sync(app.revive_runner, abandon_on_cancel=True)
        except (Refusal, DatabaseError, OSError) as error:
            log.warning("Cannot start the runner: %s", error)
            await anyio.sleep(RETRY_AFTER_S)
