"""confirm_job, which asks the person itself where the host can ask."""

import os
from functools import partial
from threading import Timer
from typing import Annotated, Any

import anyio
from mcp.server.elicitation import render_elicitation_schema
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.resolve import Elicit, ElicitationResult, Resolve
from mcp.shared.exceptions import MCPError
from mcp_types.version import is_version_at_least
from pydantic import BaseModel, Field

from hexclaw_mcp.app import App, cards
from hexclaw_mcp.app.cards import Card, No, Question
from hexclaw_mcp.core.prompts import sections
from hexclaw_mcp.core.strings import lines
from hexclaw_mcp.server import text
from hexclaw_mcp.server.registry import Registry, as_tool_errors

# From this version on, a question ends the call, and the client calls again with the answer.
ASKS_BY_RETRY = "2026-07-28"
_NO: dict[str, No] = {"decline": "declined", "cancel": "cancelled"}


class Consent(BaseModel, defer_build=True):
    confirm: bool = Field(default=True, title="Confirm")


def register(app: App, registry: Registry) -> None:
    open_questions: dict[str, Timer] = {}

    def pose(job: str, fingerprint: str | None) -> Question:
        with as_tool_errors():
            return cards.question(app, job, fingerprint)

    async def ask(ctx: Context, asked: Annotated[Question, Resolve(pose)]) -> Elicit[Consent] | Consent | No:
        if not asked.text or not _can_ask(ctx):
            return Consent()
        if not is_version_at_least(ctx.protocol_version or "", ASKS_BY_RETRY):
            return await _ask_and_wait(ctx, asked.text, app.patience_s)
        stop_waiting(asked)
        silence = Timer(app.patience_s, partial(cards.decline, app, asked, "unanswered"))
        silence.daemon = True
        silence.start()
        open_questions[asked.job_id] = silence
        return Elicit(asked.text, Consent)

    def stop_waiting(asked: Question) -> None:
        if silence := open_questions.pop(asked.job_id, None):
            silence.cancel()

    @registry.tool(text.answer, idempotent=True, open_world=True)
    def confirm_job(
        job: str,
        asked: Annotated[Question, Resolve(pose)],
        reply: Annotated[ElicitationResult[Any], Resolve(ask)],
        fingerprint: str | None = None,
    ) -> Card:
        stop_waiting(asked)
        said = reply.data if reply.action == "accept" else _NO[reply.action]
        if isinstance(said, Consent) and said.confirm:
            return cards.confirm(app, asked.job_id, asked.fingerprint)
        how: No = "declined" if isinstance(said, Consent) else said
        cards.decline(app, asked, how)
        note = lines(sections("card")[how], how != "declined" and _other_ways(app, asked.job_id))
        return cards.card_of(app, asked.job_id).model_copy(update={"note": note})


def _other_ways(app: App, job_id: str) -> str:
    """Some hosts cancel every question, as `claude -p` does. The user's terminal may not know this server's home."""
    command = f'hexclaw-mcp --home "{app.home.path}"' if os.environ.get("HEXCLAW_HOME") else "hexclaw-mcp"
    return sections("card")["other_ways"].format(command=command, job=job_id)


def _can_ask(ctx: Context) -> bool:
    """A client that names no mode takes forms; one that names only URLs does not."""
    modes = ctx.client_capabilities.elicitation if ctx.client_capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


async def _ask_and_wait(ctx: Context, message: str, patience_s: float) -> Consent | No:
    """`Elicit` would wait for ever, and hosts drop a call after a minute."""
    with anyio.move_on_after(patience_s):
        try:
            reply = await ctx.session.elicit_form(message, render_elicitation_schema(Consent), ctx.request_id)
        except MCPError:
            return "unanswered"
        return Consent.model_validate(reply.content or {}) if reply.action == "accept" else _NO[reply.action]
    return "unanswered"
