"""What a run finds: items, which it reports, and points, which it measures."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from hexclaw_mcp.core.strings import lines, paragraphs


@dataclass(frozen=True, slots=True)
class Item:
    title: str
    link: str = ""
    summary: str = ""
    published: str = ""
    fields: dict[str, Any] = field(default_factory=dict)

    @property
    def address(self) -> str:
        """The link, if it leads somewhere. That of a mail only names it."""
        return "" if self.link.startswith("mid:") else self.link


@dataclass(frozen=True, slots=True)
class Point:
    series: str
    value: float
    unit: str = ""


def as_text(items: Iterable[Item], heading: str = "", brief: bool = False) -> str:
    """`brief` leaves out the summary of whatever has a link. A title that is the heading is not said twice."""
    return paragraphs(
        *(
            lines(
                "" if item.title == heading and item.summary else item.title,
                " · ".join(f"{name}: {value}" for name, value in item.fields.items()),
                "" if brief and item.address else item.summary + "\n" * bool("\n" in item.summary and item.address),
                item.address,
            )
            for item in items
        )
    )
