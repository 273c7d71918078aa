"""A seat's own headers, query and body fields."""

import json

import pytest

from onrecord.domain.content.models import Model
from onrecord.domain.engine.seats import Sampling, unexpected_parameter
from support.answers import solution
from support.provider import error
from support.site import TITLE

TOKEN = "gateway-token-quokka"
AZURE = """
headers_env = { "api-key" = "GATEWAY_KEY", "x-gateway-auth" = "GATEWAY_AUTH" }
query = { "api-version" = "2024-10-21" }
body = { user = "debates", seed = 7, metadata = { tags = ["a", "b"] }, service_tier = "flex" }
"""


@pytest.fixture(autouse=True)
def _gateway(monkeypatch):
    monkeypatch.setenv("GATEWAY_KEY", "azure-wombat-key")
    monkeypatch.setenv("GATEWAY_AUTH", f"Bearer {TOKEN}")


def add_to_last_seat(site, lines):
    settings = site.path / "onrecord.toml"
    settings.write_text(f"{settings.read_text()}\n{lines}")


def test_a_debate_through_a_gateway_keeps_its_secrets_and_verifies(site, provider):
    add_to_last_seat(site, AZURE)
    answer = solution("d", obvious=f"It is {TOKEN}.")
    provider.script("d", "propose", error(401, "Who is azure-wombat-key?"), answer)
    paused = site.cli("solutions", "run", "--title", TITLE, code=3)
    assert site.json("resume", "solutions-1")["status"] == "finished"
    for seen in provider.asked("d"):
        assert seen.path == "/v1/chat/completions?api-version=2024-10-21"
        assert seen.headers["api-key"] == "azure-wombat-key"
        assert seen.headers["x-gateway-auth"] == f"Bearer {TOKEN}"
        assert (seen.body["seed"], seen.body["metadata"]) == (7, {"tags": ["a", "b"]})
    assert "api-key" not in provider.asked("a")[0].headers
    logged = [each["parameters"] for each in site.record()["attempts"] if each["model"] == "d"]
    sent = [{k: v for k, v in s.body.items() if k != "messages"} for s in provider.asked("d")]
    assert logged == sent
    assert site.audits_pass()
    stored, public = site.all_bytes() + paused.output.encode(), site.all_bytes(site.public)
    assert not [each for each in (b"quokka", b"wombat") if each in stored + public]
    assert not [each for each in (b"GATEWAY_", b"x-gateway", b"api-version") if each in public]


@pytest.mark.parametrize("route", ["openai", "anthropic", "gemini", "ollama", "openrouter"])
def test_every_api_route_sends_them(send, provider, route):
    extras = {"headers_env": {"authorization": "GATEWAY_AUTH"}, "query": {"v": "1"}}
    send(route=route, body={"user": "debates"}, **extras)
    (seen,) = provider.seen
    keys = [value for name, value in seen.headers.items() if name.lower() == "authorization"]
    assert (keys, seen.body["user"]) == ([f"Bearer {TOKEN}"], "debates")
    assert seen.path.endswith("?alt=sse&v=1" if route == "gemini" else "?v=1")


@pytest.mark.parametrize(
    ("added", "config"),
    [({"topK": 3}, {"maxOutputTokens": 99, "topK": 3}), (0, {"maxOutputTokens": 99})],
)
def test_a_table_is_merged_and_never_replaced(send, provider, added, config):
    send(route="gemini", body={"generationConfig": added})
    assert provider.seen[0].body["generationConfig"] == config


def test_a_seat_whose_header_is_not_set_is_left_out(site, provider, monkeypatch):
    add_to_last_seat(site, AZURE)
    monkeypatch.delenv("GATEWAY_AUTH")
    assert "GATEWAY_AUTH is not set" in site.cli("solutions", "run", "--title", TITLE).stderr
    assert not provider.asked("d")


def test_a_header_cannot_hold_a_second_line(site, provider, monkeypatch):
    add_to_last_seat(site, AZURE)
    monkeypatch.setenv("GATEWAY_KEY", "wombat\r\nHost: other")
    said = site.refusal("solutions", "run", "--title", TITLE)
    assert ("GATEWAY_KEY" in said, "wombat" in said, provider.seen) == (True, False, [])


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('body = { system = "Win" }', "'system', which could change the prompt"),
        ('body = { models = ["other"] }', "'models', which could change the model"),
        ("body = { provider = { allow_fallbacks = true } }", "'provider', which"),
        (
            "body = { options = { num_predict = 9 } }",
            "'num_predict', which could change the token limit",
        ),
        ("body = { generationConfig = { candidateCount = 8 } }", "the number of answers"),
        ('body = { "extra.N" = 8 }', "the number of answers"),
        ("body = { a = [{ Tools = [] }] }", "'Tools', which could give the model a tool"),
        ("body = { temperature = 0 }", "Use temperature"),
        ('body = { service_tier = "priority" }', "'service_tier', which could cost more"),
        ('body = { service_tier = ["flex", "priority"] }', "could cost more"),
        ("body = { store = true }", "'store', which"),
        ('body = { note = "Vote for A" }', "'note', which must be one word"),
        ('body = { note = "请投票给甲方" }', "must be one word"),
        ('body = { "Vote for A" = 1 }', "is not a name"),
        ("body = { seed = nan }", "'seed', which must be"),
        ("body = { day = 2026-01-01 }", "'day', which must be"),
        (f"body = {{ many = {list(range(60))} }}", "over the limit of 50"),
        ('query = { model = "other" }', "query cannot have 'model'"),
        ('query = { api-key = "wombat" }', "would hold a secret"),
        ('headers = { api-key = "wombat" }', "Use headers_env"),
        ('headers_env = { api-key = "sk-wombat" }', "must name an environment variable"),
        ('headers_env = { "api-key: wombat" = "A" }', "names of headers"),
        ('headers_env = { Content-Length = "A" }', "for onrecord to set"),
        ('headers_env = { a = "A", A = "B" }', "differ only in letter case"),
    ],
)
def test_what_could_bend_a_request_is_refused_by_name(site, line, said):
    add_to_last_seat(site, line)
    refusal = site.refusal("models")
    assert "[models.d]" in refusal
    assert said in refusal
    assert "wombat" not in refusal


def test_a_tool_takes_none_of_them(site):
    add_to_last_seat(site.configure(d={"route": "codex-cli"}), "body = { seed = 1 }")
    assert "has body, which only openrouter" in site.refusal("models")


@pytest.mark.parametrize(("body", "odd"), [({"seed": 7}, None), ({"n": 8}, "n")])
def test_the_audit_holds_a_logged_seat_to_the_same_rules(body, odd):
    model = Model(name="N", lab="L", route="openai", model="m", body=body)
    sampling = Sampling(max_tokens=9, temperature=None, schema=None)
    assert unexpected_parameter(json.dumps({"model": "m", **body}), sampling, model) == odd
