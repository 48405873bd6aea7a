"""Telling the person, on the targets that work, about one that does not."""

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.language import language_of
from hexclaw_mcp.core.limits import TARGET_ALERT_S
from hexclaw_mcp.delivery.alarm import Alarm
from hexclaw_mcp.delivery.kinds.push import has_desktop
from hexclaw_mcp.delivery.outbox import Message, post
from hexclaw_mcp.delivery.target import SendError
from hexclaw_mcp.store import deliveries
from hexclaw_mcp.store.deliveries import Delivery

_NOTICES = {
    "failing": {
        "en": "Messages are not reaching {target}\n{error}\nThey are tried for a day if that can help, and what "
        "does not arrive is kept in the inbox. Check it with `hexclaw-mcp target test {target}`.",
        "zh": "消息无法发送到 {target}\n{error}\n可重试的消息会重试一天，未送达的消息会留在收件箱。"
        "请用 `hexclaw-mcp target test {target}` 检查。",
    },
    "unsteady": {
        "en": "Messages are not reaching {target} again\n{error}\nIt may come and go. You will hear when it has "
        "worked for a day.",
        "zh": "消息再次无法发送到 {target}\n{error}\n它可能时好时坏，稳定一天后会再通知你。",
    },
    "recovered": {
        "en": "{target} has recovered\nMessages reach it again.",
        "zh": "{target} 已恢复\n消息已能正常送达。",
    },
}


def note_failure(home: Home, delivery: Delivery, error: SendError) -> None:
    alarm = Alarm(home, None, delivery.target)
    alarm.note_failure()
    lasts = error.outlook == "passing" and delivery.waited_s >= TARGET_ALERT_S
    if (lasts or error.outlook == "permanent") and (word := alarm.ring(delivery.created_at)):
        # The inbox hears of a first refusal together with the message that was refused.
        _tell(home, delivery, word, str(error), inbox=lasts or alarm.has_spoken)


def note_success(home: Home, delivery: Delivery) -> None:
    if Alarm(home, None, delivery.target).clear():
        _tell(home, delivery, "recovered", "", inbox=True)


def _tell(home: Home, delivery: Delivery, word: str, error: str, *, inbox: bool) -> None:
    others = [name for name in deliveries.alerted(home.db, delivery.target) if name not in ("chat", delivery.target)]
    if not others and delivery.target != "push" and has_desktop():
        others = ["push"]
    text = _NOTICES[word][language_of(delivery.job)].format(target=delivery.target, error=error)
    title, _, content = text.partition("\n")
    post(home, Message(None, delivery.job, "alert", title, content), ["chat"] * inbox + others)
