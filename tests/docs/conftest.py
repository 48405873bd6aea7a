from tests.cli.conftest import cli, user

__all__ = ["cli", "user"]
