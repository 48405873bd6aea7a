"""Any URL that takes JSON."""

from hexclaw_mcp.delivery.network import WebUrl, post_json
from hexclaw_mcp.delivery.target import Letter, Target


class Webhook(Target):
    spoken = "web ?hook"
    repeatable = True

    url: WebUrl

    def send(self, letter: Letter, part: str) -> None:
        body = {field: getattr(letter, field) for field in ("id", "job", "kind", "title", "content")}
        post_json(self.url, body, letter.now, {"Idempotency-Key": letter.id}).check()
