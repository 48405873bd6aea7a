"""A change in a page or a part of it, sent as a diff."""

from hexclaw_mcp.core.outcomes import Exchange
from hexclaw_mcp.core.watch import Watch
from hexclaw_mcp.sentences.rules.keywords import take_filter
from hexclaw_mcp.sentences.rules.sentence import Sentence
from hexclaw_mcp.sentences.rules.words import CHANGE, DOCUMENT, PRICE, any_of, is_css
from hexclaw_mcp.survey.looks import Pages

# "The latest price" and "an update" ask for a report each time.
_NEWS = r"(?<=is |'s |ng )new\b|\b(?:updates|new (?=content|text))\b|更新|(?<![最刷重])新(?=的?(?:内容|东西|消息|动态))"
_UNSEEN = r"\blinks\b|\b(?:url|link|server|service) of\b|<url> ?[上里]?的(?:链接|网址|地址|服务)"
_PARTS = (
    r"(?P<text><quote>|<word>(?: <word>)?) (?:section|part|block|element|area)\b",
    r"(?:\b(?:css )?(?:selector|element|section) |选择器 ?)(?P<text><quote>)",
    r"(?P<text><quote>) ?这?一?个?(?:部分|区域|板块|栏目|元素|章节|块|节)",
    r"(?<=[的里上中 ])(?P<text><han>{2,8}?)这?一?(?:部分|区域|板块|栏目|章节)",
)
_ALSO = any_of("""
    compare (?:from|than)_before differences? content contents text wording lines made exactly happens? returns?
    response diff
    上次 上一次 之前 原来 相比 对比 比较 比对 前后 内容 差异 发生 出现 哪里 哪些 地方 部分 具体 返回 文字
""")


def write(sentence: Sentence, pages: Pages) -> Watch | None:
    if not sentence.watches or len(sentence.urls) > 1 or sentence.has(_UNSEEN):
        return None
    if not (sentence.take(f"{CHANGE}|{_NEWS}") or sentence.only_watches):
        return None
    wanted, look = take_filter(sentence), pages.looks[0]
    parts = sentence.take_text(*_PARTS) or sentence.take_text("(?P<text><quote>)(?! ?<url>)")
    if len(parts) > 1 or sentence.has(PRICE) or any(rule.in_title or rule.excludes for rule in wanted.rules):
        return None
    if not look.has_text or not sentence.is_understood(f"{_ALSO}|{DOCUMENT}", look.name):
        return None
    css = pages.read(_selector_of, pages.fetched[0], parts[0]) if parts and look.kind == "html" else ""
    return sentence.watch("change", selector=css, **wanted.keys()) if css or not parts else None


def _selector_of(exchange: Exchange, part: str) -> str:
    """A part is a selector, or the element that holds one heading and all that is under it."""
    from hexclaw_mcp.pages.survey import survey_of
    from hexclaw_mcp.pages.tree import text_of

    survey = survey_of(exchange.body)
    if is_css(part):
        return part
    headings = [box for box in survey.matches("h2, h3, h4") if text_of(box.node).casefold() == part.casefold()]
    if len(headings) != 1:
        return ""
    section = next((box for box in headings[0].lineage() if box.length > headings[0].length), None)
    if not section or len(section.node.css(f"h1, {headings[0].tag}")) > 1:
        return ""
    css = survey.selector([section])
    return css if survey.matches(css) == [section] else ""
