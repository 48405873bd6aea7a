"""The kinds of target. A new one is a file in this folder and a line in this table."""

import re

from hexclaw_mcp.delivery.kinds import (
    apprise,
    dingtalk,
    discord,
    email,
    feishu,
    file,
    push,
    slack,
    webhook,
    wecom,
)
from hexclaw_mcp.delivery.target import Target

KINDS: dict[str, type[Target]] = {
    "feishu": feishu.Feishu,
    "wecom": wecom.WeCom,
    "dingtalk": dingtalk.DingTalk,
    "discord": discord.Discord,
    "slack": slack.Slack,
    "webhook": webhook.Webhook,
    "email": email.Email,
    "file": file.File,
    "push": push.Push,
    "apprise": apprise.Apprise,
}


def kind_called(word: str) -> str | None:
    """The kind for any of its spellings, such as `wechat` or 飞书."""
    word = word.strip().lower()
    return next((name for name, kind in KINDS.items() if re.fullmatch(f"{name}|{kind.spoken or name}", word)), None)


def kind_of_url(url: str) -> str | None:
    """Goes by the path, since these services also run under regional, private and relay hosts."""
    for name, kind in KINDS.items():
        if kind.url_shape and re.match(rf"(?i:https?)://[^/?#]+{kind.url_shape}", url):
            return name
    return None
