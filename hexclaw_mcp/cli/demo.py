"""The `demo` command."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click


@click.command()
def demo() -> None:
    """See a job made, run and repaired, in a temporary home. Needs no key and no network."""
    import anyio

    from hexclaw_mcp.cli.tour.site import gazette
    from hexclaw_mcp.cli.tour.steps import Tour
    from hexclaw_mcp.config.home import Home
    from hexclaw_mcp.core.errors import Refusal
    from hexclaw_mcp.runner.control import Control

    with gazette() as site, TemporaryDirectory(prefix="hexclaw-demo-") as folder:
        try:
            anyio.run(Tour(site, Path(folder), click.echo).run)
        except* Refusal as group:  # The client's task groups wrap it.
            raise _innermost(group) from None
        finally:
            Control(Home(Path(folder))).stop()


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
