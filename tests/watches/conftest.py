import pytest

from tests.recipes.conftest import told  # noqa: F401


@pytest.fixture
def watch(chat):
    """Create and confirm an hourly job from a watch's keys."""
    return lambda **keys: chat.start(prompt="Wie besprochen", watch=keys)
