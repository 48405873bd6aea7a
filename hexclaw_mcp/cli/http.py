"""Serve the page, and MCP over HTTP. Both commands start the same server."""

import threading
import webbrowser
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from hexclaw_mcp.home import Home
from hexclaw_mcp.web.port import Port, claim
from hexclaw_mcp.web.tokens import tokens_of

if TYPE_CHECKING:
    from starlette.applications import Starlette


@click.command()
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
@click.pass_obj
def ui(home: Home, no_open: bool) -> None:
    """Open the automation page, and serve it until interrupted."""
    with claim(home) as port:
        # A browser sends a fragment to no server, and puts it in no Referer.
        url = f"{port.url}/#token={tokens_of(home).page}"
        click.echo(url)
        if not no_open:
            # Opening can last as long as the browser does, and the browser waits for the server.
            threading.Thread(target=webbrowser.open, args=[url], daemon=bool(port.listener)).start()
        _serve(home, port)


@click.command()
@click.option("--token", is_flag=True, help="Print the bearer token, and serve nothing.")
@click.pass_obj
def serve(home: Home, token: bool) -> None:
    """Serve MCP over streamable HTTP until interrupted."""
    if token:
        click.echo(tokens_of(home).mcp)
        return
    with claim(home) as port:
        click.echo(f"{port.url}/mcp")
        click.echo("Send `Authorization: Bearer TOKEN`. `hexclaw-mcp serve --token` prints the token.", err=True)
        _serve(home, port)


def _serve(home: Home, port: Port) -> None:
    if not port.listener:
        click.echo("The server is already running.", err=True)
        return
    from hexclaw_mcp.app import App
    from hexclaw_mcp.web.site import http_server

    def build_mcp() -> "Starlette":
        from hexclaw_mcp.server import build_server

        return build_server(app).streamable_http_app()

    click.echo("Press Ctrl+C to stop. Jobs go on running without this server.", err=True)
    app = App(home)
    with app.sandbox, suppress(KeyboardInterrupt):
        http_server(app, port.number, build_mcp).run([port.listener])
