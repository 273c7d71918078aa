"""Prices at the serving host, and the free check, against OpenRouter's documented shapes."""

import json
import threading
from pathlib import Path

import anyio
import pytest

from onrecord.adapters.providers import listings, openrouter
from onrecord.adapters.providers.openrouter import OpenRouterRoute
from onrecord.adapters.providers.routes import Routes
from onrecord.domain.content.models import Model
from onrecord.domain.events.site import ModelChecked
from support.manual import ROSTER, DefaultRoster
from support.provider import Provider, Response, _Handler, error
from support.site import KEY, TITLE

RUN = ("solutions", "run", "--title", TITLE)


class Handler(_Handler):
    def do_GET(self):  # noqa: N802
        provider, path = self.server.provider, self.path.removeprefix("/v1")
        provider.fetched.append((path, self.headers["Authorization"]))
        provider.before_get(path)
        if path == "/models":
            return super().do_GET()
        page = provider.pages.get(path, error(404, "Not Found"))
        is_raw = isinstance(page, Response)
        return self._send(page if is_raw else Response([json.dumps({"data": page}).encode()]))


def with_free_endpoints(provider):
    provider.pages, provider.fetched, provider.before_get = {}, [], lambda path: None
    provider._server.RequestHandlerClass = Handler
    return provider


@pytest.fixture
def provider():
    provider = with_free_endpoints(Provider())
    yield provider
    provider.close()


def host(tag, given=0.1, made=1, model="a", pricing=None, **more):
    return {
        "tag": tag,
        "provider_name": tag.partition("/")[0].title(),
        "model_id": model,
        "context_length": 200_000,
        "max_completion_tokens": None,
        "pricing": {"prompt": f"{given / 1e6:.12f}", "completion": f"{made / 1e6:.12f}"}
        | (pricing or {}),
    } | more


def serve(provider, model, *hosts):
    provider.pages[f"/models/{model}/endpoints"] = {"id": model, "endpoints": list(hosts)}


def key(left=None, **more):
    return {"label": "sk-or-v1-4f7...e0b", "limit": left and 20, "limit_remaining": left} | more


def with_routes(provider, work, **settings):
    usual = {"name": "N", "lab": "L", "route": "openrouter", "model": "a"}
    model = Model(**usual | {"base_url": provider.url} | settings)

    async def main():
        routes = Routes(Path())
        try:
            return await work(routes, model)
        finally:
            await routes.close()

    return anyio.run(main)


def priced(provider, **settings):
    return with_routes(provider, lambda routes, model: routes.prices.priced("a", model), **settings)


def four(model):
    return model.price_in, model.price_out, model.price_cached, model.price_cache_write


@pytest.mark.parametrize(
    ("seat", "prices"),
    [
        ({"host": "cheap"}, (1, 9, 1, 1)),
        ({"host": "Cheap"}, (1, 9, 1, 1)),
        ({"host": "maker"}, (3, 6, 2, 3.75)),
        ({"host": "maker/eu"}, (3, 6, 0.3, 3.75)),
        ({"host": "maker/us"}, (2, 5, 2, 2)),
        ({"host": "maker/priority"}, (30, 60, 30, 30)),
        ({}, (3, 9, 2, 3.75)),
        ({"model": "a:nitro"}, (30, 60, 30, 30)),
        ({"private": True}, (1, 9, 1, 1)),
        ({"host": "maker/eu", "price_in": 8, "price_out": 9}, (8, 9, 8, 10)),
        ({"host": "maker/eu", "price_cached": 0}, (3, 6, 0, 3.75)),
    ],
)
def test_a_seat_has_the_dearest_prices_of_the_hosts_that_may_serve_it(provider, seat, prices):
    caching = {"input_cache_read": "0.0000003", "input_cache_write": "0.00000375"}
    dear = host("maker/priority", 30, 60, service_tier="priority")
    hosts = host("cheap", 1, 9), host("maker/eu", 3, 6, pricing=caching), host("maker/us", 2, 5)
    serve(provider, "a", *hosts, dear)
    provider.pages["/endpoints/zdr"] = [hosts[0], host("maker/eu", model="b")]
    assert four(priced(provider, **seat)) == prices
    assert provider.listings == 0


def test_the_dearest_tier_holds_unless_the_prompt_is_known_to_be_short(provider):
    overrides = [
        {"min_prompt_tokens": 200_000, "prompt": "0.000004", "completion": "0.000018"},
        {"utc_start": 100, "utc_end": 400, "completion": "0.000013"},
    ]
    pricing = {"overrides": overrides, "input_cache_write": "0.0000005"}
    serve(provider, "a", host("maker", 2, 12, pricing=pricing))
    model = priced(provider)
    assert four(model) == four(model.for_prompt(200_001)) == (4, 18, 4, 4.5)
    assert four(model.for_prompt(200_000)) == (2, 13, 2, 2.5)


