"""Builtins that tell the time, in the job's zone."""

from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from hexclaw_mcp.pages import values
from hexclaw_mcp.sandbox.run import Evaluation


def now(run: Evaluation, days: int = 0) -> dict[str, Any]:
    moment = datetime.fromtimestamp(run.request.now, ZoneInfo(run.request.zone))
    # Adding to a local time keeps the hour on the clock, but forgets which of a repeated hour it is.
    return _fields(run, moment + timedelta(days) if days else moment)


def parse_time(run: Evaluation, text: str | int | float) -> dict[str, Any] | None:
    moment = values.parse_time(text if isinstance(text, str) else str(int(text)), run.request.now, run.request.zone)
    return _fields(run, moment) if moment else None


def _fields(run: Evaluation, moment: datetime) -> dict[str, Any]:
    unix = int(moment.timestamp())
    local = datetime.fromtimestamp(unix, ZoneInfo(run.request.zone))
    return {
        "date": local.date().isoformat(),
        "datetime": local.isoformat(),
        "unix": unix,
        **{name: getattr(local, name) for name in ("year", "month", "day", "hour", "minute", "second")},
        "weekday": local.weekday(),
    }
