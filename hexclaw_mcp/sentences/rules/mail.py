"""New mail in a mailbox that the request names by its address."""

import re

from hexclaw_mcp.core.errors import NeedsInfo
from hexclaw_mcp.core.services import mailbox_url
from hexclaw_mcp.core.watch import Watch
from hexclaw_mcp.sentences import routing
from hexclaw_mcp.sentences.rules import services
from hexclaw_mcp.sentences.rules.sentence import Sentence
from hexclaw_mcp.sentences.rules.words import NEW, any_of
from hexclaw_mcp.survey.looks import Pages

_ADDRESS = r"(?<![\w.+-])[\w.+-]*@[\w-]+(?:\.[\w-]+)+"
_NAME = r"(?-i:[A-Z]\w+(?: [A-Z]\w+)?)"
_SENDER = (
    rf"\b(?:from|sent by) (?:(?:{_NAME} [(<]?)?(?P<address>{_ADDRESS})[)>]?|(?P<name>\"[^\"]+\"|“[^”]+”|{_NAME}))"
    rf"|(?:来自|发件人[是为]) ?(?P<zh>{_ADDRESS}|\"[^\"]+\"|“[^”]+”|[\u4e00-\u9fff]{{2,4}}?(?=的))"
    rf"|(?P<before>{_ADDRESS}|“[^”]+”) ?(?:发来|寄来)"
)
_SEVERAL = rf"{_ADDRESS}(?:[ ,，、/和或者]|and|or)+{_ADDRESS}"
_SERVER = r"(?:(?:\b(?:on |at )?(?:the )?(?:imap )?server(?: is)?|服务器[是为]?)[ :：]*(?:imaps://)?|imaps://)([\w.-]+\w(?::\d+)?)"
_FOLDER = (
    r"\bfolder (?P<text><quote>|<word>)",
    r"(?P<text><quote>|<word>) folder\b",
    "(?P<text><quote>) ?文件夹",
    "文件夹 ?(?P<text><quote>)",
)
_MAIL = any_of("(?:e-?)?mails? 电子邮件 邮件 来信")
_MAILBOX = any_of("mailbox inbox account messages? 邮箱 收件箱")
_SERVERS = {"icloud.com": "imap.mail.me.com", "yahoo.com": "imap.mail.yahoo.com", "foxmail.com": "imap.qq.com"}
_FLAGS = re.IGNORECASE | re.ASCII


def write(sentence: Sentence, _: Pages) -> Watch | None:
    if sentence.urls or not sentence.has(_MAIL) or sentence.has(_SEVERAL):
        return None
    senders = [found[found.lastgroup or 0].strip('"“”') for found in re.finditer(_SENDER, sentence.task, _FLAGS)]
    servers = re.findall(_SERVER, sentence.task, _FLAGS)
    task = re.sub(f"{_SENDER}|{_SERVER}", " ", sentence.task, flags=_FLAGS)
    users = re.findall(_ADDRESS, task, _FLAGS)
    if not users and sentence.has(NEW) and not routing.is_reminder(task) and (senders or sentence.has(_MAILBOX)):
        raise NeedsInfo(
            sentence.say("Which mailbox? Add its address, as in: in li@163.com.", "查看哪个邮箱？请加上它的地址。")
        )
    if len(users) != 1 or users[0].startswith("@") or len(senders) > 1 or len(servers) > 1:
        return None
    user, domain = users[0], users[0].rpartition("@")[2].lower()
    # The mailbox stands where the other recipes have a page.
    rest = Sentence(task.replace(user, f" https://{domain} "), sentence.spec)
    folders = rest.take_text(*_FOLDER)
    if len(folders) > 1:
        return None
    rest.take(f"{_MAIL}|{_MAILBOX}")
    server = servers[0] if servers else _SERVERS.get(domain, f"imap.{domain}")
    url = mailbox_url(user, server, "".join(folders), "".join(senders))
    return services.watch(rest, "mail", [url], bool(senders))
