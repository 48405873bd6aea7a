"""Sources that publish numbered items, go down and move, each with the sentences and scripts that watch it."""

import json
import re
from email.utils import formatdate

from harness.site import Reply
from hexclaw_mcp.config import vault
from tests.connectors.dovecot import PASSWORD
from tests.connectors.services import Feishu, GitHub, Yuque

DOWN = Reply("Try later", 503)


class Listing:
    """A feed or a list page. Its newest items push the old ones off, but never one that is still owed."""

    def __init__(self, name, sites, clock, random, is_feed):
        self.name, self.sites, self.clock, self.random, self.is_feed = name, sites, clock, random, is_feed
        self.items, self.first, self.is_down, self.moves, self.markup = [], 0, False, 0, "story"
        self.has_dates, self.has_guids, self.newest_first = (random.random() < odds for odds in (0.5, 0.5, 0.8))
        self.site, self.extra_history = sites[0], {}
        self.site[self.path] = self.answer

    @property
    def path(self):
        return f"/{self.name}{self.moves}/"

    @property
    def url(self):
        return self.site.url(self.path)

    def publish(self, number, title):
        self.clock.advance(1)
        self.items.append((number, title, self.clock()))

    def turn_over(self, unsent):
        oldest_unsent = next((i for i, item in enumerate(self.items) if item[0] in unsent), len(self.items))
        self.first = max(self.first, oldest_unsent - 5)

    def move(self):
        """The old address may go on working. The new one may reach further back, and gives every item a new link."""
        if self.random.random() < 0.7:
            self.site[self.path] = Reply("Gone", 404)
        self.moves, self.site = self.moves + 1, self.random.choice(self.sites)
        self.site[self.path] = self.answer
        self.extra_history[self.path] = self.random.choice([0, 0, 4])

    def answer(self, request):
        if self.is_down:
            return DOWN
        further = self.extra_history.get(request.path, 0)
        shown = self.items[max(self.first - further, 0) :][:: -1 if self.newest_first else 1]
        if self.is_feed:
            return f'<rss version="2.0"><channel><title>Notes</title>{"".join(map(self.entry, shown))}</channel></rss>'
        row = '<li class="{}"><h2><a href="post/{}">{}</a></h2></li>'
        rows = "".join(row.format(self.markup, number, title) for number, title, _ in shown)
        return f"<html><title>Notes</title><main><h1>Latest</h1><ul>{rows}</ul></main></html>"

    def entry(self, item):
        number, title, time = item
        guid = f'<guid isPermaLink="false">{self.name}-{number}</guid>' * self.has_guids
        date = f"<pubDate>{formatdate(time)}</pubDate>" * self.has_dates
        return f"<item><title>{title}</title><link>post/{number}</link>{guid}{date}</item>"

    def reader(self):
        if self.is_feed:
            return "feed_parse(body)"
        return f'[{{"title": a["text"], "link": a["href"]}} for a in select(body, "li.{self.markup} a")]'


class Listings:
    def __init__(self, sites, clock, random, is_feed, several=False):
        self.random = random
        self.sources = [Listing(name, sites, clock, random, is_feed) for name in ("abc" if several else "a")]

    def sentence(self, sources):
        return f"tell me new posts on {', '.join(source.url for source in sources)}"

    def code(self, sources):
        key = self.random.choice(['"link"', '"title"', '["link", "title"]', 'lambda e: e["title"].upper()'])
        scope = self.random.choice(["None", '"posts"', "url"])
        together = scope != "url" and self.random.random() < 0.5
        return f"""\
def read(body):
    return {sources[0].reader()}

def fresh():
    found, up = [], 0
    for url in {json.dumps([source.url for source in sources])}:
        resp = http_get(url)
        if resp["status"] == 200:
            up += 1
            found += {'read(resp["body"])' if together else f'only_new(read(resp["body"]), {key}, {scope})'}
    if not up:
        fail("Nothing answered")
    return {f"only_new(found, {key}, {scope})" if together else "found"}
"""


class Service:
    """One source behind a connector. A move gives it another name, and the earlier names go on working."""

    def __init__(self, random, fake=None):
        self.random, self.fake, self.sources, self.moves, self.is_down = random, fake, [self], 0, False
        if fake:
            self.answer_by_first_name, fake.answer = fake.answer, self.answer

    @property
    def url(self):
        return f"{self.fake.url}-v{self.moves}"

    def answer(self, request):
        request.path = re.sub(r"-v\d+", "", request.path)
        return DOWN if self.is_down else self.answer_by_first_name(request)

    def turn_over(self, _):
        pass

    def move(self):
        self.moves += 1

    def code(self, _):
        return f"def fresh():\n    return {self.call()}\n"


class Repository(Service):
    def __init__(self, site, clock, random):
        super().__init__(random, GitHub(site, clock))
        self.kind = random.choice(["releases", "issues", "pulls", "commits"])

    def publish(self, _, title):
        self.fake.add(self.kind, title)

    def sentence(self, _):
        return f"tell me about new GitHub {self.kind.replace('pulls', 'PRs')} of {self.url}"

    def call(self):
        return f'github_new("{self.url}", "{self.kind}")'


class Book(Service):
    def __init__(self, home, site, clock, random):
        super().__init__(random, Yuque(site, clock))
        vault.set_secret(home, "YUQUE_TOKEN", Yuque.token, [site.host])

    def publish(self, _, title):
        self.fake.add(title)

    def sentence(self, _):
        return f"tell me {self.random.choice(['new', 'new or edited'])} documents in the Yuque book {self.url}"

    def call(self):
        return f'yuque_new("{self.url}", secret("YUQUE_TOKEN"), edits = {self.random.random() < 0.5})'


class Drive(Service):
    def __init__(self, home, site, clock, random):
        super().__init__(random, Feishu(site, clock))
        for name, value in Feishu.app.items():
            vault.set_secret(home, f"FEISHU_{name.upper()}", value, [site.host])

    @property
    def url(self):
        return self.fake.site.url(["/drive/folder/top", "/wiki/top", "/wiki/space/7"][self.moves % 3])

    def publish(self, _, title):
        self.fake.add(title)

    def sentence(self, _):
        return f"tell me {self.random.choice(['new', 'new or edited'])} documents in Feishu {self.url}"

    def call(self):
        keys = 'secret("FEISHU_APP_ID"), secret("FEISHU_APP_SECRET")'
        return f'feishu_new("{self.url}", {keys}, edits = {self.random.random() < 0.5})'


class Mail(Service):
    """It cannot move. Its edits change the filter, to another that every message passes."""

    def __init__(self, home, server, mailbox, random):
        self.home, self.server, self.mailbox = home, server, mailbox
        self.secret = f"IMAP_{mailbox.user.partition('@')[0].upper()}_EXAMPLE_COM"
        super().__init__(random)

    @property
    def is_down(self):
        return self.password != PASSWORD

    @is_down.setter
    def is_down(self, is_down):
        self.password = "wrong-0123456789" if is_down else PASSWORD
        vault.set_secret(self.home, self.secret, self.password, [self.server.host])

    def publish(self, _, title):
        self.mailbox.add(title)

    def sentence(self, _):
        sender = self.random.choice(["", "from boss@example.org ", "from @example.org "])
        return f"tell me new mail {sender}in {self.mailbox.user} on server {self.server.host}"

    def call(self):
        wanted = self.random.choice(["", 'subject = "Item"', 'sender = "Boss"'])
        return f'mail_new("{self.server.host}", "{self.mailbox.user}", secret("{self.secret}"), {wanted})'
