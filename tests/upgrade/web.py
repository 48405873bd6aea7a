"""The sites that the released home watches, as they change from stage to stage.

A job's memory holds fingerprints of whole links, so their addresses can never change. They are addresses set aside
for documentation, which need no lookup, and a loopback site answers for them all as their proxy. This file imports
nothing from the product, since the released code has to run it too.
"""

from types import SimpleNamespace

from tests.connectors.services import Feishu, GitHub, Reply, Yuque

KEY = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"
KEPT_AT = 1
"""The stage at which the home was kept."""
STAGES = range(6)

# Feishu takes only the latest token, so two jobs cannot share one.
_SERVICES = {"192.0.2.2": GitHub, "192.0.2.3": Yuque, "192.0.2.4": Feishu, "192.0.2.6": Feishu}
_TOPICS = [("Rust", "news"), ("Garden", "about Rust"), ("Sponsored", "offer"), ("招聘", "工程师"), ("芯片", "消息")]
_PRICES = ["$299.00", "$240.00", "$230.00", "$310.00", "$220.00", "$220.00"]
_LATE_PRICES = ["$299.00", "$280.00", "$240.00", "$240.00", "$320.00", "$210.00"]
_LABELS = ["Sold out", "Buy now", "Buy now", "Sold out", "Buy now", "Buy now"]
_LATE_LABELS = ["Sold out", "Sold out", "Buy now", "Buy now", "Sold out", "Buy now"]
_SEATS = [120, 90, 80, 150, 70, 60]
_IS_UP = [True, False, False, True, False, False]


class _Ticks:
    now = 1_799_000_000

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += seconds


class Web:
    def __init__(self, site):
        self.stage, self.hooked = 0, []
        self._site = site
        site.pages = self
        ticks = _Ticks()
        self._services = {
            host: service(SimpleNamespace(url=lambda path, host=host: f"http://{host}{path}"), ticks)
            for host, service in _SERVICES.items()
        }
        self._publish()

    @property
    def variables(self):
        return {"HTTP_PROXY": self._site.url(""), "NO_PROXY": "127.0.0.1"}

    def move_to(self, stage):
        while self.stage < stage:
            self.stage += 1
            self._publish()

    def _publish(self):
        github, yuque, *feishus = self._services.values()
        for word in ("crash", "wish"):
            for kind in github.rows:
                github.add(kind, f"{kind} {self.stage} {word}")
        yuque.add(f"文档 {self.stage}")
        for feishu in feishus:
            feishu.add(f"Sheet {self.stage}")

    def get(self, _path, _default):
        return self._answer

    def _answer(self, request):
        if service := self._services.get(request.headers["Host"]):
            return service.answer(request)
        stage, (_, name, *rest) = self.stage, request.path.split("/")
        match name:
            case "rss" | "other":
                return self.feed(name)
            case "private":
                return self.feed(name) if KEY in request.query.values() else Reply("", 403)
            case "flaky":
                return self.feed(name) if _IS_UP[stage] else Reply("", 404)
            case "":
                return '<link rel="alternate" type="application/rss+xml" href="/rss"><p>Welcome</p>'
            case "list":
                return self._list(name, "h2")
            case "redesigned":
                return self._list(name, "h3" if stage else "h2")
            case "api":
                rows = [{"id": n, "title": title, "url": f"/post/api-{n}"} for n, title, _ in self._posts()]
                return {"data": {"items": rows}}
            case "post":
                return f"<article><p>The heron returned to the marsh, says {rest[0]}.</p></article>"
            case "terms":
                return f"<title>Terms</title><p>Rust costs {stage // 2}</p><p>Edition {stage}</p>"
            case "notes.txt":
                return Reply(f"Edition {stage}", headers={"Content-Type": "text/plain"})
            case "plans":
                return f'<section id="plans"><h2>Pricing</h2><p>Plan {stage // 2}</p></section><p>Visit {stage}</p>'
            case "product":
                return _product(_PRICES[stage], _LABELS[stage])
            case "late":
                return _product(_LATE_PRICES[stage], _LATE_LABELS[stage])
            case "rebuilt":
                return _product(_PRICES[stage], "Buy now", "price-today" if stage else "price-now")
            case "course":
                return f"<p>Seats left: {_SEATS[stage]}</p><p>Rooms: 500</p>"
            case "stats":
                return {"queue": {"length": _SEATS[stage]}}
            case "health":
                return "ok" if _IS_UP[stage] else Reply("", 502)
            case "hook" if stage > KEPT_AT:
                self.hooked.append(request.json())
                return "ok"
        return Reply("", 503 if name == "hook" else 404)

    def _posts(self):
        numbers = range(10 + 5 * self.stage)[::-1][:12]
        return [(n, f"{_TOPICS[n % 5][0]} story {n}", f"Some {_TOPICS[n % 5][1]}.") for n in numbers]

    def feed(self, name):
        items = "".join(
            f"<item><title>{title}</title><link>/post/{name}-{n}</link><description>{text}</description></item>"
            for n, title, text in self._posts()
        )
        return f'<?xml version="1.0"?><rss version="2.0"><channel><title>Notes</title>{items}</channel></rss>'

    def _list(self, name, tag):
        rows = (f'<article><{tag}><a href="/post/{name}-{n}">{t}</a></{tag}></article>' for n, t, _ in self._posts())
        return f"<html><head><title>News</title></head><body><main>{''.join(rows)}</main></body></html>"


def _product(price, label, css="price-now"):
    return (
        '<title>Aurora headphones</title><h1>Aurora headphones</h1><del class="price">$349.00</del>'
        f'<span class="{css}">{price}</span><p>{label}</p>'
    )
