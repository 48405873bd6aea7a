"""Connections, transactions and migrations."""

import os
import sqlite3
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hexclaw_mcp.errors import Refusal

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
BUSY_TIMEOUT_S = 20

Parameters = Sequence[object] | Mapping[str, object]


class Database:
    """One SQLite file. Each thread gets its own connection."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._thread = threading.local()
        if self._version() != len(MIGRATIONS):
            self._migrate()
        self._file = path.stat()

    @property
    def is_current(self) -> bool:
        """False once its file has been deleted or replaced. Open connections would go on writing to the old one."""
        if sys.platform == "win32":  # There an open file cannot be replaced, and a stat would open it once more.
            return os.access(self.path, os.F_OK)
        try:
            return os.path.samestat(self._file, self.path.stat())
        except FileNotFoundError:
            return False

    @property
    def connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._thread, "connection", None)
        if connection is None:
            connection = sqlite3.connect(self.path, timeout=BUSY_TIMEOUT_S, isolation_level=None)
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA foreign_keys = ON")
            # A commit lost to a power cut would send its messages a second time.
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA journal_size_limit = 8388608")
            self._thread.connection = connection
        return connection

    @property
    def in_transaction(self) -> bool:
        return self.connection.in_transaction

    def revision(self) -> int:
        """Differs from its last value on this thread when another thread or process has committed."""
        return int(self.value("PRAGMA data_version"))

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        self.connection.executemany(sql, rows)

    def all(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        return self.execute(sql, parameters).fetchall()

    def one(self, sql: str, parameters: Parameters = ()) -> sqlite3.Row | None:
        return next(iter(self.all(sql, parameters)), None)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        row = self.one(sql, parameters)
        return row[0] if row else None

    def insert(self, table: str, /, **columns: object) -> int:
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self.execute(sql, list(columns.values())).lastrowid or 0

    def update(self, table: str, row_id: object, /, **columns: object) -> None:
        sql = f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in columns)} WHERE id = ?"
        self.execute(sql, [*columns.values(), row_id])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Takes the write lock at once; inside another transaction it is a savepoint."""
        connection = self.connection
        nested = connection.in_transaction
        connection.execute("SAVEPOINT part" if nested else "BEGIN IMMEDIATE")
        try:
            yield
            connection.execute("RELEASE part" if nested else "COMMIT")
        except BaseException:
            # After a full disk SQLite has already rolled back by itself.
            if connection.in_transaction:
                for statement in ("ROLLBACK TO part", "RELEASE part") if nested else ("ROLLBACK",):
                    connection.execute(statement)
            raise

    def _version(self) -> int:
        try:
            version: int = self.value("PRAGMA user_version")
        except sqlite3.DatabaseError as error:
            raise Refusal(f"Cannot open {self.path}: {error}. Nothing in it was changed.") from None
        if version > len(MIGRATIONS):
            raise Refusal(f"{self.path} was written by a newer hexclaw-mcp. Upgrade this one to open it.")
        return version

    def _migrate(self) -> None:
        import sqlite_utils
        from filelock import FileLock

        migrations = sqlite_utils.Migrations("hexclaw")
        for number, file in enumerate(MIGRATIONS, start=1):
            sql = f"{file.read_text(encoding='utf-8')}\nPRAGMA user_version = {number};"

            @migrations(name=file.stem)
            def apply(db: sqlite_utils.Database, sql: str = sql) -> None:
                db.executescript(sql)

        # Switching to WAL fails at once, whatever the busy timeout, if another process does the same.
        with FileLock(self.path.with_suffix(".migrating")):
            db = sqlite_utils.Database(sqlite3.connect(self.path, timeout=BUSY_TIMEOUT_S), execute_plugins=False)
            try:
                db.enable_wal()
                migrations.apply(db)
            finally:
                db.close()
