"""Time zones as people name them in a sentence."""

import re
from zoneinfo import available_timezones

_REGIONS = "africa|america|asia|atlantic|australia|europe|indian|pacific"
_IANA = {zone.lower(): zone for zone in available_timezones() if re.match(f"(?:{_REGIONS})/", zone.lower())}
_NICKNAMES = {
    "UTC": "utc|gmt|世界",
    "Asia/Shanghai": "beijing|china|北京|上海|中国",
    "Asia/Hong_Kong": "hkt|香港",
    "Asia/Taipei": "taiwan|台北|台湾",
    "Asia/Tokyo": "jst|japan|东京|日本",
    "Asia/Seoul": "kst|korea",
    "Asia/Singapore": "sgt|新加坡",
    "Asia/Kolkata": "india",
    "Europe/London": "uk|伦敦|英国",
    "Europe/Paris": "cet|cest|central european",
    "America/New_York": "et|est|edt|eastern|纽约|美东|美国东部",
    "America/Chicago": "ct|cdt|central",
    "America/Denver": "mst|mdt|mountain",
    "America/Los_Angeles": "pt|pst|pdt|pacific|美西|太平洋",
}
_ZONES = {zone.rpartition("/")[2].replace("_", " "): _IANA[zone] for zone in sorted(_IANA)} | _IANA
_ZONES |= {name: zone for zone, names in _NICKNAMES.items() for name in names.split("|")}
PLACES = "|".join(name for name in _ZONES if "/" not in name)

ZONE = (
    rf"(?:in )?(?:(?:utc|gmt)(?: ?[+-]\d\d?(?::?\d\d)?)?|(?:{_REGIONS})/[a-z_/-]{{2,30}}|eastern|pacific"
    r"|[ecp]t|[ecmpbijk][sd]t|ces?t|ae[sd]t|hkt|sgt)(?: time| ?时间)?"
    rf"|(?:in |按)?(?=.{{2,24}}(?:time|时间))(?:{PLACES})(?: (?:standard )?time|时间)"
)


def zone_of(text: str) -> str | None:
    """None for a name such as CST, which is both China's and Chicago's."""
    name = re.sub(r"^in |^按| (?:standard )?time$| ?时间$", "", text)
    if offset := re.fullmatch(r"(?:utc|gmt) ?([+-](?:0?\d|1[0-2]))(?::?00)?", name):
        return f"Etc/GMT{-int(offset[1]):+}"  # these names have the sign reversed
    return _ZONES.get(name)
