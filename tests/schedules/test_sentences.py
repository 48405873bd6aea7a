import pytest

from hexclaw_mcp.core.errors import NeedsInfo
from hexclaw_mcp.sentences.schedules import find, read
from tests.schedules.moments import NOW, ZONE

UNDERSTOOD = {
    "Ping me every Tuesday at 4:15pm to water the plants": "15 16 * * 2",
    "Could you check https://status.io every 10 mins and tell me if anything is down?": "*/10 * * * *",
    "At 7:45 each weekday, send the forecast for today": "45 7 * * 1-5",
    "On Saturdays at 10 in the morning collect new recipes": "0 10 * * 6",
    "watch the price of the Series 9 every 6 hours and alert me under $300": "0 */6 * * *",
    "in 45 mins remind me the laundry is done": "2027-01-04T10:45:00+08:00",
    "Send a digest of yesterday's commits at 08:15 every day": "15 8 * * *",
    "Every Wed and Sat at 6 PM get the lottery numbers": "0 18 * * 3,6",
    "on the 28th of each month at 9:00 remind me to pay rent": "0 9 28 * *",
    "remind me Jan 20 at 11am that my passport expires in March": "2027-01-20T11:00:00+08:00",
    "once an hour look at the queue": "0 * * * *",
    "every night at 11:30 back up the notes": "30 23 * * *",
    "daily at 6am, fetch the Morning Brew": "0 6 * * *",
    "tomorrow at noon remind me about Friday's review": "2027-01-05T12:00:00+08:00",
    "poll the API every 20 seconds": "@every 20s",
    "Every Sunday evening at 8 plan next week's meals": "0 20 * * 0",
    "check each hour whether the 9am train is delayed": "0 * * * *",
    "every three hours get BTC price": "0 */3 * * *",
    "the day after tomorrow at 2:30 pm call the dentist": "2027-01-06T14:30:00+08:00",
    "Monday through Thursday at 5:30pm send the timesheet": "30 17 * * 1-4",
    "every weekday at 9:30am ET get the market open": "30 9 * * 1-5",
    "get the top 5 posts of the week every Friday at 16:00": "0 16 * * 5",
    "every 30 minutes between 8am and 8pm check stock": "Every 30 minutes from 08:00 to 20:00",
    "every day at 10pm apart from Fridays and Saturdays": "0 22 * * 0-4",
    "remind me on Dec 24th at 6pm to wrap gifts": "2027-12-24T18:00:00+08:00",
    "every weekday morning at 8:00 summarize issues opened in the past 3 days": "0 8 * * 1-5",
    "at 6am on the first of every month archive it": "0 6 1 * *",
    "每天早上七点半把天气发给我": "30 7 * * *",
    "请每隔15分钟看一下这个页面有没有更新": "*/15 * * * *",
    "工作日下午6点提醒我写日报": "Every working day in China at 18:00",
    "每周日晚上9点汇总本周的文章": "0 21 * * 0",
    "十分钟后提醒我关火": "2027-01-04T10:10:00+08:00",
    "明天中午12点半提醒我取快递": "2027-01-05T12:30:00+08:00",
    "每月10号上午10点提醒我还信用卡": "0 10 10 * *",
    "帮我每两个小时查一次金价": "0 */2 * * *",
    "每天22:00把今日热榜收录到知识库": "0 22 * * *",
    "这周五下午4点提醒我交周报": "2027-01-08T16:00:00+08:00",
    "每個星期二早上九點提醒我開會": "0 9 * * 2",
    "每天早8点推送人民日报头条": "0 8 * * *",
    "大后天早上6点叫我起床": "2027-01-07T06:00:00+08:00",
    "2月14日晚上7点提醒我订花": "2027-02-14T19:00:00+08:00",
    "每天上午10点、下午3点提醒我喝水": "0 10,15 * * *",
    "每3小时检查5号线是否停运": "0 */3 * * *",
    "每天傍晚6点半发明天的天气预报": "30 18 * * *",
    "每逢周四晚八点看更新": "0 20 * * 4",
    "两小时后提醒我三点的会": "2027-01-04T12:00:00+08:00",
    "每天9:30抓取过去24小时的论文": "30 9 * * *",
    "周一至周五早上8点到晚上8点每两小时同步": "0 8,10,12,14,16,18,20 * * 1-5",
    "每分钟检查库存": "* * * * *",
    "今天下午5点一刻提醒我下班": "2027-01-04T17:15:00+08:00",
    "每年10月1日上午8点发祝福": "0 8 1 10 *",
    "每天中午1点提醒我午休半小时": "0 13 * * *",
    "每天早上6点提醒我跑步30分钟": "0 6 * * *",
    "过五分钟叫我": "2027-01-04T10:05:00+08:00",
    "每周六和周日上午11点看房源": "0 11 * * 0,6",
    "每月最后一天晚上10点导出账单": "On the last day of every month at 22:00",
    "每周一9点提醒我开会": "0 9 * * 1",
    "每周五17:00": "0 17 * * 5",
    "每周日8点半看新闻": "30 8 * * 0",
    "every noon": "0 12 * * *",
    "each midnight back it up": "0 0 * * *",
    "Monday, Wednesday at 9am": "0 9 * * 1,3",
    "every night midnight": "0 0 * * *",
    "每天晚上12点": "0 0 * * *",
    "每天中午12点": "0 12 * * *",
    "每周一上午9点半": "30 9 * * 1",
    "每天８：３０": "30 8 * * *",
    "every 90 minutes": "@every 90m",
    "every day at 3 pm": "0 15 * * *",
    "每天十点十条新闻": "0 10 * * *",
    "晚上8点提醒我明天开会": "2027-01-04T20:00:00+08:00",
    "明天提醒我下午3点开会": "2027-01-05T15:00:00+08:00",
    "twice a day at 9am and 5pm": "0 9,17 * * *",
    "every hour check X on weekdays": "0 * * * 1-5",
    "the weather for tomorrow every day at 8am": "0 8 * * *",
}
UNCLEAR = [
    "check the site every 10 minutes over the weekend",
    "check it every hour on Monday",
    "未来三天每天9点提醒我",
    "寒假每天9点提醒我",
    "每天9点提醒我，到月底",
    "every 5 minutes while the sale lasts check the page",
    "every Monday at 9am, 4 times",
    "every couple of hours check the feed",
    "每天早上9点发新闻，发一周",
    "check the page",
    "check the daily deals page at 9am",
    "9点提醒我",
    "twice a day",
    "this Monday and Wednesday at 9am",
    "周末9点提醒我",
    "every hour for the next 3 days",
    "every hour today",
    "every hour, but not at night",
    "每小时检查，周末不要",
    "every day at 9am except holidays",
    "每天9点，节假日除外",
    "every day at 9am from March 5",
    "every day at 9am and every Friday",
    "every morning and evening at 8",
    "every 5 minutes check if the price is between 10 and 20",
    "second to last day of every month at 9am",
    "每月最后一个工作日下午5点",
    "非工作日9点",
    "remind me 10 minutes before 3pm",
    "remind me at 9am and again at 5pm",
    "remind me at 9am on Christmas",
    "remind me at 9am in two months",
    "春节早上9点提醒我",
    "农历8月15日晚上8点",
    "every tuseday at 9am",
    "一百二十分钟后提醒我",
    "every day at 9am Narnia time",
    "every hour for today",
]


