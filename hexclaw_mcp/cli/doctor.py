"""`hexclaw-mcp doctor`: what is wrong, and how to fix it."""

import sys

import click

from hexclaw_mcp.app import App
from hexclaw_mcp.app.doctor import examine
from hexclaw_mcp.cli.output import Exit, json_option, print_aside, print_result
from hexclaw_mcp.config import environment
from hexclaw_mcp.config.home import Home
from hexclaw_mcp.core.strings import lines


@click.command()
@click.option("--forget", multiple=True, metavar="NAME", help="Forget a variable saved for the runner, or `all`.")
@click.option("--salvage", is_flag=True, help="Make a damaged database again from all that can be read.")
@json_option
def doctor(forget: tuple[str, ...], salvage: bool, as_json: bool) -> None:
    """Check the setup, and print the fix for each fault. Spends no tokens and sends no message."""
    home = Home()
    if forget:
        print_aside(f"Forgot {', '.join(environment.forget(home, forget)) or 'nothing'}.")
    if salvage:
        from hexclaw_mcp.app.salvage import salvage_database

        app = App(home)
        with app.sandbox:
            salvaged = salvage_database(app)
        print_result(salvaged, str(salvaged), as_json)
        return
    checks = list(examine(home))
    shown = (
        lines(
            f"{check.status:<8}{check.name}: {' '.join(check.detail.split())}", check.fix and f"{'':8}Fix: {check.fix}"
        )
        for check in checks
    )
    print_result({"checks": checks}, lines(*shown), as_json)
    if any(check.status == "fault" for check in checks):
        sys.exit(Exit.FAULTS)