@pytest.mark.parametrize(
    "page",
    [
        error(404),
        error(500),
        Response([b"<html>"]),
        Response([b"<html>"], 401),
        Response([b'{"data": {'], drop=True),
        Response([b"[" * 100_000]),
        [{"id": "a", "pricing": {}}],
        [],
        {"endpoints": [{"name": "no tag"}]},
        None,
    ],
)
def test_an_answer_of_another_shape_leaves_the_catalogues_price(provider, page):
    provider.pages = dict.fromkeys(("/key", "/models/a/endpoints", "/endpoints/zdr"), page)
    review = with_routes(
        provider,
        lambda routes, model: routes.prices.review({"a": model}, 32_768),
        host="maker",
        private=True,
    )
    assert (four(review.priced["a"]), review.cautions) == ((0.1, 1, 0.1, 0.1), [])


def test_an_endpoint_that_hangs_is_given_up(provider, monkeypatch):
    monkeypatch.setattr(listings, "_DEADLINE_S", 0.2)
    done = threading.Event()
    provider.before_get = lambda path: path == "/models" or done.wait(20)
    assert priced(provider).price_out == 1
    done.set()


@pytest.mark.parametrize("words", [(), ("--dry-run",)])
def test_every_seat_that_cannot_work_is_named_with_its_fix(site, provider, words):
    serve(provider, "a", host("one"), host("two/fp8"))
    serve(provider, "b", host("one", model="b"), host("two", model="b"))
    serve(provider, "c", host("one", max_completion_tokens=8192), host("two"))
    serve(provider, "d")
    serve(provider, "e", host("one", max_completion_tokens=8192), host("two"))
    provider.pages["/endpoints/zdr"] = [host("two", model="b"), host("one", model="z")]
    pin = {"host": "one"}
    site.configure(
        "abcdef", a={"host": "gone"}, b=pin | {"private": True}, c=pin, f={"model": "unlisted"}
    )
    a, b, c, d, f = site.refusal(*RUN, *words).strip().splitlines()
    assert a.endswith(
        "[models.a]: the host 'gone' does not serve 'a'. Remove host, or set it to one or two."
    )
    assert b.startswith("[models.b]")
    assert b.endswith("Remove private, or set host to two.")
    assert ("32,768" in c, c.endswith("Set max_tokens = 8192.")) == (True, True)
    assert d.startswith("[models.d]: no host")
    assert f.startswith("[models.f] needs a price")
    assert (provider.seen, site.entries()) == ([], [])


@pytest.mark.parametrize(
    ("page", "words"),
    [
        (error(401, "User not found."), "Put a working key in OPENROUTER_API_KEY"),
        (key(0), "reached its spending limit"),
        (key(5, effective_budget={"remaining_usd": -0.2}), "reached its spending limit"),
        (key(is_management_key=True), "management key"),
    ],
)
def test_a_key_that_cannot_pay_is_refused_once_for_all_its_seats(site, provider, page, words):
    provider.pages["/key"] = page
    (line,) = site.refusal(*RUN).strip().splitlines()
    assert ("[models.a], [models.b], [models.c], [models.d]" in line, words in line) == (True, True)
    assert (provider.seen, site.entries()) == ([], [])


def test_each_key_is_checked_for_itself(site, provider, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "other-key-5e1d7c")
    site.configure(b={"key_env": "OTHER_KEY"}).cli(*RUN, "--dry-run")
    sent = sorted(header for path, header in provider.fetched if path == "/key")
    assert sent == ["Bearer other-key-5e1d7c", f"Bearer {KEY}"]


def test_what_may_go_wrong_is_said_once_and_the_run_goes_on(site, provider):
    provider.pages["/key"] = key(0.01, is_free_tier=True)
    serve(provider, "a", host("one", 2, 8, pricing={"request": "0.005"}))
    said = site.configure(a={"price_in": 2, "price_out": 1}).cli(*RUN).stderr
    for words in ("never bought", "$0.0100 left", "2 in and 8 out"):
        assert " ".join(said.split()).count(words) == 1


@pytest.mark.parametrize("own", [{}, {"price_in": 1, "price_out": 1}])
def test_the_dearest_hosts_fee_for_a_request_is_part_of_the_price(provider, own):
    cheap, dear = (host(fee, 1, 1, pricing={"request": fee}) for fee in ("0.001", "0.005"))
    serve(provider, "a", cheap, dear)
    assert priced(provider, **own).most_cost(10, 10) == 5_020_000


def test_a_batch_fetches_each_listing_once_and_all_together(site, provider):
    together = threading.Barrier(6, timeout=8)
    provider.before_get = lambda path: together.wait()
    for model in "abcd":
        serve(provider, model, host("one", model=model))
    provider.pages["/endpoints/zdr"] = [host("one", model=model) for model in "ab"]
    site.configure(a={"private": True}, b={"private": True})
    site.cli("solutions", "run", "--issues", site.file("issues.csv", "title\nOne\nTwo\n"))
    assert (len(provider.fetched), together.broken) == (6, False)


