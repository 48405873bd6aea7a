"""How much two texts are about the same thing, counted in the words that tell their subject."""

import re
from functools import lru_cache

from hexclaw_mcp.core.strings import folded
from hexclaw_mcp.kb.text import terms_of

# Grammar, and the words that any job or skill has: when it runs, what it reads, and that it summarises and sends.
_COMMON_ENGLISH = """
a about after all also always am an and any anything are as at be been before but by can could did do does each
every for from had has have he her here his how i if in into is it its just like make may me more most my need never
no not of on once one only or other our out over please she should so some than that the their them then there these
they this those to too under up us very want was we were what when where which while who why will with would you your
second minute hour hourly day daily week month year today yesterday morning noon afternoon evening night time pm last
monday tuesday wednesday thursday friday saturday sunday weekday next latest new
summarize summarise summary analyze analyse analysis evaluate write send tell give get check read watch turn keep
create use user ask help skill prompt job task agent page site file content text result thing work
http https www com org net html index
"""
_COMMON_CHINESE = re.compile(
    r"每(?:个?(?:小时|工作日|星期|月)|[天日周年])[一二三四五六日天]?|[早晚]上|[上中下]午|今天|昨天|[本上这]周"
    r"|总结|分析|评估|撰写|生成|发送|发给|告诉|使用|用于|用户|需要|可以|进行|帮助|内容|网页|页面|网站|文件|技能|任务|最新"
    r"|我们|一[下个份篇些]|这[个些]|什么|如果|时候|[的了吗呢吧把被是在和或我你请给写]"
)
# Of a URL, only the host is a subject.
_URL_PATH = re.compile(r"(://[\w.:-]+)[!-~]*", re.ASCII)
_NUMBER = re.compile(r"\b\d+(?:[ap]m)?\b|\d+[点号]")
# The stemmer leaves the s of "PDFs".
_PLURAL_INITIALS = re.compile(r"\b([b-df-hj-np-tv-z]{3,})s\b")


@lru_cache(maxsize=1)
def _common() -> frozenset[str]:
    return frozenset(terms_of(_COMMON_ENGLISH))


@lru_cache(maxsize=2048)
def subject_of(text: str) -> frozenset[str]:
    """Stems, and where words have no spaces, pairs of characters. One character alone says too little."""
    text = _PLURAL_INITIALS.sub(r"\1", _URL_PATH.sub(r"\1 ", folded(text)))
    telling = _COMMON_CHINESE.sub(" ", _NUMBER.sub(" ", text))
    return frozenset(term for term in terms_of(telling) if len(term) > 1) - _common()


def words_in(terms: frozenset[str]) -> float:
    """Pairs overlap, so two characters count as a word however many pairs hold them."""
    pairs = {term for term in terms if len(term) == 2 and not term.isascii()}
    return len(terms - pairs) + len(set("".join(pairs))) / 2