@pytest.mark.parametrize(("sentence", "text"), UNDERSTOOD.items())
def test_the_schedule_is_found_in_any_case_and_spacing(sentence, text):
    assert find(sentence, ZONE, NOW).schedule.text == text
    assert find(sentence.upper().replace(" ", " \u3000"), ZONE, NOW).schedule.text == text


@pytest.mark.parametrize("sentence", UNCLEAR)
def test_what_is_unclear_is_asked_about(sentence):
    with pytest.raises(NeedsInfo):
        find(sentence, ZONE, NOW)


@pytest.mark.parametrize(
    ("sentence", "rest"),
    [
        ("Every day at 9am, check the daily deals page.", "check the daily deals page."),
        ("remind me at 2pm about the 3pm meeting", "remind me about the 3pm meeting"),
        ("weekly report every Friday at 5pm", "weekly report"),
        ("tell me every 30 min if price below 9.30", "tell me if price below 9.30"),
        ("@daily news from the last 24 hours", "news from the last 24 hours"),
        ("run `*/5 * * * *` on this", "run on this"),
        ('find "at 5pm" on https://a.test/daily?t=9am hourly', 'find "at 5pm" on https://a.test/daily?t=9am'),
        ("每天早上8点总结昨天的新闻", "总结昨天的新闻"),
        ("每天8点发每日一文", "发每日一文"),
        ("请每小时把 https://a.test/x 发到飞书", "请把 https://a.test/x 发到飞书"),
    ],
)
def test_the_rest_of_the_sentence_is_kept_as_written(sentence, rest):
    assert find(sentence, ZONE, NOW).rest == rest


@pytest.mark.parametrize(
    ("sentence", "zone"),
    [
        ("every day at 9am UTC", "UTC"),
        ("every day at 9am (Beijing time) send it", "Asia/Shanghai"),
        ("北京时间每天9点发送", "Asia/Shanghai"),
        ("every day at 9am UTC+8", "Etc/GMT-8"),
        ("every day at 9am send the weather in London", "Europe/Berlin"),
    ],
)
def test_a_zone_in_the_sentence_becomes_the_jobs(sentence, zone):
    found = find(sentence, "Europe/Berlin", NOW)
    assert found.zone == found.schedule.zone == zone


@pytest.mark.parametrize("text", ["every day at 9am or so", "check every hour", "every day at 9am CST", ""])
def test_an_explicit_schedule_must_be_understood_whole(text):
    with pytest.raises(NeedsInfo):
        read(text, ZONE, NOW)


def test_a_missing_hour_comes_with_a_suggestion():
    with pytest.raises(NeedsInfo, match=r"每天晚上.*20:00"):
        find("每天晚上发新闻", ZONE, NOW)
