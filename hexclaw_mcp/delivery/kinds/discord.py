"""A Discord channel's webhook."""

from hexclaw_mcp.delivery.chat import ChatService
from hexclaw_mcp.delivery.network import post_json, with_query
from hexclaw_mcp.delivery.target import Letter


class Discord(ChatService):
    spoken = "discord"
    url_shape = r"/api(?:/v\d+)?/webhooks/\d+/[\w-]+"
    limit = 2000

    @staticmethod
    def escape(text: str) -> str:
        """`allowed_mentions` keeps mentions quiet. This keeps a link from hiding behind other words."""
        return text.replace("](", "]\u200b(")

    @staticmethod
    def size(text: str) -> int:
        return len(text.encode("utf-16-le")) // 2

    def send(self, letter: Letter, part: str) -> None:
        # Without `wait`, a message that Discord fails to save is reported as sent.
        url = with_query(self.url, wait="true")
        post_json(url, {"content": part, "allowed_mentions": {"parse": []}}, letter.now).check()
