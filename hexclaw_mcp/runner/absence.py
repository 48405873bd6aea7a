"""Saying for how long no runner ran the jobs."""

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.limits import DAY, HOUR
from hexclaw_mcp.core.zones import minute
from hexclaw_mcp.store import inbox, jobs

_TOPIC = "absence"


def leave_notice(home: Home) -> None:
    """Call when a runner starts, before it takes the ticks that show how long it was away."""
    if text := _described(home, home.now()):
        with home.db.transaction():
            if earlier := inbox.unread_notice(home.db, _TOPIC):
                inbox.clear_topic(home.db, earlier["id"])
            title = "The runner was not running"
            inbox.add(home.db, job="", kind="alert", title=title, content=text, created_at=home.now(), topic=_TOPIC)


def untold(home: Home, back_at: float | None) -> str:
    """The absence that the person has not read of. `back_at` is when the present runner started."""
    if text := _described(home, back_at or home.now()):
        return text
    notice = inbox.unread_notice(home.db, _TOPIC)
    return notice["content"] if notice else ""


def _described(home: Home, end: float) -> str:
    if (start := jobs.next_due(home.db)) is None or end - start < HOUR:
        return ""
    from hexclaw_mcp.config.install.services import service_for

    at_login = service_for(home.path).is_installed
    if at_login and end - start < DAY:  # A machine that is shut down for the night.
        return ""
    count, unit = (
        (round((end - start) / DAY), "day") if end - start >= 2 * DAY else (round((end - start) / HOUR), "hour")
    )
    zone = home.settings.timezone
    return (
        f"No job ran for {count} {unit}{'s' * (count > 1)}, from {minute(start, zone)} to {minute(end, zone)}: "
        "this machine was off, or the runner was stopped."
        + ("" if at_login else " To have it start at login, use the card, the page or `hexclaw-mcp service install`.")
    )
