"""Which API key each route sends, where it may go, and what follows from sending one."""

from contextlib import nullcontext
from pathlib import Path

import anyio
import pytest

from onrecord.adapters.providers.registry import configured_keys
from onrecord.adapters.providers.routes import Routes
from onrecord.domain.content.models import Model
from onrecord.domain.content.validation import Refused

VARIABLES = [
    ("openrouter", "OPENROUTER_API_KEY"),
    ("openai", "OPENAI_API_KEY"),
    ("anthropic", "ANTHROPIC_API_KEY"),
    ("gemini", "GOOGLE_API_KEY"),
    ("gemini", "GEMINI_API_KEY"),
    ("xai", "XAI_API_KEY"),
]


@pytest.fixture(autouse=True)
def _distinct_keys(monkeypatch):
    for _, variable in VARIABLES:
        monkeypatch.setenv(variable, f"key-in-{variable}")


def keys_sent(provider):
    (seen,) = provider.seen
    return [value.removeprefix("Bearer ") for value in seen.headers.values() if "key-in-" in value]


@pytest.mark.parametrize(("route", "variable"), VARIABLES)
def test_a_route_sends_its_own_key_and_no_other(send, provider, monkeypatch, route, variable):
    if variable == "GEMINI_API_KEY":
        monkeypatch.delenv("GOOGLE_API_KEY")
    send(route=route)
    assert keys_sent(provider) == [f"key-in-{variable}"]
    assert f"key-in-{variable}" in configured_keys([])


@pytest.mark.parametrize("route", ["openai", "compatible"])
def test_a_named_variable_replaces_the_usual_one(send, provider, monkeypatch, route):
    with pytest.raises(Refused, match="MY_KEY is not set"):
        send(route=route, key_env="MY_KEY")
    monkeypatch.setenv("MY_KEY", "key-in-mine")
    send(route=route, key_env="MY_KEY")
    assert keys_sent(provider) == ["key-in-mine"]


def built(route, base_url, **settings):
    """Nothing is sent."""
    model = Model(name="N", lab="L", model="m", route=route, base_url=base_url, **settings)
    return Routes(Path()).to("m", model)


@pytest.mark.parametrize(
    ("route", "variable"), [*VARIABLES, ("workers-ai", "CLOUDFLARE_API_TOKEN")]
)
@pytest.mark.parametrize("address", ["https://gateway.example.org/v1", "http://192.0.2.7:8080"])
def test_a_providers_key_goes_elsewhere_only_by_name(monkeypatch, route, variable, address):
    monkeypatch.setenv(variable, "key-in-it")
    with pytest.raises(Refused, match=r"\[models\.m\].*key_env"):
        built(route, address)
    assert "key-in-it" in str(built(route, address, key_env=variable).all_headers())


@pytest.mark.parametrize(
    "address",
    [
        "http://api.openai.com/v1",
        "https://api.openai.com.example.org/v1",
        "https://notapi.openai.com/v1",
        "https://localhost.example.org/v1",
        "https://127.0.0.1.example.org/v1",
    ],
)
def test_an_address_that_only_looks_right_gets_no_key(address):
    with pytest.raises(Refused, match="key_env"):
        built("openai", address)


@pytest.mark.parametrize(
    "address",
    [None, "https://EU.api.openai.com/v1", "http://localhost:4000", "http://[::1]:4000/v1"],
)
def test_the_provider_and_this_machine_get_the_usual_key(address):
    assert built("openai", address).all_headers()["Authorization"].endswith("OPENAI_API_KEY")


REMOTE = {"route": "compatible", "base_url": "https://models.example.org/v1"}
KEYED = {"key_env": "XAI_API_KEY"}


@pytest.mark.parametrize(
    ("settings", "needs_price"),
    [
        (REMOTE | KEYED, True),
        (REMOTE | {"headers_env": {"api-key": "XAI_API_KEY"}}, True),
        (REMOTE | KEYED | {"price_in": 0, "price_out": 0}, False),
        (REMOTE, False),
        (REMOTE | KEYED | {"base_url": "http://localhost:8080/v1"}, False),
        (REMOTE | KEYED | {"base_url": "http://host.docker.internal:8080/v1"}, False),
        ({"route": "ollama", "base_url": "https://ollama.com"}, False),
        ({"route": "codex-cli"} | KEYED, True),
        ({"route": "codex-cli"}, False),
        ({"route": "claude-cli", "key_env": "CLAUDE_CODE_OAUTH_TOKEN"}, False),
    ],
)
def test_a_key_that_can_be_billed_needs_a_price(settings, needs_price):
    model = Model(name="N", lab="L", model="m", **settings)
    with pytest.raises(Refused, match="Add price_in") if needs_price else nullcontext():
        assert anyio.run(Routes(Path()).prices.priced, "m", model) == model


@pytest.mark.parametrize(
    ("settings", "policy"),
    [
        ({}, {"data_collection": "deny"}),
        ({"private": True}, {"data_collection": "deny", "zdr": True}),
        ({"host": "maker"}, {"only": ["maker"], "allow_fallbacks": False}),
        ({"model": "m:free"}, None),
    ],
)
def test_a_host_that_nobody_chose_may_not_train_on_prompts(send, provider, settings, policy):
    send(**settings)
    assert provider.seen[0].body.get("provider") == policy
