"""A seat's seed and top_p, and a method's system prompt, as each provider's API spells them."""

import json
from pathlib import Path

import anyio
import pytest

from onrecord.adapters.providers.base import Request
from onrecord.adapters.providers.checks import cautions, problems
from onrecord.adapters.providers.hosts import Host
from onrecord.adapters.providers.listings import ListedFacts
from onrecord.adapters.providers.routes import Routes
from onrecord.domain.content.models import Model
from onrecord.domain.content.validation import Refused
from onrecord.domain.engine.seats import unexpected_parameter

REQUEST = Request(prompt="Hi", system="Be brief.", max_tokens=99, temperature=None, schema=None)
USER = {"role": "user", "content": "Hi"}
CHAT = {"seed": 7, "top_p": 0.5, "messages": [{"role": "system", "content": "Be brief."}, USER]}


def seat(**settings):
    return Model(**{"name": "N", "lab": "L", "model": "m", "seed": 7, "top_p": 0.5} | settings)


def send(model):
    async def main():
        routes = Routes(Path())
        try:
            await routes.to("m", model).send(REQUEST)
            return routes.to("m", model).parameters(REQUEST)
        finally:
            await routes.close()

    return anyio.run(main)


@pytest.mark.parametrize(
    ("settings", "sent"),
    [
        *(
            ({"route": r}, CHAT)
            for r in ("openrouter", "openai", "xai", "workers-ai", "compatible")
        ),
        (
            {"route": "openai", "api": "responses", "seed": None},
            {"top_p": 0.5, "instructions": "Be brief.", "input": "Hi"},
        ),
        (
            {"route": "anthropic", "seed": None},
            {"top_p": 0.5, "system": "Be brief.", "messages": [USER]},
        ),
        (
            {"route": "gemini"},
            {
                "generationConfig": {"maxOutputTokens": 99, "topP": 0.5, "seed": 7},
                "systemInstruction": {"parts": [{"text": "Be brief."}]},
            },
        ),
        (
            {"route": "ollama"},
            {
                "options": {"num_ctx": 16_384, "num_predict": 99, "top_p": 0.5, "seed": 7},
                "messages": CHAT["messages"],
            },
        ),
    ],
)
def test_each_route_sends_them_and_the_audit_holds_it_to_the_seat(provider, settings, sent):

    logged = json.dumps(send(model := seat(base_url=provider.url, **settings)))
    (seen,) = provider.seen
    assert {name: seen.body.get(name) for name in sent} == sent
    assert seen.headers.get("anthropic-version", "2023-06-01") == "2023-06-01"
    assert unexpected_parameter(logged, REQUEST, model) is None
    assert unexpected_parameter(logged, REQUEST, seat(**settings | {"top_p": 0.9})) in (
        "top_p",
        "topP",
    )
    assert (
        not model.seed
        or unexpected_parameter(logged, REQUEST, seat(**settings, seed=None)) == "seed"
    )


@pytest.mark.parametrize("settings", [{"route": "anthropic"}, {"route": "xai", "api": "responses"}])
def test_a_seed_is_refused_where_the_api_has_none(provider, settings):
    with pytest.raises(Refused, match="takes no seed"):
        send(seat(base_url=provider.url, **settings))


def test_a_host_that_would_drop_the_seed_is_named():
    hosts = [
        Host("one", supported_parameters=["top_p"]),
        Host("two", supported_parameters=["seed", "top_p"]),
    ]
    facts, free = ListedFacts(hosts=hosts), seat(route="openrouter")
    (problem,) = problems(seat(route="openrouter", host="one"), facts, 99)
    assert problem == "no host that may serve it takes a seed. Remove seed, or set host to two."
    assert list(problems(free, facts, 99)) == []
    (caution,) = cautions("m", free, free, facts, 99)
    assert "ignores its seed" in caution
