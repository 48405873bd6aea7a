import pytest

HOUR = 3600


def feed(*titles, summary="A summary."):
    items = "".join(
        f"<item><title>{title}</title><link>/post/{title.replace(' ', '-')}</link>"
        f"<description>{summary}</description></item>"
        for title in titles
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>Notes</title>{items}</channel></rss>'


def product(price="$299.00", label="Sold out"):
    return (
        '<title>Aurora headphones</title><h1>Aurora headphones</h1><del class="price">$349.00</del>'
        f'<span class="price-now">{price}</span><p>{label}</p>'
    )


@pytest.fixture
def start(chat):
    """Create an hourly job from a sentence that a recipe must recognise, and confirm it."""

    def start(prompt, **options):
        job = chat.start(prompt=prompt, **options)
        assert chat.job(job)["source"] == "recognized"
        return job

    return start


@pytest.fixture
def told(world, chat):
    """What the person is told in the next hours."""

    def told(hours=1):
        world.wait(hours * HOUR)
        return "\n".join(message["content"] for message in chat.inbox())

    return told
