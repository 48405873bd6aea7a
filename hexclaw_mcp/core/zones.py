"""Time zones by name, and times as they are written."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from hexclaw_mcp.core.errors import Refusal


def machine_zone() -> str:
    from tzlocal import get_localzone_name

    return get_localzone_name() or "UTC"


def zone_named(name: str) -> str:
    """The IANA spelling of a zone's name, typed in any letter case."""
    wanted = name.strip().replace(" ", "_")
    try:
        return ZoneInfo(wanted).key
    except (KeyError, ValueError, OSError):
        for zone in available_timezones():
            if zone.lower() == wanted.lower():
                return zone
    raise Refusal(f"Unknown time zone {name!r}. Use an IANA name such as Asia/Shanghai or America/New_York")


def iso(moment: float, zone: str) -> str:
    """A Unix time as ISO 8601 with the zone's offset."""
    return datetime.fromtimestamp(moment, ZoneInfo(zone)).isoformat()


def minute(moment: float, zone: str) -> str:
    """A Unix time as a person in that zone would write it."""
    return f"{datetime.fromtimestamp(moment, ZoneInfo(zone)):%Y-%m-%d %H:%M}"


def http_date(text: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    try:
        parts = parsedate_tz(text)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None


def seconds_to_wait(retry_after: str, now: float) -> float | None:
    """What a Retry-After header asks for: it holds seconds or a date."""
    if re.fullmatch(r"\s*\d{1,12}(\.\d+)?\s*", retry_after):
        return float(retry_after)
    moment = http_date(retry_after)
    return moment and max(moment - now, 0)
