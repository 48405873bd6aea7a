"""What all connectors share: their items, their memory and their secrets."""

from typing import TypedDict

from hexclaw_mcp.sandbox.builtins.memory import SAMPLE
from hexclaw_mcp.sandbox.failures import Failure
from hexclaw_mcp.sandbox.placeholders import placeholder
from hexclaw_mcp.sandbox.run import Run
from hexclaw_mcp.secret_names import set_command


class Item(TypedDict):
    id: str
    title: str
    link: str
    author: str
    published: str
    content: str


def sample(run: Run, items: list[Item]) -> list[Item]:
    """A first sight only takes note. A trial shows the last few."""
    return items[-SAMPLE:] if run.request.mode == "trial" else []


def secret_name(run: Run, given: str, host: str) -> str:
    """The name of the secret that a placeholder stands for, which must be one for this host."""
    secret = next((secret for secret in run.request.secrets if placeholder(secret.name) == given), None)
    if run.request.replay is not None:
        return secret.name if secret else "NAME"
    if not secret:
        raise Failure(f'A key must be passed as secret("NAME"). Store it with {set_command("NAME", host)}')
    if host not in secret.hosts:
        raise Failure(
            f"The secret {secret.name} may not be sent to {host}. Run {set_command(secret.name, host)}", "forbidden"
        )
    return secret.name
