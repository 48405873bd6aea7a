from datetime import datetime

from hexclaw_mcp.core.zones import iso

ZONE = "Asia/Shanghai"


def at(text):
    return datetime.fromisoformat(text).timestamp()


NOW = at("2027-01-04T10:00+08:00")  # a Monday


def ticks(schedule, since=NOW, count=3):
    return [iso(tick, schedule.zone)[:16] for tick in schedule.upcoming(since, count)]
