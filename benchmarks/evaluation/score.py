from dataclasses import dataclass, field


@dataclass
class Score:
    """One row of the table. What is neither right nor wrong was passed on or left alone."""

    name: str
    right: int = 0
    total: int = 0
    wrong: int = 0
    notes: list[str] = field(default_factory=list)
    """One line for each case that was not right."""
