"""The rows of the vault. What is sealed arrives and leaves encrypted."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Literal

from hexclaw_mcp.store.database import Database

Shelf = Literal["secrets", "targets"]


def put_secret(db: Database, name: str, hosts: Sequence[str], sealed: bytes) -> None:
    db.execute(
        """INSERT INTO secrets VALUES (?, ?, ?)
        ON CONFLICT (name) DO UPDATE SET hosts = excluded.hosts, sealed = excluded.sealed""",
        (name, json.dumps(list(hosts)), sealed),
    )


def secret_hosts(db: Database) -> dict[str, tuple[str, ...]]:
    rows = db.all("SELECT name, hosts FROM secrets ORDER BY name")
    return {name: tuple(json.loads(hosts)) for name, hosts in rows}


def secret(db: Database, name: str) -> tuple[bytes, tuple[str, ...]] | None:
    row = db.one("SELECT sealed, hosts FROM secrets WHERE name = ?", (name,))
    return (row["sealed"], tuple(json.loads(row["hosts"]))) if row else None


def add_target(db: Database, name: str, kind: str, sealed: bytes) -> None:
    db.insert("targets", name=name, kind=kind, sealed=sealed)


def target_kinds(db: Database) -> dict[str, str]:
    return {row["name"]: row["kind"] for row in db.all("SELECT name, kind FROM targets ORDER BY name")}


def sealed_target(db: Database, name: str) -> bytes | None:
    row = db.one("SELECT sealed FROM targets WHERE name = ?", (name,))
    return row["sealed"] if row else None


def remove(db: Database, shelf: Shelf, name: str) -> bool:
    return db.execute(f"DELETE FROM {shelf} WHERE name = ?", (name,)).rowcount > 0


def replace_environment(db: Database, rows: Iterable[tuple[str, str | None, bytes | None]]) -> None:
    with db.transaction():
        db.execute("DELETE FROM environment")
        db.execute_many("INSERT INTO environment (name, plain, sealed) VALUES (?, ?, ?)", rows)


def environment(db: Database) -> list[sqlite3.Row]:
    return db.all("SELECT name, plain, sealed FROM environment")
