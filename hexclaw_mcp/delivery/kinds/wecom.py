"""A WeCom group's bot."""

from hexclaw_mcp.delivery.chat import ChatService, check_code
from hexclaw_mcp.delivery.network import post_json
from hexclaw_mcp.delivery.target import Letter

BUSY_OR_TOO_FAST = {-1, 45009, 45033}


class WeCom(ChatService):
    spoken = "wecom|(?:enterprise )?wechat(?: work)?|weixin|企业微信|企業微信|企微|微信"
    url_shape = r"/cgi-bin/webhook/send\?(?:.*&)?key=[\w-]+"
    limit = 2048
    per_minute = 20

    def send(self, letter: Letter, part: str) -> None:
        answer = post_json(self.url, {"msgtype": "text", "text": {"content": part}}, letter.now)
        check_code(answer, "errcode", "errmsg", BUSY_OR_TOO_FAST)
