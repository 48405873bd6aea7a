from concurrent.futures import ThreadPoolExecutor

from harness.site import Reply
from hexclaw_mcp.core import limits
from hexclaw_mcp.delivery import deliveries_of, inbox, read_inbox, recent_messages, trim, unread_count


def test_messages_are_read_once_and_oldest_first(home, send, job, clock):
    for content in "abc":
        send(content, to=["chat"])
    assert job()["last_delivered_at"] == clock.now
    first, second = read_inbox(home, limit=2)
    assert (first.content, second.content, first.created_at) == ("a", "b", "2027-01-04T08:00:00+00:00")
    assert [(m.content, m.read) for m in recent_messages(home, 2)] == [("c", False), ("b", True)]
    assert (unread_count(home), unread_count(home, "alert")) == (1, 0)


def test_readers_at_the_same_moment_share_no_message(home, send):
    for number in range(40):
        send(str(number), to=["chat"])
    with ThreadPoolExecutor(8) as pool:
        readings = list(pool.map(lambda _: read_inbox(home, 5), range(10)))
    assert sorted(int(message.content) for reading in readings for message in reading) == list(range(40))


def test_a_huge_message_is_read_in_pieces_with_nothing_lost(home, send):
    content = "".join(f"{number}\n" for number in range(30_000))
    send(content, to=["chat"])
    send("next", to=["chat"])
    pieces = ["".join(m.content for m in reading) for reading in iter(lambda: read_inbox(home), [])]
    assert "".join(pieces) == f"{content}next"
    assert max(map(len, pieces)) == inbox.CHARACTERS_PER_READ


def test_a_full_inbox_says_how_many_it_dropped(home, send, monkeypatch):
    monkeypatch.setitem(inbox.UNREAD_KEPT, "messages", 2)
    for content in "abcde":
        send(content, to=["chat"])
        trim(home)
    *kept, notice = read_inbox(home)
    assert [message.content for message in kept] == ["d", "e"]
    assert "oldest 3 unread" in notice.content


def test_trimming_takes_only_what_is_read_or_finished(home, service, send, monkeypatch):
    monkeypatch.setitem(inbox.READ_KEPT, "messages", 1)
    monkeypatch.setattr(limits, "RUNS_KEPT", 1)
    service("webhook", Reply("", 500), name="down")
    service("slack", "ok")
    send(to=["down"])
    for content in "abcd":
        send(content, to=["chat", "team"])
    read_inbox(home, 2)
    trim(home)
    assert [message.content for message in recent_messages(home)] == list("dcb")
    assert [delivery.status for delivery in deliveries_of(home, "j1")] == ["sent", "pending"]
