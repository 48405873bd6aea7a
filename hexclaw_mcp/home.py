"""The data folder: its database and its settings, with the clock that everything reads."""

import os
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.settings import Settings, overrides, read_settings
from hexclaw_mcp.store.database import Database

Clock = Callable[[], float]


def default_path() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("HEXCLAW_HOME") or user_data_path("hexclaw-mcp", appauthor=False))


class Home:
    def __init__(self, path: Path | None = None, clock: Clock = time.time) -> None:
        self.path = (path or default_path()).expanduser().absolute()
        self.config = self.path / "config.toml"
        self.now = clock
        self._settings: tuple[object, Settings] | None = None
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.chmod(0o700)

    @cached_property
    def db(self) -> Database:
        return Database(self.path / "hexclaw.db")

    @property
    def settings(self) -> Settings:
        """Read afresh whenever the file or the environment has changed."""
        overridden = overrides(os.environ)
        source = (self.config.read_bytes() if self.config.exists() else None, overridden)
        if self._settings is None or self._settings[0] != source:
            self._settings = (source, read_settings(self.config, overridden))
        return self._settings[1]


class SteadyHome(Home):
    """For the runner: a typo in config.toml leaves the last good settings in force."""

    def __init__(self, home: Home) -> None:
        super().__init__(home.path, home.now)
        self.db = home.db

    @property
    def settings(self) -> Settings:
        try:
            return super().settings
        except Refusal:
            if self._settings is None:
                raise
            return self._settings[1]

    def fault(self) -> str:
        """Why the settings cannot be read now, if so."""
        try:
            _ = super().settings
        except Refusal as refusal:
            return str(refusal)
        return ""
