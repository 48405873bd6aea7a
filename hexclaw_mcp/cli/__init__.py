"""The `hexclaw-mcp` command. With no subcommand it is the MCP server, on standard input and output."""

import io
import os
import sqlite3
import sys
from importlib import import_module
from typing import Any

import click

from hexclaw_mcp import __version__
from hexclaw_mcp.errors import Refusal

# Each subcommand, and the module that defines it. Only the one that is called is imported.
COMMANDS = {
    "demo": "demo",
    "secret": "secret",
    "target": "target",
    "runner": "runner",
    "stop": "runner",
}
UNATTENDED_COMMANDS = ("kb",)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{COMMANDS[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            raise click.ClickException(str(refusal)) from None
        except sqlite3.OperationalError as error:
            raise click.ClickException(f"The database is not usable now ({error}). Check the disk.") from None


@click.group(cls=Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
@click.pass_context
def cli(ctx: click.Context) -> None:
    """Scheduled jobs from a sentence. With no command, serves MCP on standard input and output."""
    from hexclaw_mcp.environment import WAKE_ID
    from hexclaw_mcp.home import Home

    if os.environ.get(WAKE_ID) and ctx.invoked_subcommand not in (None, *UNATTENDED_COMMANDS):
        raise Refusal("An unattended agent can only search, read and add documents: see `hexclaw-mcp kb --help`.")
    if ctx.invoked_subcommand == "demo":
        return
    ctx.obj = Home()
    if ctx.invoked_subcommand is None:
        from hexclaw_mcp.app import App
        from hexclaw_mcp.server import build_server

        app = App(ctx.obj)
        with app.sandbox:
            build_server(app).run()


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # Not the Windows code page, which lacks most of Chinese.
    cli(prog_name="hexclaw-mcp")
