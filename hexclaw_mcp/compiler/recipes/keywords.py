"""The words that a request filters by: "about Rust or Go", "标题包含招聘的"."""

from dataclasses import dataclass

from hexclaw_mcp.compiler.recipes.scripts import pattern_for, quoted
from hexclaw_mcp.compiler.recipes.sentence import Sentence
from hexclaw_mcp.compiler.recipes.words import compiled

_ONE = r"(?:<quote>|<word>(?: (?!(?:appears?|comes?|shows?|posted|published)\b)<word>)?)"
# After "and" or a comma, a word in lower case is as likely to start the next clause.
_NAMED = rf"(?:<quote>|(?=(?-i:[A-Z])){_ONE}|<word>(?=,? or |, <word>,| (?:on|from|at|in) <url>))"
_ANY = rf"(?P<text>{_ONE}(?:,? or {_ONE}|(?:, ?|/){_NAMED}){{0,9}})"
_TOPICS = rf"(?P<text>{_ONE}(?:,? or {_ONE}|(?:,? and |, ?|/){_NAMED}){{0,9}})"
_BARE_ZH = (
    r"(?![有新跟只是]|所有|那些|一些|任何|对于)(?=[\w+#]*+<han>)"
    r"(?:(?!文章|内容|新闻|公告|帖子|更新)<han>){2,10}?|新(?:能源|加坡|疆|西兰)"
)
_ONE_ZH = rf" ?+(?:<quote>|<word>(?: <word>)?(?![\u4e00-\u9fff](?<![的或和与就时相有方关字]))|{_BARE_ZH}) ?+"
_ANY_ZH = rf"(?P<text>{_ONE_ZH}(?:(?:或者?|[、/]|(?=<quote>)){_ONE_ZH}){{0,9}})"
_TOPICS_ZH = _ANY_ZH.replace("[、/]", "[、/和与]")
_THE_WORD = r"(?:either )?(?:the (?:key)?words? )?"
_TITLE = r"(?:titles?|headlines?)"
_IN_TITLE = (
    rf"\b(?:with|has|have|containing|contains?|mentioning|mentions?) {_THE_WORD}{_ANY} in (?:the|their|its) {_TITLE}",
    rf"\b(?:whose |where the |the )?{_TITLE} (?:contains?|mentions?|includes?|has|containing) {_THE_WORD}{_ANY}",
    rf"标题[里中]?(?:包含|含有|带有|提到|出现|[含带有])(?:关键[词字])?{_ANY_ZH}(?:关键[词字]|字样)?(?:的|(?=[就时])|<end>)",
)
_ANYWHERE = (
    rf"\b(?:(?:talks?|talking) about|about|regarding|related to|concerning) {_TOPICS}",
    rf"\b(?:mention(?:s|ing)?(?: of)?|contain(?:s|ing)?|match(?:es|ing)?) {_THE_WORD}{_ANY}",
    rf"\b(?:(?:filter(?:ed)? (?:by|for|on)|with the keywords?)(?: keywords?)?|keywords?):? {_ANY}",
    rf"(?:关于|有关(?!于)|涉及|讲){_TOPICS_ZH}(?:方面)?的",
    rf"(?:[和与跟]|(?<=只要|只看|新的)|(?<=<url>) ?+[上里中]?+[的有]?+){_TOPICS_ZH}(?:相关|有关)",
    rf"(?:包含|含有|带有|提到|提及|[含带])了?(?:关键[词字])?{_ANY_ZH}(?:关键[词字]|字样)?(?:的|(?=[就时])|<end>)",
    rf"关键[词字][是为:]?{_TOPICS_ZH}<end>",
)
_SEPARATOR = r",? (?:or|and) |或者?|[,、/和与]|(?<=<quote>) ?(?=<quote>)"


@dataclass(frozen=True)
class Keywords:
    words: list[str]
    in_title: bool

    def __str__(self) -> str:
        return f" {'titled' if self.in_title else 'mentioning'} {' or '.join(self.words)}" if self.words else ""

    def test(self, text: str) -> str:
        """Starlark that is true if the Starlark `text` holds one of them."""
        return f"re_findall({quoted(pattern_for(self.words, 's?'))}, {text}, allow_empty = True)"


def take_keywords(sentence: Sentence) -> Keywords:
    """Takes one filter. A second is left, since the two could combine in either way."""
    for pattern in (*_IN_TITLE, *_ANYWHERE):
        if len(compiled(pattern).findall(sentence.left)) == 1:
            words = map(sentence.unmasked, compiled(_SEPARATOR).split(sentence.take(pattern)[0]["text"]))
            return Keywords(list(filter(None, words)), pattern in _IN_TITLE)
    return Keywords([], False)
