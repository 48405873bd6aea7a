"""The words that all recipes share. In a pattern, `<name>` stands for an entry of MACROS."""

import re
from functools import cache

URL, CUT, FIRST_QUOTE = "\ue000", "\ue001", 0xE100
"""What stands in a sentence for a URL, for words that are understood, and for its first quotation."""


def any_of(words: str) -> str:
    """A pattern for any of some patterns, which white space separates. `_` is a space within one."""
    longest_first = sorted(words.split(), key=lambda word: -len(re.sub(r"\(\?<?[=!].*?\)", "", word)))
    english = "|".join(word.replace("_", " ") for word in longest_first if word.isascii())
    options = [rf"\b(?:{english})\b"] if english else []
    return f"(?:{'|'.join([*options, *(word for word in longest_first if not word.isascii())])})"


WATCH = any_of("""
    watch(?:ing)? polling looking inspect revisit stay_on_top monitor(?:ing)? track(?:ing)? check(?:ing|ed)?
    poll(?:ed)? scan ask keep_an_eye keep_tabs keep_(?:track|watch) (?:take|have)_a_look refresh reload query try test
    observe look(?:_out)?
    (?:看|盯|留意)着点儿? 测 追 蹲 蹲守 守 瞧 瞧瞧 瞅瞅 瞟 盯下 盯梢 巡查 核对 查询下 浏览 跟进 轮询 刷新 刷刷 试 试试
    扫 扫描 查询 瞅 瞄 一眼 观察 盯紧 守着 监控 监测 监视 监听 关注 盯着 盯住 盯 留意 跟踪 追踪 检查 检测 查看 看看
    看下 看 查查 查 刷 巡检 探测
""")
SITE = any_of("""
    documentation docs wiki dashboard instance host endpoint blogs? (?:web_?)?sites? (?:web_?|home_?|front_)?pages?
    (?:rss_|atom_|json_)?feeds? rss atom forums? store shop podcast channel newsletter api json servers? service board
    competitor newsroom subreddit gallery calendar catalog(?:ue)? backend gateway cluster tracker
    portal changelog list urls? links? app
    文档 主站 站 源 社区 公众号 商城 网店 平台 系统 官网 官方网站 博客 网站 站点 网页 页面 首页 主页 论坛 店铺 播客
    店 页 栏 栏目 板块 版块 小组 后台 网关 频道 专栏 周刊 接口 服务器 服务 列表 订阅源 网址 链接 地址
""")
COURTESY = any_of("""
    please pls plz kindly thanks?(?:_(?:you|a_lot|so_much|in_advance))* thx ty cheers hey hi hello yo ok okay sorry
    good_(?:morning|afternoon|evening) (?:much|greatly)_appreciated if_(?:you_(?:can|could|don't_mind)|possible)
    would_it_be_possible no_(?:rush|hurry) not_urgent do_me_a_favou?r
    (?:that|it)(?:'d|_would)_be_(?:great|nice|awesome|helpful) quick_(?:one|favou?r) btw
    你好 您好 嗨 哈喽 小?助手 亲 请 麻烦 劳驾 烦请 拜托 辛苦了? 谢谢 多谢 感谢 谢啦 谢了 方便的话 可以的话 对了
""")
SETTING_UP = any_of("""
    (?:set_?up|create|make|add|schedule|start)_(?:me_)?an?_(?:(?:recurring|scheduled|cron)_)?(?:job|task|watch|monitor)
    set(?=_an?_) frequency runs? fetches monitors watches polls scans looks forwards pushes lets messages
    (?:is|are|would_be|will_be)_(?:fine|enough|plenty|good|ok) (?:should|will)_do works(?:_for_me)?
    (?:创建|新建|设置|添加|[建设加弄搞做])一?个(?:定时)?(?:任务)? 跑 运行 调用 就?够了 就成 频率
""")
FILLER = any_of("""
    a an the this that these those my our your its it it's them they me us i i'd i'm we you there there's here can
    could would will want wanna like need to just also and or then so for of on at in from with by via is are be been
    was has have gets? got do does any anything something everything all every each some what what's whats which
    whatever if when whenever whether once as_soon_as the_moment any_?time (?:every|each)_time in_case right_away
    immediately asap automatically only tell let know notify notified notifications? alert(?:ed)? an_alert ping warn
    message text remind inform send sent give show push forward deliver report drop_me_a_(?:line|note) shoot_me a_note
    heads.up keep_(?:me|us)_(?:posted|informed|in_the_loop) page_(?:me|us) u ur his her up(?=_?(?:$|[,.;])) did being
    were had should shall may might it'll i'll let's appreciate love be_able great hear told dear now right straight
    instantly promptly always simply pull_in collect share dm buzz nudge flag out off around about_(?:it|them|that)
    somebody someone anyone happens? soon mind telling letting sending notifying alerting detect spot read receive see
    scrape crawl find_out go_to visit fetch grab pull get help set_up my_way
    keep(?=_(?:checking|watching|monitoring|looking|polling)) people must gotta able curious interested wondering
    could've relay pass_(?:along|on) route pipe holler shout yell contact_me reach_out give_me_a_(?:shout|buzz|ping)
    notice checks pings tells sends notifies alerts regularly periodically routinely continuously quick quickly um
    well actually really there're what're you'd it'd i've they've we'd we're i_mean the_second the_minute
    go(?=_?(?:$|[,.;])) make_sure over ever following both these_(?:two|three|four|five)
    各 人 讲 立马 即时 火速 随即 当即 尽早 马上就 什么时候 啥时候 到时 到时候 届时 万一 倘若 若是 假若 但凡 凡是 每次
    每逢 顺手 能否 可否 是不是能 给咱 俺 本人 知会 吱一声 招呼 呼叫 提示 预警 发出 发来 发过来 推过来 播报 反馈 分享
    进行 执行 负责 定期 按时 经常 不断 继续 就可以 便可 哈哈 哟 呗 嘛 嗯 噢 咯 喔 里边 里头 上边 上头 当中 其中 之中
    这[台份款] 这里 这边 那边 那里 这家 这条 这篇 它们 他们 一些 哪些 有什么样 收到 接收 了没有? 如有 有人 被 现在
    目前 已经 会 才 还 又 一直 持续 随时 实时 尽快 赶紧 直接 就好了 好 好吗 行 那 那么 拉 读取 转 传 送 汇报 报告 一份
    一个 咱们 啥 过 着 得 为 向 于 同时 帮我 帮忙 帮 给我 替我 为我 我 我们 大家 你 想 想要 要 需要 希望 能 可以
    能不能 一下 下 一声 一次 一遍 吧 啊 呀 哦 哈 呢 吗 啦 了 的 把 将 就 则 便 都 也 并 并且 然后 再 和 与 及 以及 或
    或者 这 这个 这些 这几个 这两个 这三个 那个 该 此 以下 下面 它 其 上 上面 里 里面 中 在 从 去 到 来 对 有 是 是否
    有没有 有无 是不是 有什么 有啥 有哪些 什么 任何 所有 如果 如 若 要是 假如 一旦 一(?=[有出\ue001]) 一条消息 只要 只
    仅 当 每当 等 时 时候 的话 后 之后 以后 发现 立即 立刻 马上 及时 第一时间 自动 定时 记得 告诉 通知 提醒 告知 报警
    告警 发 发给 发送 推 推给 推送 转发 给 叫 喊 说 跟 消息 个 条 过来 抓 抓取 爬取 爬 请求 获取 拉取 访问 打开 就行
    即可 就好 情况 知道
""")
DOCUMENT = any_of("polic(?:y|ies) terms rules agreement faq guide syllabus timetable 条款 协议 规则 简章 政策 指南")
# These change what is asked for, so they are never part of a name or a keyword, whatever a page is called.
MEANINGFUL = any_of("""
    no not never none nothing \\w+n't without except excluding unless but than more less most least top best first
    last under above below between before after until since about important interesting relevant good popular major
    translat\\w+ count sort\\w* rank\\w* download\\w* screenshot compare delete remove buy reply print
    不 没 无(?![人线锡]) 非 除 别 未 最 前\\d 前[一二三五十] 超过 低于 高于 以上 以下 重要 有趣 热门 值得 关于 相关
    有关 翻译 统计 排序 下载 截图 对比 比较 删除 购买 下单 回复 打印
""")
NEW = any_of("""
    (?!(?-i:New_[A-Z]))new(?:ly)? keep_(?:me|us)_(?:updated|up_to_date) (?:i_)?haven't_seen(?:_yet)?
    (?:wasn't|weren't)_there_before unseen latest newest recent(?:ly)? fresh updates?
    最新 更新 上新 (?<![刷重创])新(?![闻浪华加疆能西])(?:鲜事|增加|增|加入|上架|上线|上传|发表|发布|发|出现|出|写|来)?
""")
CHANGE = any_of("""
    chang(?:es?|ed|ing) diffs? modified edited edits revised rewritten altered amended modifications? revisions?
    updated different differs added_or_removed changed_or_removed
    调整 修订 更改 变更 动过 变化 变动 改动 改变 修改 变了 改了 改过 改版 (?<=有没有)改 不一样 不同 编辑过 改没改
    变没变 风吹草动
""")
PRICE = any_of("prices? costs? 价格 售价 价钱 现价 报价 单价")

_STOP = rf"(?!(?:{FILLER}|{COURTESY})(?!['’-])|{MEANINGFUL})"
MACROS = {
    "bare": r"(?:<word>(?: <word>)?|<han>{2,10}?)",
    "word": rf"(?<![\w'’.-]){_STOP}\.?\w(?:[\w+#'’&-]|\.\w)*+",
    "han": rf"(?:(?!{MEANINGFUL}|[的并把或和与就了]|然后|以及|通知我|告诉|提醒|发给|推送)[\u4e00-\u9fff\w+#])",
    "end": rf"(?= ?(?:$|[,.;!?。){CUT}]))",
    "url": URL,
    "quote": "[\ue100-\ue1ff]",
}


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    for name, meaning in MACROS.items():
        pattern = re.sub(f"(?<!P)<{name}>", meaning.replace("\\", r"\\"), pattern)
    return re.compile(pattern, re.IGNORECASE | re.ASCII)


def is_css(text: str) -> bool:
    """Whether a quotation is a CSS selector and not a name."""
    return bool(re.fullmatch(r"[a-z\d]*(?:[#.][A-Za-z_]|\[)[ -~]+|main|article|table", text))
