"""A fixed message: "remind me to stretch"."""

from hexclaw_mcp.compiler.recipes.looking import Pages
from hexclaw_mcp.compiler.recipes.scripts import Script, render
from hexclaw_mcp.compiler.recipes.sentence import Sentence
from hexclaw_mcp.compiler.recipes.words import any_of, compiled
from hexclaw_mcp.compiler.survey import literal

_POLITE = any_of("""
    please pls hey hi ok can could would will you kindly just i_(?:want|need|would_like)(?:_you_to)?
    i'd_like(?:_you_to)? don't_forget_to remember_to
    请 麻烦 你 帮我 帮忙 记得 别忘了 一定要 能不能 可以 都 要 准时 定时 到点 到时候 到时 按时 务必 千万 劳驾 辛苦
""")
_WHOM = r"(?:me|us|everyone|everybody|the team)"
_WHOM_ZH = "(?:一下)?(?:我们|我|大家|团队|所有人)(?:一下|一声)?+"
_FORMS = (
    rf"(?:remind {_WHOM}|(?:(?:set(?: up)?|send|create|add|give|post)(?: {_WHOM})? )?(?:an? )?reminder"
    rf"(?: for {_WHOM})?)"
    r"(?:,? (?:to|that|saying|(?P<about>about|of|for)) | ?[:,-] ?| (?=[\"“']|not to |it's time ))(?P<text>.+)",
    rf"(?:ping|nudge|tell) {_WHOM} (?:to |(?=it's time ))(?P<text>.+)",
    r"(?:don't|do not) let (?:me|us) forget to (?P<text>.+)",
    r"(?P<text>wake) (?:me|us) up",
    rf"(?:say|(?:send|tell|message|post)(?: {_WHOM})?(?: (?:the|a) message)?(?: saying)?)"
    r":? (?P<text>[\"“][^\"”]+[\"”])",
    rf"(?:(?:提醒|叫|喊){_WHOM_ZH}|(?:(?:设置?|[定发加]|创建)一?[个条])?提醒(?:{_WHOM_ZH}|(?=[:：,，])))"
    r"[:：,， ]*(?P<about>)(?P<text>.+)",
    r"(?:通知我|告诉我|跟我说)(?P<text>该.+了)",
    r"提醒(?!一下|我)(?P<about>)(?P<text>.+)",
    r"(?:给我|跟我|对我)?(?:发送?|说)(?:一[句条声])?(?:消息)?[:： ]*(?P<text>[\"“「][^\"”」]+[\"”」])",
)
_THANKS = r"(?:[ ,.!?，。！？~]|\b(?:please|thanks|thank you)\b|谢谢|[吗吧哦哈])*"
_QUOTATION = r"[\"“「']([^\"”」]+)[\"”」']"
# A condition, a second task, or a message that differs from run to run.
_NOT_FIXED = (
    r"(?<!check )(?<!ask )(?<!see )\b(?:if|whether)\b|\bhow (?:many|much|long)\b"
    r"|\b(?:unless|when|whenever|once|in case|depending|based on|but|except|only"
    r"|random|different|each time|countdown)\b"
    r"|(?:[,;.]|\b(?:and|then|also|plus)\b) ?(?:\w+ (?:me|us)\b|(?:include|attach|fetch|list|show|add|tell|say)\b)"
    r"|\b(?:with|including) (?:[\w']+ ){0,2}(?:quote|joke|tip|fact|weather|forecast|news|list|new)\b"
    r"|如果|要是|假如|若|一旦|除非|的话|是否|有没有|随机|不同|不重样|多少|几天|倒计时|低于|高于|超过|跌破|有新|有更新|有变化"
    r"|告诉我|发给我|给我[发讲推]|附上|附带|顺便|[并,，再](?:且|同时)?(?:[查抓列附推播]|统计|带上|生成)|(?:下雨|降温|降价|有货)[就时]"
    r"|\b(?:on|for|during) (?:\w+ ){0,2}(?:days|mornings|nights)\b|[雨雪晴冷热]天|天[冷热]|多久|还[有剩]|距离"
    r"|每次|除了|一句|笑话|[,，;；。].*(?:我|你|但|只|发送|推送|知识库)"
)
_LOOKED_UP = (
    r"\b(?:weather|forecast|prices?|news|headlines|rates?|scores?|calendar|agenda|schedule|to-?dos?|tasks|unread"
    r"|meetings|events|appointments|deadlines|birthdays|emails|quote|joke|fact"
    r"|today's|tomorrow's|upcoming|latest|new|what|which|who|any)\b"
    r"|什么|哪|怎么|是不是|几[点号个]"
    # With no verb before it, "X的Y" names something to find out.
    r"|^[^看查写做交更整填记背听读去给把取拿买带吃喝打开关还参准]*"
    r"(?:的(?!会|生日|约)|天气|气温|价格|[股金油币]价|汇率|新闻|热搜|日程|待办|课表|限[行号]|行情|涨跌)"
)
_SCRIPT = 'emit({"status": "success", "data": {"title": «Reminder|提醒», "content": $text}})\n'


def write(sentence: Sentence, _: Pages) -> Script | None:
    forms = (rf"(?s)(?:{_POLITE}[ ,，]*)*(?:{form.replace('.+', '.+?')}){_THANKS}" for form in _FORMS)
    found = next(filter(None, (compiled(form).fullmatch(sentence.task.strip()) for form in forms)), None)
    if not found or sentence.gates or sentence.collects:
        return None
    text = "wake up" if found["text"].lower() == "wake" else found["text"]
    if quotation := compiled(_QUOTATION).fullmatch(text):
        text = quotation[1]
    elif not _is_fixed(text, found.groupdict().get("about") is not None, sentence):
        return None
    return Script("reminder", render(_SCRIPT, sentence, text=literal(text)), collects=False)


def _is_fixed(text: str, is_topic: bool, sentence: Sentence) -> bool:
    """A topic may have to be looked up: "remind me of the weather", "提醒我 URL 的更新"."""
    for url in sentence.urls:
        text = text.replace(url, "\n")
    words = compiled(_QUOTATION).sub("", text)
    about_page = sentence.urls and not compiled(r"^.*[去看填写交开打签登参报]").match(words)
    if compiled(_NOT_FIXED).search(words) or not compiled(r"[^ ,.!?，。！？:：]").search(text):
        return False
    return not (is_topic and (about_page or compiled(_LOOKED_UP).search(words)))
