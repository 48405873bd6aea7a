"""Clauses that ask for nothing: why a person asks, and what the page is to them."""

import re

from hexclaw_mcp.core.urls import urls_in
from hexclaw_mcp.sentences.rules.words import MEANINGFUL, URL, any_of, compiled

# With one of these, a number or a quotation, a clause may hold an order, a condition or a preference.
_ASKS = any_of("""
    and or then if when whenever once only just me us please should must want need prefer get receive have with
    summar\\w+ in_(?-i:[A-Z])\\w+
    并 然后 再 顺便 同时 如果 要是 的话 只 仅 请 帮 给我 发我 告诉 通知我 提醒 需要 希望 [中英日]文 总结 摘要
""")
_BREAK = ",.;:!?()，。；：！？（）—\n"
_WORDS = rf"(?:(?!{_ASKS}|{MEANINGFUL})[a-z'’ \u4e00-\u9fff-]){{0,60}}"
_START = rf"(?:^|(?<=[{_BREAK}{URL}])|(?<= - )) ?"
_END = rf"(?= ?(?:$|[{_BREAK}]|- ))"
_WE = r"(?:i|we)(?:['’](?:m|re|ve)| am| are| have)?(?: (?:been|always|often|really|still|so|too|just|currently))*"

_PURPOSE = any_of("""
    so_(?:that_)?(?:i|we|the_team|everyone)(?:_(?:don't|won't|do_not|never|no_longer)(?:_(?:have|need)_to)?)?
    so_(?:that_)?(?:i|we)_can_(?:reply|buy|compare|download|print)
    before_(?:it's|they're|it_sells|they_sell) to_save_(?:me_)?time
    (?:(?:i|we)_need_(?:it|this)_)?for_(?:my_|our_)?(?:records|research|reference|compliance|work)
    免得 省得 以免 以防 以便 方便(?![的时]) 好让 (?:以后|回头|到时候?)(?:好|方便) 这样我?们?就?(?:不用|不会|能|可以)
    我?怕(?=[漏错忘]|来不及) (?:别|不要|不想)(?=[漏错])
""")
_CIRCUMSTANCE = rf"{_WE} " + any_of("""
    keep_(?:missing|forgetting) forget(?:ful)? miss(?:ed)? never_remember (?:don't|do_not)_(?:want_to_miss|have_time)
    can't_be_bothered (?:tired|sick)_of hate_(?:check|refresh|miss)ing busy lazy worried job_hunting house_hunting
    preparing applying studying saving_up planning
""")
_CIRCUMSTANCE_ZH = "我?们?(?:最近|平时)?" + any_of("""
    (?:老是?|总是?|经常|容易)(?:忘|错过|漏) 懒得 没时间 没空 [太很]忙 记性不好 正?在(?:准备|备考|找工作|找房)
""")
_INTRODUCES = any_of("this_is here(?:.s|_is) 这个?是 我?(?:想买|打算买|看上了?|看中了?)")
_IS_AT = r"(?:is|are|lives?|writes|blogs|(?:posts|publishes)(?: [a-z]+)?) (?:at|here:?|on)"
_TO_BUY = rf"{_WE} (?:(?:want|would like|plan) to (?:buy|get|order)|eyeing|thinking (?:of|about) (?:buying|getting))"
_STATE = r"(?:[$€£¥]?\d[\d,.]*[元块]?|sold out|out of stock|[没无缺]货)"
_ASIDES = (
    rf"(?:(?<![\u4e00-\u9fff])|(?=[免省]得|以[免便])){_PURPOSE}{_WORDS}{_END}",
    rf"(?:{_START}|\b(?:because|since|as) )(?:{_CIRCUMSTANCE}|{_CIRCUMSTANCE_ZH}){_WORDS}{_END}",
    # "This is the council's notice board: URL", "想买这个相机 URL"
    rf"{_START}(?:{_INTRODUCES}|{_TO_BUY}){_WORDS}[ :：,，(（]*(?=<url>)",
    rf"{_START}(?:my|our|their|the) {_WORDS} {_IS_AT} (?=<url>)",
    rf"{_START}as an? (?:[a-z]+ ){{1,2}}?(?=,? ?i\b)",
    # "URL is my sister's blog", "URL 最近老是挂"
    rf"(?<=<url>)[ ,，]*(?:(?:(?:this|that|it) )?is (?:my|our)\b|这个?是|是我){_WORDS}{_END}",
    rf"(?<=<url>) ?(?:has been|keeps|最近(?:老|总|经常|不太?稳)){_WORDS}{_END}",
    # "URL is $299 now", "现在没货"
    rf"(?:{_START}it['’]s|(?<=<url>) is) (?:{_STATE} (?:right now|now|at the moment)|currently {_STATE}){_END}",
    rf"{_START}(?:现在|目前)(?:是|卖)?{_STATE}(?=[,，。])",
    rf"{_START}(?:my (?:boss|manager) (?:asked|told|wants) me to|(?:老板|领导|导师)[让叫要]我)",
)


def without_asides(task: str) -> str:
    urls = "|".join(map(re.escape, sorted(urls_in(task), key=len, reverse=True))) or URL
    in_order, text = iter(re.findall(urls, task)), re.sub(urls, URL, task)
    for aside in _ASIDES:
        text = compiled(aside).sub(" ", text)
    text = re.sub(URL, lambda _: next(in_order, ""), text)
    return task if text == task else text.strip(f" {_BREAK}")
