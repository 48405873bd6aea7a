"""A Slack channel's incoming webhook."""

import html

from hexclaw_mcp.delivery.chat import ChatService
from hexclaw_mcp.delivery.network import post_json
from hexclaw_mcp.delivery.target import Letter


class Slack(ChatService):
    spoken = "slack"
    url_shape = r"/services/T\w+/B\w+/\w+"
    limit = 4000
    per_minute = 60

    @staticmethod
    def size(text: str) -> int:
        return len(text)

    @staticmethod
    def escape(text: str) -> str:
        return html.escape(text, quote=False)

    def send(self, letter: Letter, part: str) -> None:
        post_json(self.url, {"text": part, "mrkdwn": False}, letter.now).check()
