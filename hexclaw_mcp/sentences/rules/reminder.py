"""A fixed message: "remind me to stretch"."""

from hexclaw_mcp.core.watch import Watch
from hexclaw_mcp.sentences.rules.sentence import Sentence
from hexclaw_mcp.sentences.rules.words import COURTESY, any_of, compiled
from hexclaw_mcp.survey.looks import Pages

_POLITE = f"{COURTESY}|" + any_of("""
    can could would will you u also so just i_(?:want|need|would_like)(?:_you_to)? i'd_like(?:_you_to)?
    don't_forget_to remember_to there i'd_appreciate_it i_get
    你 帮我 帮忙 给我 记得 别忘了 一定要 能不能 可以 都 要 准时 定时 到点 到时候 到时 按时 务必 千万
""")
_WHOM = r"(?:me|us|everyone|everybody|the team)"
_WHOM_ZH = "(?:一?下)?(?:我们|我|大家|团队|所有人)(?:一下|一声)?+"
_VERB = any_of("""
    call phone text email take pay book send buy pick water feed drink eat go do check submit write stretch clean
    walk stand leave renew cancel bring lock log fill
""")
_FORMS = (
    rf"(?:remind {_WHOM}|(?:(?:set(?: up)?|schedule|send|create|add|give|post)(?: {_WHOM})? )?(?:an? )?"
    rf"(?:gentle |friendly |quick )?(?:reminder|nudge(?! {_WHOM})|note to self)(?: for {_WHOM})?)"
    r"(?:,? (?:to|that|saying) |(?P<note> ?[:,-] ?)| (?=[\"“']|not to |it's time )"
    rf"|(?P<about>,? (?:(?:about|of|for) (?!{_VERB}))?))(?P<text>.+)",
    rf"(?:ping|nudge) {_WHOM} (?P<about>about) (?!{_VERB})(?P<text>.+)",
    rf"(?:ping|nudge|tell|bug) {_WHOM} (?:to |(?=it's time ))(?P<text>.+)",
    rf"(?:alert|notify) {_WHOM} to (?={_VERB} (?:a|the|my|up|out) )(?P<text>.+)",
    r"tell (?:everyone|everybody|the team) that (?P<text>.+)",
    r"(?:don't|do not) let (?:me|us) forget to (?P<text>.+)",
    r"(?P<text>wake) (?:me|us) up",
    rf"(?:say|(?:send|tell|message|post)(?: {_WHOM})?(?: (?:the|a) message)?(?: saying)?)"
    r":? (?P<text>[\"“][^\"”]+[\"”])",
    rf"(?:(?:提醒|叫|喊|催|督促){_WHOM_ZH}|(?:(?:设置?|[定发加]|创建)一?[个条])?(?:提醒|闹钟)(?:{_WHOM_ZH}|(?=[:：,，])))"
    r"[:：,， ]*(?P<about>)(?P<text>.+)",
    r"(?:通知我|告诉我|跟我说)(?:一[声下])?(?P<text>该.+[了啦])",
    r"提醒(?!一下|我)(?P<about>)(?P<text>.+)",
    r"(?:给我|跟我|对我)?(?:发送?|说)(?:一[句条声])?(?:消息)?[:： ]*(?P<text>[\"“「][^\"”」]+[\"”」])",
)
_THANKS = r"(?:[ ,.!?，。！？~]|\b(?:please|pls|thanks|thank you|thx)\b|谢谢|[吗吧哦哈])*"
_QUOTATION = r"[\"“「']([^\"”」]+)[\"”」']"
# A condition, a second task, or a message that differs from run to run.
_NOT_FIXED = (
    r"(?<!check )(?<!ask )(?<!see )\b(?:if|whether)\b|\bhow (?:many|much|long)\b"
    r"|\b(?:unless|when|whenever|whatever|whichever|once|in case|depending|based on|but|except|only"
    r"|random|different|each time|countdown)\b"
    r"|(?:[,;.]|\b(?:and|then|also|plus)\b) ?(?:\w+ (?:me|us)\b|(?:include|attach|fetch|list|show|add|tell|say)\b)"
    r"|\b(?:with|including) (?:[\w']+ ){0,2}(?:quote|joke|tip|fact|weather|forecast|news|list|new)\b"
    r"|如果|要是|假如|若|一旦|除非|的话|是否|有没有|随机|不同|不重样|多少|几天|倒计时|低于|高于|超过|跌破|有新|有更新|有变化"
    r"|告诉我|发给我|给我[发讲推]|附上|附带|顺便|[并,，再](?:且|同时)?(?:[查抓列附推播]|统计|带上|生成)|(?:下雨|降温|降价|有货)[就时]"
    r"|\b(?:on|for|during) (?:\w+ ){0,2}(?:days|mornings|nights)\b|[雨雪晴冷热]天|天[冷热]|多久|还[有剩]|距离"
    r"|每次|除了|一句|笑话|[,，;；。].*(?:我|你|但|只|发送|推送|知识库)"
)
# A topic is a fixed message only if it is something to attend or to do. Any other may be something to look up.
_OCCASION = any_of("""
    meeting stand-?up sync retro review call interview appointment class lesson lecture practice training session exam
    deadline birthday anniversary party dinner lunch breakfast break workout gym yoga run walk bedtime pills? meds
    medication medicine vitamins? rent bill timesheet laundry bins trash rubbish recycling homework dentist doctor
    demo webinar pickup renewal oven
""")
_OCCASION_ZH = "(?:会|会议|生日|纪念日|面试|考试|课|[周日月]报|房租|截止|到期|[上下]班|时间到了?)"
_VERB_ZH = any_of("""
    [看查写做填背听读去给把取拿买带吃喝关跟和向找问接送抢缴洗晾浇喂遛倒扔换刷泡煮烧戴穿锁寄滴擦涂敷贴剪拖扫铲晒烤炖别]
    不要 复习 预习 提交 检查 备份 联系 确认 处理 整理 更新 参加 准备 清理 预[约订] 注意 保持 完成 总结 记[账录得] 练
    充[电值] 续费 量[血体] 测[血体] 打(?:卡|电话|扫|水|针|车|开) 开(?:会|始|窗|门) 回(?:复|家|电|邮件|消息) 交(?![易通])
    收(?:衣|快递|拾|菜|被) 发(?:邮件|消息|[周日月]报|工资|红包|朋友圈|[一个给]) 还(?:信用卡|[书钱]|[房车]贷|花呗|款$)
    [点订](?:外卖|[餐饭票]) 付[款钱尾] 站?起来 学(?!习|校|[生分费])
""")
# These take no object, so a noun after one makes a compound: "跑步里程".
_ACTIVITY_ZH = any_of("""
    休息 运动 锻炼(?:身体)? 健身 (?:活动)+ 出[门发] 下[楼单] 午[休睡] 冥想 拉伸 放松 散步 护肤 复盘 转账 大?扫除 签到
    报名 睡觉? 起床 跑步 走[走路] 学习
""")
_LEAD_ZH = "[要该先多少再得]|记得|早点|按时|及时|赶紧|[今明][天晚早]|.{0,5}点半?|[上下]班|[睡饭][前后]|孩子|家人|爸妈"
_TO_DO = (
    rf"^(?:(?:the|my|our|an?) )?(?:(?!next|last|first|this )[\w:'-]+ ){{0,2}}{_OCCASION}"
    r"(?: (?:with|at|in|on|tomorrow|today)\b.*)?$"
    rf"|^{_VERB}(?:$| (?:the|my|an?|up|out|to|m[ou]m|dad|(?-i:[A-Z])\w*)\b)"
    r"|^(?:tak|pay|call|book|send|buy|pick|water|feed)ing\b"
    r"|^(?:it|(?:the|my) \w+)(?: is| are|'s) \w+(?: \w+)?$"
    rf"|^[^的]{{0,8}}{_OCCASION_ZH}$|该.+[了啦]$|^(?:{_LEAD_ZH})*(?:{_VERB_ZH}|{_ACTIVITY_ZH}(?:$|[,，了啦一半前\d]))"
)
_LOOKED_UP = (
    r"\b(?:weather|forecast|prices?|news|headlines|rates?|scores?|calendar|agenda|schedule|to-?dos?|tasks|unread"
    r"|meetings|events|appointments|deadlines|birthdays|emails|quote|joke|fact"
    r"|today's|tomorrow's|upcoming|latest|new|what|which|who|any)\b"
    r"|什么|哪|谁|还是|未[读完付]|[没吗否]$|的会$|^.{1,3}的|^关[注于键]|怎么|是不是|几[点号个]"
    # Unless the person is to look, "X的Y" and "开盘价" name something to find out.
    r"|^[^看查写做交更整填记背听读去给把取拿买带吃喝关参准]*"
    r"(?:的(?!会|生日|约)|天气|气温|新闻|热搜|日程|待办|课表|限[行号]|行情|涨跌|(?:价格?|[况率量额数度势态果名码])$)"
)


