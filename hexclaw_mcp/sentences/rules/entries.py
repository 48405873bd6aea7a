"""New entries of feeds, list pages and JSON APIs."""

from hexclaw_mcp.core.watch import Watch
from hexclaw_mcp.sandbox.recordings import outage
from hexclaw_mcp.sentences.rules.keywords import take_filter
from hexclaw_mcp.sentences.rules.sentence import Sentence
from hexclaw_mcp.sentences.rules.words import CHANGE, NEW, WATCH, any_of
from hexclaw_mcp.survey.looks import Pages
from hexclaw_mcp.survey.readings import rows_reading

_ENTRIES = any_of("""
    posts? articles? items? entry entries story stories headlines? news announcements? notices? threads? topics?
    listings? products? arrivals episodes? events? jobs? postings? openings? papers? tickets? questions? discussions?
    offers? deals? vacanc(?:y|ies) roles? essays? publications? videos? records? results?
    apartments? flats properties recipes chapters? courses tenders grants press_releases 房源 章节 课程
    招聘 工单 问题 讨论 政策 文件 期 作品 报道 文章 博文 帖子 帖 条目 新闻 资讯 公告 通告 公示 动态 主题 商品 品 节目
    款 单集 活动 职位 岗位 论文 视频 记录 头条 数据
""")
# On a web page these are seldom the main list, so there its title must say that they are.
_OF_FEEDS = any_of("releases? versions? issues? commits? incidents? advisor(?:y|ies) 版本 版 一期 事件")
_FOLLOWS = any_of("""
    subscribe follow posts_again puts?_out listed (?:stay|keep)_(?:up_to_date|current|up) publish(?:es|ed)? posted
    added adds uploads uploaded comes?_out
    订阅(?!源) 关注 发布 发表
""")
_FEED = any_of("rss atom feeds? 订阅源")
_ALSO = any_of("""
    started created opened written released arrives? drops? available ones? stuff things? content titles? their
    appears? shows?_up out up goes_up lands? digest including include together today's hook wire sync mirror stream
    筛选 过滤 内容 东西 信息 标题 出现 出 出来 附上 带上 附带 汇总 整理 一起 今天 当天 那些 同步 篇 源 没[推发看]送?过
""")
# In "new API posts", a word that elsewhere names a site is a topic.
_TOPIC = (
    r"\bnew (?:api|app|json|server|service|store|video|product|event|recipe)s? (?:posts|articles|stories|news|jobs)"
    r"|(?:招聘|政策|活动|视频|课程)(?:公告|新闻|文章|帖)"
)
_WHOLE = any_of("full_text 全文 正文")

_COLLECT = "    kb_collect(fresh)\n"


def write(sentence: Sentence, pages: Pages) -> Watch | None:
    if not sentence.watches or sentence.has(_TOPIC):
        return None
    wanted = take_filter(sentence)
    names_entries, wants_feed = sentence.has(_ENTRIES), sentence.has(_FEED)
    cues = [names_entries, sentence.has(WATCH), bool(wanted.rules)]
    wants_news = bool(sentence.take(f"{NEW}|{_FOLLOWS}")) or sum(cues) > 1
    also = [_ENTRIES, _ALSO, *[_WHOLE] * sentence.collects]
    kinds = {look.kind for look in pages.looks} - {"unreadable"}
    if kinds == {"feed"}:  # A feed is for its new entries, unless "its headlines" asks for all.
        wants_news |= wants_feed or sentence.collects or not names_entries
        also.append(CHANGE)
    if "html" not in kinds:
        also.append(_OF_FEEDS)
    if not wants_news or not sentence.is_understood("|".join(also), " ".join(look.name for look in pages.looks)):
        return None
    watch, found = sentence.watch("items", **wanted.keys()), {}
    for page, look in zip(pages.fetched, pages.looks, strict=True):
        if reading := rows_reading(pages, page, look, watch, wants_feed, names_entries):
            found[page.url] = reading
        elif not (outage(page.exchange) and kinds == {"feed"}):
            return None
    return watch.but(found=found)
