"""The site at 1,000 and 10,000 debates. Run it with `make bench`. It needs 2 GB of disk."""

import json
import multiprocessing
import os
import re
import secrets
import socket
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx
import uvicorn
from litestar import Litestar, get

from onrecord.domain.texts import SALT_BYTES, commitment
from onrecord.log.recorder import EventRow, TextRow
from support.provider import Provider
from support.site import KEY, Site

LARGE = int(sys.argv[1]) if sys.argv[1:] else 10_000
PAGES, ROUNDS, CONNECTIONS = 100, 7, 16
TEXT_ID = re.compile(rb"[0-9a-f]{64}")


def grown(folder, provider, debates):
    """One real debate, then copies of it with fresh salts."""
    site = Site(folder, provider).configure("abc")
    site.debate()
    with site.home() as home:
        log = home.log
        rows = [row for row in log.stored() if row.stream == "solutions-1"]
        texts = [text for text in log.every_text() if text.position in {r.position for r in rows}]
        for first in range(2, debates + 1, 100):
            events, copies, size = [], [], log.size
            for number in range(first, min(first + 100, debates + 1)):
                copy(rows, texts, number, size + len(events), events, copies)
            log.copy_in(events, copies)
        home.sealer.seal()
        home.index.rows()
    return site


def copy(rows, texts, number, after, events, copies):
    ids, stream = {}, f"solutions-{number}"
    positions = {row.position: after + row.version for row in rows}

    def renamed(data):
        return TEXT_ID.sub(lambda found: ids.get(found[0], found[0]), data)

    for text in texts:
        salt, body = secrets.token_bytes(SALT_BYTES), renamed(text.body)
        ids[text.id.encode()] = (text_id := commitment(salt, body)).encode()
        copies.append(TextRow(text_id, positions[text.position], salt, body))
    for row in rows:
        entry = json.loads(renamed(row.state))
        entry |= {"position": positions[row.position], "stream": stream}
        entry["event"] |= {"number": number} if row.version == 1 else {}
        state = json.dumps(entry, separators=(",", ":")).encode()
        events.append(EventRow(entry["position"], stream, row.version, row.topic, state))


def serving(site):
    return httpx.Client(base_url=site.spawn("serve", "--port", 0).stdout.readline().split()[-1])


def timed(work, *values):
    began = time.perf_counter()
    work(*values)
    return time.perf_counter() - began


def first_requests(clients, sizes):
    """Each page is asked for once, so it is rendered. The sites take turns, to share any noise."""
    seconds = [[] for _ in clients]
    for page in range(1, PAGES + 1):
        for client, size, own in zip(clients, sizes, seconds, strict=True):
            response = client.get(f"/debates/solutions-{page * size // PAGES}/").raise_for_status()
            own.append(response.elapsed.total_seconds())
    return map(statistics.median, seconds)


def bare_server(listener, body):
    @get("/", media_type="text/html")
    async def same_bytes() -> bytes:
        return body

    app = Litestar([same_bytes], logging_config=None)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", server_header=False)).run([listener])


def rate(port, path, body):
    """Plain sockets, since an HTTP client in Python would be slower than either server."""
    request = f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
    connections = [socket.create_connection(("127.0.0.1", port)) for _ in range(CONNECTIONS)]
    began, count = time.perf_counter(), 0
    while time.perf_counter() - began < 1:
        for each in connections:
            each.sendall(request)
        for each in connections:
            received = b""
            while not received.endswith(body):
                received += each.recv(1_000_000)
        count += CONNECTIONS
    for each in connections:
        each.close()
    return count / (time.perf_counter() - began)


def cached_rates(client):
    body = client.get(path := "/debates/solutions-1/").content
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    multiprocessing.Process(target=bare_server, args=(listener, body), daemon=True).start()
    targets = (client.base_url.port, path), (listener.getsockname()[1], "/")
    rounds = [[rate(*each, body) for each in targets] for _ in range(ROUNDS)]
    return map(statistics.median, zip(*rounds, strict=True))


def main():
    os.environ |= {"OPENROUTER_API_KEY": KEY, "NO_PROXY": "127.0.0.1"}
    provider, sizes = Provider(), (LARGE // 10, LARGE)
    with tempfile.TemporaryDirectory() as folder:
        small, large = (grown(Path(folder, f"home-{size}"), provider, size) for size in sizes)
        try:
            clients = serving(small), serving(large)
            few, many = first_requests(clients, sizes)
            print(f"A debate's page: {few * 1e3:.1f} ms at {sizes[0]:,} debates, and", end=" ")
            print(f"{many * 1e3:.1f} ms at {LARGE:,}: {many / few:.2f} times as long")
            ours, bare = cached_rates(clients[1])
            print(f"A cached page: {ours:,.0f} a second, against {bare:,.0f}: {ours / bare:.2f}")
        finally:
            small.close()
            large.close()
        whole = timed(large.publish)
        large.debate()
        again = timed(large.publish)
        print(f"Publishing: {whole:.1f} s, and {again:.1f} s after one more: 1/{whole / again:.0f}")


if __name__ == "__main__":
    main()
