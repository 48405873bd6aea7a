"""Serve the page, and MCP over HTTP. Both commands start the same server."""

import os
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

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
            threading.Thread(target=_open, args=[home, url], daemon=bool(port.listener)).start()
        _serve(home, port)


@click.command()
@click.option("--token", is_flag=True, help="Print the bearer token, and serve nothing.")
@click.option("--for-runner", is_flag=True, hidden=True)
@click.pass_obj
def serve(home: Home, token: bool, for_runner: bool) -> None:
    """Serve MCP over streamable HTTP until interrupted."""
    if token:
        click.echo(tokens_of(home).mcp)
        return
    if for_runner:
        _serve_until_input_ends(home)
    with claim(home) as port:
        click.echo(f"{port.url}/mcp")
        click.echo("Send `Authorization: Bearer TOKEN`. `hexclaw-mcp serve --token` prints the token.", err=True)
        _serve(home, port)


def _serve_until_input_ends(home: Home) -> NoReturn:
    """The runner holds our standard input, so it closes when the runner dies. We take over from a `ui` that ends."""

    def end_with_runner() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=end_with_runner, daemon=True).start()
    while True:
        with claim(home) as port:
            if port.listener:
                _serve(home, port)
        time.sleep(0.5)


def _open(home: Home, url: str) -> None:
    """Through a file of the owner's, since other users can read a browser's command line."""
    doorway = home.path / "open.html"
    doorway.write_text(f'<meta http-equiv="refresh" content="0; url={url}">')
    webbrowser.open(doorway.as_uri())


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