def write(sentence: Sentence, _: Pages) -> Watch | None:
    forms = (rf"(?s)(?:(?:{_POLITE})[ ,，!！.。]*)*(?:{form.replace('.+', '.+?')}){_THANKS}" for form in _FORMS)
    found = next(filter(None, (compiled(form).fullmatch(sentence.task.strip()) for form in forms)), None)
    if not found or sentence.gates or sentence.collects:
        return None
    text = "wake up" if found["text"].lower() == "wake" else found["text"]
    if quotation := compiled(_QUOTATION).fullmatch(text):
        text = quotation[1]
    elif not _is_fixed(text, found.groupdict(), sentence):
        return None
    return Watch(kind="reminder", text=text)


def _is_fixed(text: str, form: dict[str, str | None], sentence: Sentence) -> bool:
    """A topic may have to be looked up: "remind me of the weather", "提醒我 URL 的更新"."""
    for url in sentence.urls:
        text = text.replace(url, "\n")
    words = compiled(_QUOTATION).sub("", text)
    about_page = sentence.urls and not compiled(r"^.*[去看填写交开打签登参报]").match(words)
    if compiled(_NOT_FIXED).search(words) or not compiled(r"[^ ,.!?，。！？:：]").search(text):
        return False
    is_to_do, is_looked_up = compiled(_TO_DO).search(words), compiled(_LOOKED_UP).search(words)
    if form.get("about") is not None:
        return bool(is_to_do and not is_looked_up and not about_page)
    return not form.get("note") or bool(is_to_do or not is_looked_up)
