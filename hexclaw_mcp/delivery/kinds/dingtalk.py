"""A DingTalk group's custom bot."""

from hexclaw_mcp.delivery.chat import ChatService, check_code, json_bytes, signature
from hexclaw_mcp.delivery.network import post_json, with_query
from hexclaw_mcp.delivery.target import Letter

BUSY_OR_TOO_FAST = {-1, 130101, 410100, 660026}


class DingTalk(ChatService):
    spoken = "ding ?talk|dingding|钉钉|釘釘"
    url_shape = r"/robot/send\?(?:.*&)?access_token=[\w-]+"
    limit = 19_500  # The whole request may be 20,000 bytes.
    per_minute = 20  # One more, and the bot is silenced for ten minutes.
    size = staticmethod(json_bytes)

    secret: str = ""

    def send(self, letter: Letter, part: str) -> None:
        url = self.url
        if self.secret:
            timestamp = str(int(letter.now * 1000))
            sign = signature(self.secret, f"{timestamp}\n{self.secret}")
            url = with_query(url, timestamp=timestamp, sign=sign)
        answer = post_json(url, {"msgtype": "text", "text": {"content": part}}, letter.now)
        check_code(answer, "errcode", "errmsg", BUSY_OR_TOO_FAST)
