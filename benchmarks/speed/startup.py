"""From starting the server to its first `tools/list` (milliseconds, median of eleven, taking turns)."""

import json
import os
import subprocess
import sys
import time
from statistics import median

from benchmarks.speed.bench import Row
from harness.processes import COMMAND

EMPTY = [sys.executable, "-c", "from mcp.server.mcpserver import MCPServer; MCPServer('empty').run()"]
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


def measure(bench):
    environment = os.environ | bench.installation().variables
    times = [[first_list_ms(command, environment) for command in (COMMAND, EMPTY)] for _ in range(11)]
    ours, empty = map(median, zip(*times, strict=True))
    yield Row("first tools/list", ours, "an empty MCPServer", empty)


def first_list_ms(command, environment):
    started = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        send(id=1, method="initialize", params=HELLO)
        server.stdout.readline()
        send(method="notifications/initialized")
        send(id=2, method="tools/list")
        assert "tools" in json.loads(server.stdout.readline())["result"]
        return (time.perf_counter() - started) * 1000
