"""A site going down, and coming back."""

from hexclaw_mcp.core.watch import Watch
from hexclaw_mcp.sentences.rules.sentence import Sentence
from hexclaw_mcp.sentences.rules.words import SITE, any_of
from hexclaw_mcp.survey.looks import Pages

_DOWN = any_of("""
    (?:go(?:es|ing)?|went|is|are|it's|it_is|they're)_(?:down|offline|unreachable) down(?=_or|\\?) downtime outages?
    health_?checks? (?:is|are|becomes?)_inaccessible (?:is_not|isn't)_(?:accessible|working) unreachable offline
    (?:can't|cannot)_reach heartbeat on_failure dies it_(?:errors|fails) returns_an_error stays?_(?:up|online) crashes
    stops?_(?:responding|working|loading) (?:is_not|isn't)_(?:up|reachable|responding|loading)
    (?:does_not|doesn't|won't|fails_to)_(?:respond|load) (?:can't|cannot)_be_reached uptime
    报错 出?故障 探活 拨测 还活着[没吗]? 挂了 挂掉 挂没挂 宕机 宕了 崩了 崩溃 掉线 离线 打不开 无法访问 不能访问
    访问不了 访问不通 访问失败 无法打开 连不上 不可用 通不通 不通 没响应 无响应 可用性
    (?:是否|能否|能不能|是不是)还?(?:可以|能)?(?:正常访问|正常|在线|存活|可用|访问|打开) down了 down掉
""")
_UP = any_of("""
    (?:comes?|is|are|it's|goes|came)_back(?:_up|_online)? back_(?:up|online) recovers? recovery
    (?:is|are|it's)_(?:still_)?(?:up|online|reachable|alive)(?:_and_running)? responds
    恢复(?:正常|访问)? 能(?:访问|打开)了 能正常(?:访问|打开)
""")
_OR_ELSE = any_of("""
    (?:if|when)_(?:not|it_isn't|it's_not|it_is_not|it_doesn't) problems? trouble 出问题 不正常 不行 异常 不能(?:的话|就)
""")
_ALSO = any_of(
    "otherwise hit working 正常 try trying ensure 确保 确认 again too becomes? still status 状态 又 好了 或者"
)
# "Tell me whether it is up" wants an answer each time.
_REPORT = (
    r"\b(?:tell me|let me know|report) (?:whether|if)\b[^,]*\b(?:up|online|reachable|responds)\b"
    r"|(?:告诉我|汇报|报告) ?<url>"
)
# A jacket that goes down gets cheaper.
_NO_SITE = rf"\b(?:this|these) (?:(?!{SITE})<word> ?){{1,3}}[ :,(]*<url>"


def write(sentence: Sentence, _: Pages) -> Watch | None:
    if not sentence.watches or (sentence.has(_REPORT) and not sentence.has(r"\bback\b|\bdown\b|\bnot\b|n't|挂|宕")):
        return None
    if sentence.has(_NO_SITE) or not sentence.take(f"{_DOWN}|{_UP}"):
        return None
    sentence.take(_OR_ELSE)
    if not sentence.is_understood(_ALSO, " ".join(sentence.urls)):
        return None
    return sentence.watch("uptime")
