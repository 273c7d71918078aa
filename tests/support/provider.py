"""Scripted models behind a loopback server that speaks chat completions."""

import json
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from string import ascii_lowercase

from support.answers import step_of, usual_answer

COST = 0.001
KEYS = [*ascii_lowercase, *(f"m{number}" for number in range(27))]


@dataclass
class Response:
    chunks: list[bytes]
    status: int = 200
    content_type: str = "application/json"
    headers: dict = field(default_factory=dict)
    gap_s: float = 0
    after: threading.Event | None = None
    drop: bool = False


def stream(text, finish="stop", reasoning=None, cost=COST, **top):
    half = len(text) // 2
    deltas = [{"reasoning": reasoning}, {"content": text[:half]}, {"content": text[half:]}]
    events = [{"choices": [{"delta": delta}], **top} for delta in deltas]
    usage = {"prompt_tokens": 100, "completion_tokens": 50, "cost": cost}
    events.append({"choices": [{"delta": {}, "finish_reason": finish}], "usage": usage, **top})
    chunks = [f"data: {json.dumps(event)}\n\n".encode() for event in events]
    return Response([*chunks, b"data: [DONE]\n\n"], content_type="text/event-stream")


def error(status, message="It went wrong.", headers=None, **fields):
    body = {"error": {"code": status, "message": message, **fields}, "user_id": "user_2f9Account"}
    return Response([json.dumps(body).encode()], status, headers=headers or {})


def held(text, until):
    """An answer that is sent only once `until` is set."""
    response = stream(text)
    response.after = until
    return response


@dataclass
class Seen:
    model: str
    step: str
    prompt: str
    body: dict
    headers: dict
    path: str


class Provider:
    def __init__(self):
        self.seen = []
        self.choices = {}
        self.delay_s = 0
        # At these prices an ask reserves a little over $0.033, and then costs COST.
        self.prices = {key: {"prompt": "1e-7", "completion": "1e-6"} for key in KEYS}
        self.listing_status, self.listings = 200, 0
        self.late_costs = {}  # dollars, by a response's id
        self._scripts = defaultdict(deque)
        self._closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def serve_with(self, tls):
        accept = self._server.get_request

        def securely():
            connection, address = accept()
            return tls.wrap_socket(connection, server_side=True), address

        self._server.get_request = securely
        self.url = self.url.replace("http:", "https:")

    def script(self, model, step, *responses):
        """Each is a `Response`, an answer's text, or a function of the prompt that gives either."""
        self._scripts[model, step].extend(responses)

    def hang(self):
        return held("never sent", self._closing)

    def asked(self, model=None, step=None):
        return [s for s in self.seen if model in (None, s.model) and step in (None, s.step)]

    def wait_for(self, model, step, times=1):
        wait_until(lambda: len(self.asked(model, step)) >= times)

    def respond(self, seen):
        self.seen.append(seen)
        time.sleep(self.delay_s)
        script = self._scripts[seen.model, seen.step]
        given = script.popleft() if script else usual_answer(seen.model, seen.prompt, self.choices)
        given = given(seen.prompt) if callable(given) else given
        return stream(given) if isinstance(given, str) else given


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "what the test waited for never happened"
        time.sleep(0.005)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        """Clients are killed on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        provider = self.server.provider
        if cost := provider.late_costs.get(self.path.partition("/generation?id=")[2]):
            self._send(Response([json.dumps({"data": {"total_cost": cost}}).encode()]))
            return
        provider.listings += 1
        listed = [{"id": model, "pricing": pricing} for model, pricing in provider.prices.items()]
        self._send(Response([json.dumps({"data": listed}).encode()], provider.listing_status))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        *_, turn = body.get("messages") or body.get("contents") or [{"content": body["input"]}]
        prompt = turn.get("content") or turn["parts"][0]["text"]
        prompt = prompt if isinstance(prompt, str) else "".join(each["text"] for each in prompt)
        model = body.get("model") or self.path.rpartition("/")[2].partition(":")[0]
        seen = Seen(model, step_of(prompt), prompt, body, dict(self.headers), self.path)
        response = self.server.provider.respond(seen)
        if response.after:
            response.after.wait()
        with suppress(OSError):
            self._send(response)

    def _send(self, response):
        self.send_response(response.status)
        framing = {"Content-Type": response.content_type, "Transfer-Encoding": "chunked"}
        for name, value in (framing | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in filter(None, response.chunks):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            if response.gap_s:
                time.sleep(response.gap_s)
        if response.drop:
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *args):
        pass
