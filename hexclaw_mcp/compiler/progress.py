"""The stages of a compile, as told to whoever waits for it."""

from collections.abc import Callable
from typing import Literal

Stage = Literal["analyzing", "calling_llm", "validating", "persisting"]
Progress = Callable[[Stage, str], None]


def unheard(stage: Stage, detail: str) -> None:
    pass
