"""Run the runner in the foreground, or stop it."""

import click

from hexclaw_mcp.config.home import Home
from hexclaw_mcp.runner.control import Control


@click.command()
@click.pass_obj
def runner(home: Home) -> None:
    """Run the scheduler in the foreground until it is stopped."""
    from hexclaw_mcp.runner.process import serve

    if presence := Control(home).presence():
        click.echo(f"A runner is at work (process {presence.pid}); this one takes over when it ends.", err=True)
    serve(home, stay=True)


@click.command()
@click.pass_obj
def stop(home: Home) -> None:
    """End the runner and wait for it. An open chat starts it again if there is work."""
    click.echo("Stopped the runner." if Control(home).stop() else "No runner was running.")
