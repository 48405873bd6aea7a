"""What the recipes for connectors share. None of them fetches a page: the trial is the first to ask the service."""

import re

from hexclaw_mcp.compiler import routing
from hexclaw_mcp.compiler.recipes.keywords import take_filter
from hexclaw_mcp.compiler.recipes.scripts import Script, quoted, render
from hexclaw_mcp.compiler.recipes.sentence import Sentence
from hexclaw_mcp.compiler.recipes.words import CHANGE, NEW, WATCH, any_of

_FOLLOWS = any_of("""
    subscribe follow publish(?:es|ed)? posted added created opened filed pushed arrives? comes?_(?:out|in) ships?
    订阅 发布 发表 新建 创建 同步
""")
_ALSO = any_of("ones? titles? their appears? shows?_up out lands? content 内容 标题 出现 出 出来 附上 带上 篇 封")
_DOCUMENTS = any_of("""
    doc(?:ument)?s? articles? files? wiki knowledge[-_]?base folder space book
    云文档 文档 文章 文件夹 文件 知识库 知识空间
""")
_SCRIPT = """\
$tell

def run():
    fresh = $calls
${steps}\
    lines = [$line for e in fresh]
    return tell(«New in %s|%s 有新内容» % $source, "\\n\\n".join(lines)) if lines else {"status": "success"}

emit(run())
"""
_COLLECT = """\
    for e in fresh:
        kb_ingest(e["title"] or e["link"], e["content"] or e["title"] + "\\n" + e["link"], e["link"])
"""
LINK = 'e["title"] + "\\n" + e["link"]'


def with_scheme(sentence: Sentence, domain: str) -> Sentence:
    """People leave `https://` off the address of a service that everyone knows."""
    bare = rf"(?<![\w./@:-])(?=(?:[\w-]+\.)*(?:{domain})/)"
    task = re.sub(bare, "https://", sentence.task, flags=re.IGNORECASE | re.ASCII)
    return sentence if task == sentence.task else Sentence(task, sentence.spec)


def call(builtin: str, *arguments: str, **named: str | None) -> str:
    """Positional arguments are Starlark already. A named one is text, and is left out if it is empty."""
    return f"{builtin}({', '.join([*arguments, *(f'{name} = {quoted(v)}' for name, v in named.items() if v)])})"


def secret(name: str) -> str:
    return call("secret", quoted(name))


def documents(sentence: Sentence, service: str, builtin: str, secrets: list[str], edits: bool = False) -> Script | None:
    """For a service of documents, whose name has been taken from the sentence."""
    [url] = sentence.urls
    edits |= sentence.has(f"{CHANGE}|\\bupdates?\\b|更新")
    wants_edits = bool(sentence.take(CHANGE))
    sentence.take(_DOCUMENTS)
    asking = call(builtin, quoted(url), *map(secret, secrets), *["edits = True"] * edits)
    name = f"{service} {'new and edited' if edits else 'new'} documents"
    return script(sentence, name, url.partition("//")[2].partition("?")[0], [asking], wants_news=wants_edits)


def script(
    sentence: Sentence, name: str, source: str, calls: list[str], line: str = LINK, wants_news: bool = False
) -> Script | None:
    """None unless the rest of the sentence asks for what is new, and for nothing else."""
    if routing.is_reminder(sentence.task):
        return None
    wanted = take_filter(sentence)
    wants_news |= bool(sentence.take(f"{NEW}|{_FOLLOWS}")) or sentence.has(WATCH) or sentence.collects
    if not (wants_news and sentence.watches and sentence.is_understood(_ALSO)):
        return None
    steps = ""
    if wanted.rules:
        test = wanted.test('e["title"]', 'e["content"]')
        steps += f"    fresh = [e for e in fresh if {test}]\n"
    if sentence.gates:
        line = f'{LINK} + "\\n" + e["content"][:150000 // len(fresh)]'
    elif sentence.collects:
        steps += _COLLECT
    pieces = {"calls": "\n    fresh += ".join(calls), "steps": steps, "line": line, "source": quoted(source)}
    return Script(f"{name}{wanted}", render(_SCRIPT, sentence, **pieces), connects=True)
