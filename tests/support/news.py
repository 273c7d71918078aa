"""News sites on one loopback server. Names resolve through the test's own resolver alone."""

import hashlib
import os
import socket
import ssl
import threading
from base64 import b64encode
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trustme
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from onrecord.adapters.web.client import Web

DOMAINS = ("example.org", "example.net", "example.com")
HTML, RSS = "text/html; charset=utf-8", "application/rss+xml"


def ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def rss(*posts):
    """Each post is a link, a headline, HTML, and an age in days."""
    items = (
        f"<item><title>{escape(headline)}</title><link>{link}</link><guid>{link}#id</guid>"
        f"<pubDate>{format_datetime(ago(age))}</pubDate><description>{escape(body)}</description></item>"
        for link, headline, body, age in posts
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{"".join(items)}</channel></rss>'


def article(body, head=""):
    top = f"<!doctype html><html><head><title>News</title>{head}</head>"
    return f"{top}<body><article>{body}</article></body></html>"


class News:
    def __init__(self):
        self.pages, self.seen, self.looked_up = {}, [], []
        self.done = threading.Event()
        authority, serving = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        leaf = authority.issue_cert(*(f"*.{domain}" for domain in DOMAINS))
        leaf.configure_cert(serving)
        self._trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        authority.configure_trust(self._trust)
        key = x509.load_pem_x509_certificate(leaf.cert_chain_pems[0].bytes()).public_key()
        spki = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        self._pin = b64encode(hashlib.sha256(spki).digest()).decode()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.socket = serving.wrap_socket(
            self._server.socket, server_side=True, do_handshake_on_connect=False
        )
        self._server.news, self.port = self, self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, link, body, content_type=HTML, status=200, **headers):
        """`body` is text, bytes, or a function that yields bytes."""
        self.pages[link] = status, {"Content-Type": content_type, **headers}, body
        return link

    def drip(self):
        while not self.done.wait(0.02):
            yield b" "

    needs_sandbox = os.geteuid() != 0  # root can have none, and these pages are the test's own

    def web(self):
        flags = [f"--ignore-certificate-errors-spki-list={self._pin}"]
        flags += [] if self.needs_sandbox else ["--no-sandbox"]
        return Web(self._resolve, ["127.0.0.1/32"], self._trust, flags)

    def close(self):
        self.done.set()
        self._server.shutdown()
        self._server.server_close()

    def _resolve(self, host, *_):
        self.looked_up.append(host)
        if not host.endswith(DOMAINS):
            raise socket.gaierror("no such name")
        # The guard lets only 127.0.0.1 through, so this other loopback address is never dialled.
        address = "127.0.0.2" if host.startswith("private") else "127.0.0.1"
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, self.port))]


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        news, link = self.server.news, f"https://{self.headers['Host']}{self.path}"
        news.seen.append(link)
        status, headers, body = news.pages.get(link, (404, {}, ""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            for chunk in body() if callable(body) else [body]:
                self.wfile.write(chunk.encode() if isinstance(chunk, str) else chunk)

    def log_message(self, *args):
        pass
