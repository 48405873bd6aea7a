"""Small pages, built from parts."""

NAVIGATION = "<nav><ul>{}</ul></nav>".format(
    "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "Archive", "About", "Contact"))
)
SIDEBAR = '<div class="sidebar"><ul>{}</ul></div>'.format(
    "".join(f'<li><h3><a href="/top/{n}">The most read story of week {n}</a></h3></li>' for n in range(8))
)
PROSE = "".join(f"<p>On day {n} the harbour council met again, and {'talked at length ' * 12}</p>" for n in range(9))


def page(content, head="<title>Harbour news</title>"):
    return f"<!doctype html><html><head>{head}</head><body>{NAVIGATION}{content}{SIDEBAR}</body></html>"


def stories(numbers):
    return "".join(
        f'<article id="post-{n}" class="css-1x9fk2 post-{n} story {"odd" if n % 2 else "even"}">'
        f'<h2><a href="/story/{n}">Ferry number {n} is back in service</a></h2>'
        f'<a class="author" href="/by/{n}">Writer {n}</a> <time datetime="2026-03-01">1 March</time>'
        "<p>It sails again after a winter in the yard.</p></article>"
        for n in numbers
    )
