"""New entries of feeds, list pages and JSON APIs."""

from hexclaw_mcp.compiler.recipes.articles import are_elsewhere
from hexclaw_mcp.compiler.recipes.keywords import Filter, take_filter
from hexclaw_mcp.compiler.recipes.looking import Pages
from hexclaw_mcp.compiler.recipes.scripts import Script, quoted, render
from hexclaw_mcp.compiler.recipes.sentence import Sentence
from hexclaw_mcp.compiler.recipes.sources import Source, source_of
from hexclaw_mcp.compiler.recipes.words import CHANGE, NEW, WATCH, any_of
from hexclaw_mcp.hosts import ANY_PUBLIC, host_of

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

_ONE_SOURCE = """\
URL = $source

def entries(body):
    return $entries
$report
def run():
    $fetch
    found = entries(resp["body"])
$require_some\
    return report(only_new(found, key = "id", scope = URL))

emit(run())
"""
_REQUIRE_SOME = """\
    if not found:
        return {"status": "error", "error": «The list is not on the page|页面上找不到列表»}
"""
_SEVERAL_SOURCES = """\
def feed(body):
    is_whole = re_findall(r"</(?:\\w+:)?(?:rss|feed|RDF)>|jsonfeed\\.org", body, allow_empty = True)
    return feed_parse(body, allow_empty = True) if is_whole else None

# Each source's entries, or None if they are not there.
SOURCES = {
$sources
}
$report
def run():
    fresh, faults = [], []
    for url, entries in SOURCES.items():
        resp = http_get(url, timeout_s = 20)
        found = entries(resp["body"]) if resp["status"] == 200 else None
        if found != None:
            fresh += only_new(found, key = "id", scope = url)
            continue
        why = «no entries found|找不到条目» if resp["status"] == 200 else resp["error"] or "HTTP %d" % resp["status"]
        faults.append("%s: %s" % (url, why))
        source_failed(url, why)
    if len(faults) == len(SOURCES):
        return {"status": "error", "error": "; ".join(faults)}
    return report(fresh)

emit(run())
"""
_REPORT = """
$helpers
$tell

def report(fresh):
${steps}\
    lines = [describe(e) for e in fresh]
    return tell($title, "\\n\\n".join(lines)) if lines else {"status": "success"}
"""
_SUMMARY = """\
def summary(e):
    return html_text(e.get("summary") or e.get("content", ""))
"""
_DESCRIBE = """\
def describe(e):
    return "\\n".join([{}]).strip()
"""
_IS_WANTED = """\
def is_wanted(e):
    return {}
"""
_COLLECT = "    kb_collect(fresh)\n"


def write(sentence: Sentence, pages: Pages) -> Script | None:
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
    found = [
        source_of(pages, page, look, wants_feed, names_entries)
        for page, look in zip(pages.fetched, pages.looks, strict=True)
    ]
    sources = list(filter(None, found))
    if len(sources) < len(found):
        return None
    name = " and ".join(dict.fromkeys(source.kind for source in sources))
    roams = sentence.collects and not sentence.gates and any(pages.read(are_elsewhere, page) for page in pages.fetched)
    return Script(f"{name}{wanted}", _script(sentence, sources, wanted), hosts=(ANY_PUBLIC,) * roams)


def _script(sentence: Sentence, sources: list[Source], wanted: Filter) -> str:
    pieces = _report_pieces(sentence, any(source.kind == "feed" for source in sources), wanted)
    if len(sources) == 1:
        template = _ONE_SOURCE.replace("$require_some", _REQUIRE_SOME if sources[0].kind == "list" else "")
        pieces |= {"source": sources[0].url, "entries": sources[0].entries}
    else:
        template = _SEVERAL_SOURCES
        readers = {"feed": "feed", "list": "lambda body: {} or None", "JSON list": "lambda body: {}"}
        rows = {source.url: readers[source.kind].format(source.entries) for source in sources}
        pieces["sources"] = "\n".join(f"    {url}: {reader}," for url, reader in rows.items())
    return render(template.replace("$report", _REPORT), sentence, **pieces)


def _report_pieces(sentence: Sentence, has_feeds: bool, wanted: Filter) -> dict[str, str]:
    lines = 'e["title"], e["link"]'
    if has_feeds:
        lines = f"{lines}, summary(e)[:2000]" if sentence.gates else 'e["title"] or summary(e)[:200], e["link"]'
    helpers, steps = [*[_SUMMARY] * has_feeds, _DESCRIBE.format(lines)], ""
    if wanted.rules:
        helpers.append(_IS_WANTED.format(wanted.test('e["title"]', "summary(e)" if has_feeds else "")))
        steps += "    fresh = [e for e in fresh if is_wanted(e)]\n"
    if sentence.collects and not sentence.gates:
        steps += _COLLECT
    sites = ", ".join(dict.fromkeys(host_of(url).removeprefix("www.") for url in sentence.urls))
    title = sentence.say(f"New on {sites}", f"{sites} 有新内容")
    return {"helpers": "\n".join(helpers), "steps": steps, "title": quoted(title)}
