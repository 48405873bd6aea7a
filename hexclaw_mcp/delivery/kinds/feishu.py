"""A Feishu or Lark group's custom bot."""

from hexclaw_mcp.delivery.chat import ChatService, check_code, json_bytes, signature
from hexclaw_mcp.delivery.network import post_json
from hexclaw_mcp.delivery.target import Letter

BUSY_OR_TOO_FAST = {2200, 9499, 11232, 11233, 11247, 230020, 99991400}


class Feishu(ChatService):
    spoken = "feishu|lark|飞书|飛書"
    url_shape = r"/open-apis/bot/v2/hook/[\w-]+"
    limit = 19_500  # The whole request may be 20 KB.
    per_minute = 100
    size = staticmethod(json_bytes)

    secret: str = ""

    def send(self, letter: Letter, part: str) -> None:
        body = {"msg_type": "text", "content": {"text": part}}
        if self.secret:
            timestamp = str(int(letter.now))
            body |= {"timestamp": timestamp, "sign": signature(f"{timestamp}\n{self.secret}", "")}
        check_code(post_json(self.url, body, letter.now), "code", "msg", BUSY_OR_TOO_FAST)
