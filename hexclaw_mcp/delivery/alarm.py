"""What to say about something that fails, so that the last thing said is true and little is said.

Something that fails again soon after it recovered is called unsteady, which stays true while it comes and goes.
"""

from dataclasses import replace

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.limits import ALERT_COOL_DOWN_S
from hexclaw_mcp.store import alarms
from hexclaw_mcp.store.alarms import Told, Word


def word_for_failure(told: Told | None, since: float, now: float, repeat_s: float = ALERT_COOL_DOWN_S) -> Word | None:
    """`since` is when the failures in a row began."""
    if told is None:
        return "failing"
    if told.word == "recovered":
        return "unsteady" if now - told.told_at < ALERT_COOL_DOWN_S else "failing"
    if now - told.told_at < repeat_s:
        return None
    return "unsteady" if told.word == "unsteady" and since > told.told_at else "failing"


def has_recovered(told: Told | None, now: float) -> bool:
    """Whether a success is worth telling. What is unsteady must first work for a day."""
    if told is None or told.word == "recovered":
        return False
    return told.word == "failing" or now - told.failed_at >= ALERT_COOL_DOWN_S


class Alarm:
    """The alarm of a job, of one of its sources, or of a target. The caller sends what it decides."""

    def __init__(self, home: Home, job_id: str | None, subject: str = "") -> None:
        self._db, self._now, self._key = home.db, home.now(), (job_id, subject)
        self._told = alarms.get(self._db, *self._key)

    @property
    def has_spoken(self) -> bool:
        """Whether anything had been said before now."""
        return self._told is not None

    def note_failure(self) -> None:
        if self._told:
            alarms.put(self._db, *self._key, replace(self._told, failed_at=self._now))

    def ring(self, since: float, repeat_s: float = ALERT_COOL_DOWN_S) -> Word | None:
        if word := word_for_failure(self._told, since, self._now, repeat_s):
            self.note_told(word)
        return word

    def clear(self) -> bool:
        if recovered := has_recovered(self._told, self._now):
            self.note_told("recovered")
        return recovered

    def note_told(self, word: Word) -> None:
        alarms.put(self._db, *self._key, Told(word, self._now, self._now))
