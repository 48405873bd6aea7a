"""A request that a recipe takes apart. What it leaves must be small words, or a name for the page."""

import re
import unicodedata
from typing import Any

from hexclaw_mcp.core.job import Spec
from hexclaw_mcp.core.urls import urls_in
from hexclaw_mcp.core.watch import Kind, Watch
from hexclaw_mcp.sentences import routing
from hexclaw_mcp.sentences.rules.words import (
    COURTESY,
    CUT,
    DOCUMENT,
    FILLER,
    FIRST_QUOTE,
    MEANINGFUL,
    PRICE,
    SETTING_UP,
    SITE,
    URL,
    WATCH,
    any_of,
    compiled,
)
from hexclaw_mcp.survey.sources import MOST_PAGES

_MOST_CHARACTERS = 400
_QUOTATION = r"\"[^\"]+\"|“[^”]+”|‘[^’]+’|「[^」]+」|『[^』]+』|《[^》]+》|【[^】]+】|`[^`]+`|(?<!\w)'[^']+'(?!\w)"
_SELECTOR = r"(?<![!-~])(?:div|span|section|table|ul|p)?[#.][a-z][\w-]+(?:[#.][a-z][\w-]*)*"
# Within a sentence, "IT" and "US" are not "it" and "us".
_PROPER_NAME = rf"(?<=[^.!?:] )(?=(?-i:[A-Z]))(?!(?:i|the|dm)\b)(?={FILLER})\w+"
_QUIET_OTHERWISE = (
    r"\b(?:otherwise|if not|if (?:there(?:'s| is) )?nothing(?: is)?(?: new| changed)?),? "
    r"(?:stay (?:quiet|silent)|(?:say|do|send) nothing|don't (?:bother|message|notify|tell) me)"
    r"|(?:没有?(?:更新|变化|新内容|新的)?|否则|正常)(?:的话)?就?(?:不用|不要|别|不)(?:发|通知|吵|烦|打扰|提醒|推送|管|告诉)我?"
    r"|\b(?:since|from) (?:the )?last (?:time|check|run)\b|\bas (?:it|they) (?:comes? in|arrives?|happens?)\b"
)
_TELL_ABOUT = r"\b(?:me|us|know|hear|told|notified|informed|posted|alert(?:s|ed)?|notifications?) about\b"
_COLLECTS = (
    r"\b(?:(?:in)?to|in) (?:(?:the|my|our) )?(?:knowledge[ -]?base|kb)\b|\bingest\b"
    r"|(?:保存|收录|收集|采集|同步|归档|添加|[存放写加收录])?[到进入至](?:我的)?知识库|入库"
)
_COLLECTING = r"\b(?:save|store|collect|archive|add|put|keep|file)\b|收集|采集|保存|收录"
_THINKS = rf"(?:{routing.THINKING}|\b(?:an? )?(?:short |brief |quick )?(?:summary|analysis)\b)"
_MANNER = (
    r"\b(?:in|into|as) (?:\w+ ){0,2}(?:bullets?|points|sentences?|words|lines?|paragraphs?|english|chinese)\b"
    r"|\b(?:briefly|write)\b|用[中英]文|(?:用|成)?[一两三五\d]+(?:句话|个?要点)|简单|简要|要点|重点|做个|汇总"
)
_DESTINATION = (
    r"(?<!subscribe )(?<!changes )(?<!change )(?<!updates )(?<!added )(?<!go )(?<!edits )"
    r"\bto (?:(?!(?:on|at|from|with|of|in|watch|follow|check|monitor|restock) )\w+ ){0,3}<url>"
    r"|[发送推步交][到给至往] ?<han>{0,6} ?<url>|\btext (?:me|us)\b"
)
_KEEPS_WATCH = any_of("watch monitor track keep_an_eye 监控 监测 监视 盯 关注 跟踪 追踪")
_OWNER = r"(?:(?:the|a|my|our|this) )?"
_LEADS_TO_URL = r"[ :,(]*(?=<url>)"
_SUBJECT = rf"^|[,.;:!?] |\b(?:if|when|whenever|whether|follow|subscribe to) |{WATCH} |<url>\)?,? (?:and )?"
_NAME_ZH = rf"(?:(?!{PRICE})<han>)"
_NAME_BEFORE_URL = (
    # "on Dave's blog URL"
    rf"({_SUBJECT}|\b(?:on|from|at|of|for|with|to|in(?= (?:the|my|our) )) ){_OWNER}"
    rf"(?:<word> ){{1,4}}(?:{SITE}|{DOCUMENT})(?: at)?{_LEADS_TO_URL}",
    # "watch Acme URL". In "jobs at Acme URL" the name may be a filter, so there the page must bear it.
    rf"((?!^|[,.;:!?] )(?:{_SUBJECT})|\b(?:prices?|changes?) (?:on|at|of|for|to) ){_OWNER}"
    rf"(?:(?:(?=(?-i:[A-Z]))<word>|<quote>) ?){{1,4}}{_LEADS_TO_URL}",
    rf"(^|,)(?:<han>{{1,8}}的)?<han>{{0,8}}(?:{SITE}|[处局院部校厅委网社]|大学|中心)[ :(]*(?=<url>)",
    # "this jacket URL"
    rf"((?<!or )(?<!and )\b(?:this|these) )(?:(?!{PRICE})<word> ?){{1,3}}{_LEADS_TO_URL}",
    rf"(这[个款件台双本家套部只份]){_NAME_ZH}{{1,10}}{_LEADS_TO_URL}",
    rf"({WATCH}(?:一下)?+|订阅|抓取|[把将当]|如果|要是|一旦|<url>[ )]*[、和与]) ?(?:{_NAME_ZH}{{2,12}}|<quote>) ?"
    rf"(?:(?:这个|的) ?<han>{{0,4}}{SITE})?{_LEADS_TO_URL}",
)
_OR_NOT = rf"{CUT}了?没有?(?=$|[,?。])"
_MARKS = rf"'s\b|<-|->|[ ,.;:!?。、()~\[\]{CUT}—–→☀-➿\ufe0f\U0001f300-\U0001faff-]"
_URL_LIST = r"<url>(?:(?:[ ,;+&/、()和与及跟]|以及|还有|或者?|\b(?:and|or|on|from|plus|as well as)\b)*<url>)*"


