"""How commands print: text for people, JSON for programs, and an exit code for both."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")

PROGRESS_EVERY_S = 2

# A page's text must not be able to steer the terminal, or to reorder what is shown.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FENCE = re.compile(r"<(untrusted-data-\w+)>\n(.*?)\n</\1>", re.DOTALL)


class Exit(IntEnum):
    REFUSED = 1
    USAGE = 2
    RUN_FAILED = 3
    NEEDS_MORE = 4
    FAULTS = 5


def for_a_person(text: str) -> str:
    return _CONTROLS.sub("", _FENCE.sub(lambda fence: quoted(fence[2]), text))


def quoted(text: str) -> str:
    """Set apart from our own lines, so that a page cannot pass for them."""
    return "\n".join(f"  | {line}".rstrip() for line in text.splitlines())


def print_json(value: object) -> None:
    from pydantic_core import to_json

    click.echo(_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", to_json(value, indent=2).decode()))


def print_text(text: str) -> None:
    click.echo(for_a_person(text))


def print_aside(text: str) -> None:
    """To standard error, where it does not mix with the result."""
    click.echo(for_a_person(text), err=True)


def print_result(value: object, text: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        print_text(text)


def print_answer(value: object, text: str, as_json: bool) -> None:
    """The result of a command that has a tool, whose JSON it shares. Call it under `pass_app`."""
    if as_json:
        from hexclaw_mcp.app import listing, untrusted

        app = click.get_current_context().meta["app"]
        value = untrusted.marked_json(value) | {"notices": [] if app.wake_id else listing.notices(app)}
    print_result(value, text, as_json)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "Nothing yet.") -> str:
    from rich.cells import cell_len, set_cell_size

    cells = [list(map(_cell, row)) for row in (headers, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(set_cell_size, row, widths)).rstrip() for row in cells]
    return "\n".join(lines) if len(lines) > 1 else empty


def _cell(value: object) -> str:
    """Empty for whatever is false, as `condition and "text"` may be, but for the number 0."""
    return " ".join(for_a_person(str(value)).split()) if value or type(value) is int else ""


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "Nothing yet.") -> None:
    click.echo(table(headers, rows, empty))


def progress_lines() -> Callable[[str], None]:
    """Says how far long work has come, every few seconds. Quick work stays quiet."""
    said_at = time.monotonic()

    def say(line: str) -> None:
        nonlocal said_at
        if time.monotonic() - said_at >= PROGRESS_EVERY_S:
            said_at = time.monotonic()
            print_aside(line)

    return say


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def insist(question: str, yes: bool) -> None:
    """At a terminal, go on only if the person agrees."""
    if not yes and can_ask():
        click.confirm(for_a_person(question), abort=True, err=True)
