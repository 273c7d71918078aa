"""A loopback channel for alerts."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Inbox(ThreadingHTTPServer):
    """A webhook that Apprise posts to. A path in `down` fails, and repeats the path."""

    secret = "hook-secret-77c1"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Hook)
        self.received, self.down = [], set()

    def url(self, path="first"):
        return f"json://127.0.0.1:{self.server_port}/{self.secret}/{path}"

    def take(self, path="first"):
        own = [(each["title"], each["message"]) for at, each in self.received if at == path]
        self.received = [each for each in self.received if each[0] != path]
        return [(title.removeprefix("On the Record: "), body) for title, body in own]


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not (is_down := (path := self.path.rpartition("/")[2]) in self.server.down):
            self.server.received.append((path, body))
        self.send_response(500 if is_down else 200)
        self.end_headers()
        self.wfile.write(self.path.encode())

    def log_message(self, *args):
        pass


@contextmanager
def open_inbox():
    with Inbox() as inbox:
        threading.Thread(target=inbox.serve_forever, args=(0.01,), daemon=True).start()
        yield inbox
        inbox.shutdown()