class Sentence:
    def __init__(self, task: str, spec: Spec, is_abridged: bool = False) -> None:
        self.task, self.spec, self._is_abridged = task, spec, is_abridged
        self.urls = urls_in(task)
        self._quotations: list[str] = []
        self.left = self._masked(task)
        self.take(f"{_QUIET_OTHERWISE}|{_TELL_ABOUT}")
        self.collects = bool(self.take(_COLLECTS))
        if self.collects:
            self.take(_COLLECTING)
        self.gates = routing.needs_thought(task)
        if self.gates:
            self._take_thinking()

    def _take_thinking(self) -> None:
        """The agent is given the whole request, so a clause for it that follows the trigger needs no rule."""
        clause = compiled(rf"{_THINKS}[^,.;。{URL}]*<end>").search(self.left)
        if clause and routing.NEWS.search(self.left[: clause.start()].lower()):
            self.left = self.left.replace(clause[0], CUT)
        self.take(f"{_THINKS}|{_MANNER}")

    def _masked(self, text: str) -> str:
        for url in sorted(self.urls, key=len, reverse=True):
            text = text.replace(url, URL)
        text = compiled(_QUOTATION).sub(lambda found: self._mask(found[0][1:-1]), text.replace(f"[{URL}]({URL})", URL))
        text = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())
        text = text if compiled("(?-i:[a-z]|[^\0-\x7f\ue000-\ue1ff])").search(text) else text.lower()
        return compiled(f"{_SELECTOR}|{_PROPER_NAME}").sub(lambda found: self._mask(found[0]), text)

    def _mask(self, quotation: str) -> str:
        if URL in quotation or not quotation.strip():
            return quotation
        self._quotations.append(quotation.strip())
        return chr(FIRST_QUOTE + len(self._quotations) - 1)

    @property
    def watches(self) -> bool:
        """Whether there is something to compare from run to run. A single run is to report, whatever it finds."""
        is_short = 0 < len(self.urls) <= MOST_PAGES and len(self.left) <= _MOST_CHARACTERS
        return is_short and not self.spec.ticks.once and not self.has(_DESTINATION)

    @property
    def only_watches(self) -> bool:
        """Whether "watch URL" may stand for any change. An aside that was dropped may have said what to watch for."""
        return self.has(_KEEPS_WATCH) and not self._is_abridged

    def has(self, pattern: str) -> bool:
        return bool(compiled(pattern).search(self.left))

    def take(self, pattern: str) -> list[re.Match[str]]:
        """Mark whatever matches as understood."""
        found = list(compiled(pattern).finditer(self.left))
        self.left = compiled(pattern).sub(CUT, self.left)
        return found

    def take_text(self, *patterns: str) -> list[str]:
        """Take each pattern in turn, and give what its group `text` held, a quotation verbatim."""
        return [self.unmasked(found["text"]) for pattern in patterns for found in self.take(pattern)]

    def unmasked(self, text: str) -> str:
        return text.translate(dict(enumerate(self._quotations, FIRST_QUOTE))).strip()

    def is_understood(self, also: str = FILLER, name: str = "") -> bool:
        """Whether all that is left is small words, words matching `also`, and words of the page's `name`."""
        left = compiled(_OR_NOT).sub(CUT, self.left)
        for pattern in _NAME_BEFORE_URL:
            left = compiled(pattern).sub(r"\1 ", left)
        left, lists = compiled(_URL_LIST).subn(CUT, left)
        quotations = self.unmasked(" ".join(compiled("<quote>").findall(left))).lower()
        left = compiled("<quote>").sub(CUT, left).lower()
        name = compiled(MEANINGFUL).sub(" ", unicodedata.normalize("NFKC", name)).lower()
        small_words = [FILLER, COURTESY, SETTING_UP, WATCH, SITE, also, _MARKS]
        return lists == 1 and _is_made_of(left, small_words, name) and _is_made_of(quotations, [_MARKS, "[#_]"], name)

    def watch(self, kind: Kind, **keys: Any) -> Watch:
        """A watch of this sentence's URLs. An agent that is woken also does the collecting."""
        tasks = {"think": self.task} if self.gates else {"collect": self.collects}
        return Watch.model_validate({"kind": kind, "urls": self.urls} | tasks | keys)

    def say(self, english: str, chinese: str) -> str:
        return chinese if self.spec.language == "zh" else english


def _is_made_of(text: str, patterns: list[str], name: str) -> bool:
    """Chinese has no spaces, so every way of dividing the text is tried."""
    stems = {word.removesuffix("s") for word in re.findall(r"[a-z0-9]+", name)}
    reached = {0}
    for start in range(len(text)):
        if start not in reached:
            continue
        reached |= {found.end() for pattern in patterns if (found := compiled(pattern).match(text, start))}
        if word := re.match(r"[a-z0-9]+", text[start:]):
            reached |= {start + word.end()} if word[0].removesuffix("s") in stems else set()
            continue
        for end in range(start + 1, min(start + 12, len(text)) + 1):
            piece = text[start:end]
            if (len(piece) > 1 and piece in name) or any(compiled(pattern).fullmatch(piece) for pattern in patterns):
                reached.add(end)
    return len(text) in reached
