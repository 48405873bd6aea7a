"""An ASGI application that is built when it is first asked for."""

from collections.abc import Callable

import anyio
from anyio.abc import TaskStatus
from starlette.applications import Starlette
from starlette.types import Receive, Scope, Send


class OnDemand:
    def __init__(self, build: Callable[[], Starlette]) -> None:
        self._build = build
        self._built: Starlette | None = None
        self._building = anyio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._building:
            self._built = self._built or await scope["state"]["tasks"].start(self._keep_running)
        await self._built(scope, receive, send)

    async def _keep_running(self, *, task_status: TaskStatus[Starlette]) -> None:
        built = await anyio.to_thread.run_sync(self._build)
        async with built.router.lifespan_context(built):
            task_status.started(built)
            await anyio.sleep_forever()