def test_the_room_is_that_of_the_method_and_a_resume_is_checked_too(site, provider):
    for model in "abcd":
        serve(provider, model, host("one", max_completion_tokens=8192))
    (site.path.parent / "brief").mkdir()
    folder = site.file("brief/method.toml", "[parameters]\nmax_tokens = 4096\n").parent
    site.cli("method", "adopt", folder, "--format", "solutions", "--reason", "r")
    provider.script("a", "propose", error(402))
    site.cli(*RUN, code=3)
    site.cli("method", "adopt", "mechanism", "--reason", "r")
    assert "max_tokens = 8192" in site.refusal(*RUN)
    serve(provider, "a")
    logged = len(site.entries())
    said = site.cli("resume", "solutions-1", code=1).stderr
    assert ("[models.a]" in said, "--without" in said, "[models.b]" in said) == (True, True, False)
    assert len(site.entries()) == logged
    site.cli("resume", "solutions-1", "--without", "a")


def test_a_trial_asks_as_a_debate_would_and_reserves_all_its_room(site, provider):
    provider.pages["/key"] = key(12.5)
    serve(provider, "c", host("one", max_completion_tokens=8192))
    site.configure("abc", b={"max_tokens": 2000, "temperature": 0.3, "schema": True})
    a, b, c = site.json("models", "--check", code=1)["models"]
    assert (a["message"], b["ok"]) == ("It works. Its key has $12.50 left.", True)
    assert ("max_tokens = 8192" in c["message"], provider.asked("c")) == (True, [])
    first, second = (provider.asked(model)[0].body for model in "ab")
    assert (first["max_completion_tokens"], "response_format" in first) == (32_768, False)
    assert (second["max_completion_tokens"], second["temperature"]) == (2000, 0.3)
    assert second["response_format"]["type"] == "json_schema"
    events = [each.event for each in site.entries() if isinstance(each.event, ModelChecked)]
    reserved = {each.model: each.cost for each in events if each.settles is None}
    assert reserved == {"a": 32_796_600, "b": 2_040_600}


def test_trials_that_do_not_fit_together_take_turns(site, provider):
    provider.delay_s = 0.1
    assert site.json("models", "--check", "--budget", 0.04)["ok"]
    events = [each.event for each in site.entries() if isinstance(each.event, ModelChecked)]
    assert [each.settles is None for each in events] == [True, False] * 4


def test_the_default_roster_runs_where_hosts_have_their_known_limits(site, monkeypatch, request):
    provider = with_free_endpoints(DefaultRoster())
    request.addfinalizer(provider.close)
    monkeypatch.setattr(OpenRouterRoute, "base_url", provider.url)
    for name, seat in ROSTER.items():
        most = 8192 if name == "command" else 65_536
        serve(provider, seat["model"], host(seat.get("host", "any"), max_completion_tokens=most))
    provider.pages |= {"/key": key(), "/endpoints/zdr": [host("elsewhere")]}
    (site.path / "onrecord.toml").unlink()
    site.cli("init")
    assert site.json(*RUN)["status"] == "finished"
    assert len({seat["lab"] for seat in ROSTER.values()}) == len(ROSTER) == 11
    assert len(provider.asked(step="propose")) == 10


@pytest.mark.parametrize(
    ("page", "cost"),
    [
        ({"total_cost": 0.0015, "is_byok": False, "upstream_inference_cost": 0.0012}, 1_500_000),
        ({"total_cost": 0.0001, "is_byok": True, "upstream_inference_cost": 0.002}, 2_100_000),
        ({"total_cost": 0, "is_byok": True, "upstream_inference_cost": None}, None),
        ({"total_cost": 0}, 0),
        ({"total_cost": -1}, None),
        ({"total_cost": None}, None),
        ([{"id": "a"}], None),
        (error(404), None),
        (Response([b"\xff"]), None),
        (Response([b" "] * 20 + [b'{"data": {"total_cost": 1}}'], gap_s=0.2), None),
    ],
)
def test_the_cost_of_a_finished_request_is_looked_up(provider, monkeypatch, page, cost):
    monkeypatch.setattr(openrouter, "_COST_S", 2)
    provider.pages["/generation?id=gen-1%262"] = page
    assert with_routes(provider, lambda r, model: r.to("a", model).cost_of("gen-1&2")) == cost
    assert provider.fetched == [("/generation?id=gen-1%262", f"Bearer {KEY}")]


@pytest.mark.parametrize(
    ("seat", "context"), [({}, 200_000), ({"host": "small"}, 8_000), ({"context": 500}, 500)]
)
def test_a_seats_context_is_its_own_or_the_largest_of_its_hosts(provider, seat, context):
    serve(provider, "a", host("small", context_length=8_000), host("large"))
    assert with_routes(provider, lambda routes, m: routes.context_of("a", m), **seat) == context
