"""A test message, sent at once and not through the outbox, so that the person sees what the target answers."""

import os

from hexclaw_mcp.delivery import targets
from hexclaw_mcp.delivery.inbox import local_time
from hexclaw_mcp.delivery.outbox import Message, post
from hexclaw_mcp.delivery.target import Letter, SendError
from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.home import Home


def send_test(home: Home, name: str) -> str:
    """Gives the name of the target that was meant."""
    [name] = targets.resolve(home, [name])
    title, content, now = "Test from hexclaw-mcp", f"The target {name} works.", home.now()
    if name == "kb":
        raise Refusal("kb is the knowledge base and takes no messages. Look at it with `hexclaw-mcp kb`.")
    if name == "chat":
        post(home, Message(None, "test", "result", title, content), [name])
    else:
        letter = Letter(os.urandom(12).hex(), "test", "result", title, content, local_time(home, now), now)
        try:
            targets.load(home, name).deliver(letter, part=0)
        except SendError as error:
            raise Refusal(f"{name} did not take the message. {error}") from None
    return name
