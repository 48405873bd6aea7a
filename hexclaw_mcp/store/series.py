"""The numbers that jobs have recorded. A summary of each day spares reading a long series whole."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hexclaw_mcp.core import limits
from hexclaw_mcp.store.database import Database
from hexclaw_mcp.store.items import Reporter, enrol

_OF_DAY = f"series_id = :id AND at >= :day * {limits.DAY} AND at < (:day + 1) * {limits.DAY}"


class Series(NamedTuple):
    id: int
    by: Reporter
    name: str
    unit: str


class Sample(NamedTuple):
    """A stored point. `place` orders those of one moment."""

    at: float
    place: int
    value: float


class Stretch(NamedTuple):
    """A series from some time on. `samples` may be fewer than `points`."""

    points: int
    samples: list[Sample]


def named(db: Database, by: Reporter, name: str, unit: str) -> int:
    """The id of a series, which is made if it is new."""
    enrol(db, by)
    key = [by.job_id, name, unit]
    db.execute("INSERT OR IGNORE INTO series (job_id, name, unit) VALUES (?, ?, ?)", key)
    return int(db.value("SELECT id FROM series WHERE job_id = ? AND name = ? AND unit = ?", key))


def add(db: Database, series_id: int, at: float, value: float) -> None:
    db.execute(
        """INSERT INTO points VALUES (
            :id, :at, (SELECT coalesce(max(place) + 1, 0) FROM points WHERE series_id = :id AND at = :at), :value
        )""",
        {"id": series_id, "at": at, "value": value},
    )


def restore(db: Database, series_id: int, samples: Iterable[Sample]) -> int:
    """Gives how many were not here yet."""
    return sum(
        db.execute("INSERT OR IGNORE INTO points VALUES (?, ?, ?, ?)", [series_id, *it]).rowcount for it in samples
    )


def trim(db: Database) -> None:
    while (excess := int(db.value("SELECT total(points) FROM series")) - limits.POINTS_KEPT) > 0:
        drop_oldest(db, db.value("SELECT id FROM series ORDER BY points DESC LIMIT 1"), excess)


def drop_oldest(db: Database, series_id: int, most: int) -> int:
    """A series goes with its last point."""
    gone = db.all(
        """DELETE FROM points WHERE series_id = :id
        AND (at, place) IN (SELECT at, place FROM points WHERE series_id = :id ORDER BY at, place LIMIT :most)
        RETURNING at""",
        {"id": series_id, "most": most},
    )
    values = {"id": series_id, "gone": len(gone), "day": int(max((at for (at,) in gone), default=0) // limits.DAY)}
    db.execute("DELETE FROM point_days WHERE series_id = :id AND day <= :day", values)
    db.execute(
        f"""INSERT INTO point_days SELECT :id, :day, count(*), min(value), max(value)
        FROM points WHERE {_OF_DAY} GROUP BY series_id""",
        values,
    )
    db.execute("UPDATE series SET points = points - :gone WHERE id = :id", values)
    db.execute("DELETE FROM series WHERE id = :id AND points = 0", values)
    return len(gone)


def listed(db: Database, job_id: str | None = None) -> list[Series]:
    rows = db.all(
        f"""SELECT id, job_id, reporters.name, series.name, unit FROM series JOIN reporters USING (job_id)
        {"WHERE job_id = :job" if job_id else ""} ORDER BY id""",
        {"job": job_id},
    )
    return [Series(number, Reporter(job, job_name), name, unit) for number, job, job_name, name, unit in rows]


def samples(db: Database, series_id: int, since: float = 0) -> Iterator[Sample]:
    sql = "SELECT at, place, value FROM points WHERE series_id = ? AND at >= ? ORDER BY at, place"
    return (Sample(*row) for row in db.execute(sql, [series_id, since]))


def stretch(db: Database, series_id: int, since: float, most: int) -> Stretch:
    """If it has over `most` points: its first, last, lowest and highest, and others spread evenly in time."""
    values: dict[str, float] = {"id": series_id, "since": since, "day": since // limits.DAY}
    days = db.all(
        f"""SELECT :day AS day, count(*) AS points, min(value) AS low, max(value) AS high
        FROM points WHERE series_id = :id AND at >= :since AND at < (:day + 1) * {limits.DAY} GROUP BY series_id
        UNION ALL SELECT day, points, low, high FROM point_days WHERE series_id = :id AND day > :day""",
        values,
    )
    if (points := sum(day["points"] for day in days)) <= most:
        return Stretch(points, list(samples(db, series_id, since)))

    def one(condition: str, **more: float) -> Sample:
        return Sample(*db.all(f"SELECT at, place, value FROM points WHERE {condition} LIMIT 1", values | more)[0])

    first = one("series_id = :id AND at >= :since ORDER BY at, place")
    last = one("series_id = :id ORDER BY at DESC, place DESC")
    lowest = one(f"{_OF_DAY} AND +at >= :since ORDER BY value", day=min(days, key=lambda day: day["low"])["day"])
    highest = one(f"{_OF_DAY} AND +at >= :since ORDER BY value DESC", day=max(days, key=lambda day: day["high"])["day"])
    between = db.all(
        """SELECT at, place, points.value FROM json_each(:times) AS wanted CROSS JOIN points
        ON series_id = :id AND (at, place) = (
            SELECT at, place FROM points WHERE series_id = :id AND at >= wanted.value ORDER BY at, place LIMIT 1
        )""",
        {
            "id": series_id,
            "times": json.dumps([first.at + (last.at - first.at) * step / (most - 3) for step in range(1, most - 3)]),
        },
    )
    return Stretch(points, sorted({first, last, lowest, highest, *(Sample(*row) for row in between)}))
