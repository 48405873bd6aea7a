"""What a worker loads before its first request."""

from hexclaw_mcp.fetch import Trust


def tls_context(file: str | None, folder: str | None) -> None:
    Trust(file, folder).warm_up()
