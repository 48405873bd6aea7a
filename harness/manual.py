"""Read the manual's pages as data."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def section(name, heading):
    return page(name).split(f"\n## {heading}\n")[1].split("\n## ")[0]


def blocks(text, language):
    return [code for written_in, code in FENCED.findall(text) if written_in == language]


def rows(text):
    """The cells of each table row that starts with code."""
    return [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("| `")]


def code_in(text):
    return re.findall(r"`([^`\n]+)`", text)


def names_in(text):
    """What the first column of its tables names."""
    return {name for row in rows(text) for name in code_in(row[0])}
