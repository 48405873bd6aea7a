"""What the recipes for connectors share. None of them fetches a page: the trial is the first to ask the service."""

import re
from typing import Any

from hexclaw_mcp.core.services import cloud_of
from hexclaw_mcp.core.watch import Service, Watch
from hexclaw_mcp.sentences import routing
from hexclaw_mcp.sentences.rules.keywords import take_filter
from hexclaw_mcp.sentences.rules.sentence import Sentence
from hexclaw_mcp.sentences.rules.words import CHANGE, NEW, WATCH, any_of

_FOLLOWS = any_of("""
    subscribe follow publish(?:es|ed)? posted added created opened filed pushed arrives? comes?_(?:out|in) ships?
    订阅 发布 发表 新建 创建 同步
""")
_ALSO = any_of("ones? titles? their appears? shows?_up out lands? content 内容 标题 出现 出 出来 附上 带上 篇 封")
_DOCUMENTS = any_of("""
    doc(?:ument)?s? articles? files? wiki knowledge[-_]?base folder space book
    云文档 文档 文章 文件夹 文件 知识库 知识空间
""")


def with_scheme(sentence: Sentence, domain: str) -> Sentence:
    """People leave `https://` off the address of a service that everyone knows."""
    bare = rf"(?<![\w./@:-])(?=(?:[\w-]+\.)*(?:{domain})/)"
    task = re.sub(bare, "https://", sentence.task, flags=re.IGNORECASE | re.ASCII)
    return sentence if task == sentence.task else Sentence(task, sentence.spec)


def documents(sentence: Sentence, service: Service) -> Watch | None:
    """For a service of documents, whose name has been taken from the sentence."""
    edits = sentence.has(f"{CHANGE}|\\bupdates?\\b|更新")
    wants_edits = bool(sentence.take(CHANGE))
    sentence.take(_DOCUMENTS)
    return watch(sentence, service, sentence.urls, wants_edits, edits=edits)


def watch(sentence: Sentence, service: Service, urls: list[str], wants_news: bool = False, **keys: Any) -> Watch | None:
    """None unless the rest of the sentence asks for what is new, and for nothing else."""
    if routing.is_reminder(sentence.task):
        return None
    wanted = take_filter(sentence)
    wants_news |= bool(sentence.take(f"{NEW}|{_FOLLOWS}")) or sentence.has(WATCH) or sentence.collects
    if not (wants_news and sentence.watches and sentence.is_understood(_ALSO)):
        return None
    is_known = service == "mail" or all(map(cloud_of, urls))
    return sentence.watch("items", urls=urls, service="" if is_known else service, **wanted.keys(), **keys)
