"""What `serve` does for many readers, and for slow ones."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from onrecord.api.web import app, connections, json_api, live_site
from onrecord.api.web.page_cache import PageCache
from onrecord.api.web.renders import Renders
from onrecord.api.web.responses import body_of
from support.answers import solution
from support.provider import held, wait_until
from support.web import live


@pytest.fixture
def rendered(monkeypatch):
    paths, real = [], live_site.body_of
    monkeypatch.setattr(
        live_site, "body_of", lambda file, data: (paths.append(file), real(file, data))[1]
    )
    return paths


def test_readers_share_a_render_and_an_event_ends_only_the_pages_that_read_it(site, rendered):
    site.debate()
    site.debate(title="Late buses")
    paths = ["", "debates/solutions-1/", "debates/solutions-2/", "log/texts/000.jsonl"]
    with live(site) as client, ThreadPoolExecutor(12) as pool:
        assert {each.status_code for each in pool.map(client.get, paths * 10)} == {200}
        assert len(rendered) == len(paths)
        rendered.clear()
        site.cli("hide", "solutions-2", "--reason", "A name.")
        assert not any("Late buses" in client.get(path).text for path in paths)
        assert "debates/solutions-1/index.html" not in rendered


def test_a_debates_own_page_never_lags_and_lists_follow_within_the_lag(site, provider, monkeypatch):
    monkeypatch.setattr(live_site, "_LAG_S", 3_600)
    first, rest = threading.Event(), threading.Event()
    for model, gate in zip("ab", (first, rest), strict=True):
        provider.script(model, "propose", held(solution(model), gate))
    with live(site) as client, ThreadPoolExecutor() as pool:
        running = pool.submit(
            site.spawn("solutions", "run", "--title", "Buses", "--models", "a,b").communicate
        )
        provider.wait_for("b", "propose")
        assert "0 solutions" in client.get("").text
        first.set()
        wait_until(lambda: "Plan A" in client.get("debates/solutions-1/").text)
        assert "0 solutions" in client.get("").text
        monkeypatch.setattr(live_site, "_LAG_S", 0)
        assert "1 solution from" in client.get("").text
        rest.set()
        running.result()


def test_a_page_that_went_stale_while_it_was_rendered_is_not_kept():
    cache, body = PageCache(), body_of("index.html", b"Words")
    version = cache.version
    cache.changed({"hidden"})
    cache.keep("stale", body, {"hidden"}, version)
    cache.keep("fresh", body, {"other"}, version)
    assert (cache.get("stale"), cache.get("fresh")) == (None, body)


def test_the_least_recently_read_page_gives_way(monkeypatch):
    monkeypatch.setattr("onrecord.api.web.page_cache._MOST_BYTES", 25)
    cache, body = PageCache(), body_of("index.html", b"0123456789")
    for name in ("first", "second", "third"):
        cache.keep(name, body, (), 0)
        cache.get("first")
    assert [bool(cache.get(name)) for name in ("first", "second", "third")] == [True, False, True]


@pytest.mark.parametrize(
    "start",
    [
        b"",
        b"GET / HTTP/1.1\r\nHost: x\r\nSlow: ",
        b"POST /do/sign-in HTTP/1.1\r\nHost: x\r\nContent-Length: 9999\r\n\r\n",
    ],
)
def test_a_silent_or_trickling_connection_is_closed(site, monkeypatch, start):
    monkeypatch.setattr(connections, "REQUEST_S", 0.3)
    with live(site) as client:
        address = client.base_url.host, client.base_url.port
        with closing(socket.create_connection(address, timeout=0.05)) as slow:
            slow.sendall(start)

            def is_closed():
                with suppress(TimeoutError):
                    try:
                        slow.sendall(b"x" * bool(start))
                        return slow.recv(65_536) == b""
                    except ConnectionError:
                        return True

            wait_until(is_closed, 10)
        assert client.get("healthz").status_code == 200


def test_a_long_response_reaches_a_slow_reader_and_is_not_copied_whole(site, monkeypatch):
    monkeypatch.setattr(connections, "UNREAD_S", 1.5)
    body, buffered = body_of("long.json", bytes(range(256)) * 100_000), []
    monkeypatch.setattr(live_site.LiveSite, "body", lambda *_: body)
    pause = connections.TimeoutProtocol.pause_writing

    def noting(self):
        buffered.append(self.transport.get_write_buffer_size())
        pause(self)

    monkeypatch.setattr(connections.TimeoutProtocol, "pause_writing", noting)
    with live(site) as client, client.stream("GET", "long.json") as response:
        pieces = [(time.sleep(0.1), each)[1] for each in response.iter_bytes(1_000_000)]
    assert b"".join(pieces) == body.data
    assert max(buffered) < 200_000


def test_views_of_the_past_queue_and_those_past_the_limit_get_a_503(site, monkeypatch):
    site.debate()
    monkeypatch.setattr(app, "Renders", lambda at_once, _=None: Renders(at_once, 1))
    began, go_on, real = threading.Event(), threading.Event(), json_api.page_of_debates

    def slow(*given, **named):
        began.set()
        assert go_on.wait(30)
        return real(*given, **named)

    monkeypatch.setattr(json_api, "page_of_debates", slow)
    with live(site) as client, ThreadPoolExecutor() as pool:
        first = pool.submit(client.get, "api/v1/debates?at=5")
        assert began.wait(30)
        refused = [client.get(path) for path in ("?at=5", "api/v1/solutions/scoreboard?at=5")]
        assert client.get("").status_code == 200
        go_on.set()
        assert [(r.status_code, r.headers["retry-after"]) for r in refused] == [(503, "5")] * 2
        assert first.result().status_code == 200
        assert client.get("api/v1/debates?at=never").status_code == 400
        assert client.get("?at=5").status_code == 200


def test_an_error_page_that_waits_for_the_read_models_holds_up_no_other_request(site, monkeypatch):
    began, go_on, real = threading.Event(), threading.Event(), live_site.LiveSite.snapshot

    def waiting(self):
        began.set()
        assert go_on.wait(10)
        return real(self)

    with live(site) as client, ThreadPoolExecutor() as pool:
        monkeypatch.setattr(live_site.LiveSite, "snapshot", waiting)
        missing = pool.submit(client.get, "no/such/")
        assert began.wait(30)
        assert client.get("healthz").status_code == 200
        go_on.set()
        assert missing.result().status_code == 404
