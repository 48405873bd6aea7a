"""How commands print: a table for people, JSON for programs."""

from collections.abc import Iterable, Sequence

import click
from pydantic_core import to_json

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

# A page's text must not be able to steer the terminal.
_CONTROLS = dict.fromkeys({*range(0x20), *range(0x7F, 0xA0)} - {ord("\n"), ord("\t")})


def print_json(value: object) -> None:
    click.echo(to_json(value, indent=2).decode())


def print_text(text: str) -> None:
    click.echo(text.translate(_CONTROLS))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "Nothing yet.") -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(header, overflow="fold") for header in headers), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text("" if cell is None else str(cell).translate(_CONTROLS)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 1000
    console.print(table if table.row_count else Text(empty))
