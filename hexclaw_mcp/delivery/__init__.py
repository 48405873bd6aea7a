"""Getting a message to the person: the inbox, the outbox, and the targets that it is sent to."""

from hexclaw_mcp.delivery import targets
from hexclaw_mcp.delivery.courier import Courier
from hexclaw_mcp.delivery.inbox import InboxMessage, RecentMessage, read_inbox, recent_messages, unread_count
from hexclaw_mcp.delivery.lifting import Lifted, lift
from hexclaw_mcp.delivery.naming import Named, named_in
from hexclaw_mcp.delivery.outbox import DeliveryView, Message, deliveries_of, post, retarget, trim
from hexclaw_mcp.delivery.targets import has_desktop, resolve, target_names

__all__ = [
    "Courier",
    "DeliveryView",
    "InboxMessage",
    "Lifted",
    "Message",
    "Named",
    "RecentMessage",
    "deliveries_of",
    "has_desktop",
    "lift",
    "named_in",
    "post",
    "read_inbox",
    "recent_messages",
    "resolve",
    "retarget",
    "target_names",
    "targets",
    "trim",
    "unread_count",
]
