import json
import random

import anyio
import pytest

from onrecord.adapters.providers.base import Throttles
from onrecord.adapters.providers.routes import Routes
from onrecord.domain.content.models import Model
from onrecord.domain.content.validation import Refused
from onrecord.domain.events.attempts import Cause
from support.outside import outside_file
from support.provider import Response, stream
from support.site import KEY

USER = [{"role": "user", "content": "Hi"}]
SHAPE = {"type": "object"}


def whole(document, status=200, **headers):
    return Response([json.dumps(document).encode()], status, headers=headers)


def events(*documents):
    chunks = [f"data: {json.dumps(each)}\n\n".encode() for each in documents]
    return Response(chunks, content_type="text/event-stream")


def lines(*documents):
    text = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in documents)
    return Response([bytes([byte]) for byte in text.encode()], content_type="application/x-ndjson")


@pytest.mark.parametrize("seed", range(3))
def test_every_recorded_response_gives_what_is_expected_however_it_is_split(send, seed):
    index, chance = outside_file("wire/index.json"), random.Random(seed)
    samples = json.loads(index.read_text())
    assert len(samples) == 33
    for sample in samples:
        body, expected = (index.parent / sample["file"]).read_bytes(), sample["expected"]
        cuts = sorted(chance.sample(range(len(body)), [0, 20, min(len(body), 1_500)][seed]))
        chunks = [body[a:b] for a, b in zip([0, *cuts], [*cuts, len(body)], strict=True)]
        api = {"api": "responses"} if sample["api"] == "responses" else {}
        reply = send(
            Response(chunks, sample["status"], sample["content_type"]),
            route=sample["provider"],
            **api,
        )
        usage, got = expected["usage"] or {}, reply.usage
        assert (
            sample["file"],
            reply.failure.outcome if reply.failure else "answer",
            reply.text or "",
            reply.receipt.finish_reason,
            reply.receipt.served_host,
            (got.input_tokens, got.output_tokens, got.reasoning_tokens, got.cost),
        ) == (
            sample["file"],
            expected["outcome"],
            expected["text"] or expected.get("refusal", ""),
            expected["finish"],
            expected.get("served_host"),
            (
                *(usage.get(name) for name in ("input", "output", "reasoning")),
                round(usage["cost_usd"] * 1e9) if "cost_usd" in usage else None,
            ),
        )


@pytest.mark.parametrize(
    ("settings", "path", "header", "body"),
    [
        (
            {"route": "anthropic", "effort": "high"},
            "/v1/messages",
            ("x-api-key", KEY),
            {"model": "m", "stream": True, "max_tokens": 99, "messages": USER}
            | {
                "thinking": {"type": "adaptive", "display": "summarized"},
                "output_config": {"effort": "high"},
            },
        ),
        (
            {"route": "anthropic", "temperature": 0},
            "/v1/messages",
            ("anthropic-version", "2023-06-01"),
            {"model": "m", "stream": True, "max_tokens": 99, "messages": USER, "temperature": 0},
        ),
        (
            {"route": "openai", "effort": "low"},
            "/v1/chat/completions",
            ("Authorization", f"Bearer {KEY}"),
            {"model": "m", "stream": True, "max_completion_tokens": 99, "messages": USER}
            | {
                "reasoning_effort": "low",
                "store": False,
                "stream_options": {"include_usage": True},
            },
        ),
        (
            {"route": "xai", "api": "responses", "schema": True},
            "/v1/responses",
            ("Authorization", f"Bearer {KEY}"),
            {"model": "m", "stream": True, "max_output_tokens": 99, "input": "Hi", "store": False}
            | {"text": {"format": {"type": "json_schema", "name": "answer", "schema": SHAPE}}},
        ),
        (
            {"route": "ollama", "effort": "none", "context": 2_048},
            "/api/chat",
            ("Authorization", None),
            {"model": "m", "stream": True, "truncate": False, "shift": False, "think": False}
            | {"options": {"num_ctx": 2_048, "num_predict": 99}, "messages": USER},
        ),
    ],
)
def test_each_route_sends_what_its_api_documents(send, provider, settings, path, header, body):
    send(**settings)
    (seen,) = provider.seen
    assert (seen.path, seen.headers.get(header[0]), seen.body) == (path, header[1], body)


def test_gemini_and_workers_ai_build_their_addresses(send, provider, monkeypatch):
    root = provider.url.removesuffix("/v1")
    send(route="gemini", base_url=root, effort="high")
    with pytest.raises(Refused, match="CLOUDFLARE_ACCOUNT_ID"):
        send(route="workers-ai", base_url=f"{root}/client/v4")
    monkeypatch.setenv("CLOUDFLARE_ACCOUNT_ID", "abc123")
    send(route="workers-ai", base_url=f"{root}/client/v4")
    gemini, workers = provider.seen
    assert (gemini.path, gemini.headers["x-goog-api-key"]) == (
        "/v1beta/models/m:streamGenerateContent?alt=sse",
        KEY,
    )
    assert gemini.body["generationConfig"]["thinkingConfig"]["thinkingLevel"] == "HIGH"
    assert (workers.path, workers.body["max_tokens"]) == (
        "/client/v4/accounts/abc123/ai/v1/chat/completions",
        99,
    )


def anthropic_error(kind, message="", **more):
    return {"type": "error", "error": {"type": kind, "message": message, **more}}


def gemini_429(*details):
    return whole({"error": {"code": 429, "message": "Quota.", "details": list(details)}}, 429)


STARTED = {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "Par"}}
SPENT = {"error_code": "enforced_spend_limit_reached"}


@pytest.mark.parametrize(
    ("route", "response", "cause"),
    [
        ("anthropic", events(STARTED, anthropic_error("overloaded_error")), Cause.OUTAGE),
        ("anthropic", events(STARTED, anthropic_error("rate_limit_error")), Cause.RATE_LIMIT),
        ("anthropic", events(STARTED), Cause.SERVER_ERROR),
        ("anthropic", whole({"content": [], "stop_reason": "refusal"}), Cause.REFUSAL),
        ("anthropic", whole({"content": [], "stop_reason": "tool_use"}), Cause.SERVER_ERROR),
        ("anthropic", whole({"stop_reason": "model_context_window_exceeded"}), Cause.OUT_OF_ROOM),
        (
            "anthropic",
            whole(anthropic_error("x", "You have reached your usage limits."), 400),
            Cause.CREDIT,
        ),
        ("anthropic", whole(anthropic_error("rate_limit_error", details=SPENT), 429), Cause.CREDIT),
        ("anthropic", whole(anthropic_error("x"), 409, **{"x-should-retry": "true"}), Cause.OUTAGE),
        ("gemini", whole({"promptFeedback": {"blockReason": "OTHER"}}), Cause.REFUSAL),
        ("gemini", whole({"candidates": [{"finishReason": "OTHER"}]}), Cause.SERVER_ERROR),
        ("gemini", whole({"candidates": [{"finishReason": "PUP_LIMITED_DISABLED"}]}), Cause.KEY),
        (
            "gemini",
            gemini_429({"violations": [{"quotaId": "RequestsPerDayPerModel"}]}),
            Cause.CREDIT,
        ),
        (
            "xai",
            whole({"code": "x", "error": "Your team used all available credits"}, 429),
            Cause.CREDIT,
        ),
        (
            "xai",
            whole({"code": "x", "error": "Content violates usage guidelines"}, 403),
            Cause.REFUSAL,
        ),
        ("workers-ai", whole({"errors": [{"code": 3036, "message": "Spent."}]}, 429), Cause.CREDIT),
        (
            "workers-ai",
            whole({"errors": [{"code": 3040, "message": "Busy."}]}, 429),
            Cause.RATE_LIMIT,
        ),
        (
            "ollama",
            lines({"message": {"content": "Par"}}, {"error": "It broke."}),
            Cause.SERVER_ERROR,
        ),
        ("ollama", lines({"done": True, "done_reason": "load"}), Cause.SERVER_ERROR),
        ("ollama", whole({"error": "server busy"}, 503), Cause.OUTAGE),
        (
            "ollama",
            lines({"done_reason": "stop", "prompt_eval_count": 16_384}),
            Cause.PROMPT_TOO_LONG,
        ),
    ],
)
def test_each_failure_gets_its_label(send, route, response, cause):
    assert send(response, route=route).failure is cause


@pytest.mark.parametrize(
    ("reason", "cause"),
    [("max_output_tokens", Cause.OUT_OF_ROOM), ("content_filter", Cause.REFUSAL)],
)
def test_an_incomplete_response_keeps_its_text(send, reason, cause):
    ended = {"status": "incomplete", "incomplete_details": {"reason": reason}}
    response = events({"type": "response.output_text.delta", "delta": "Par"}, {"response": ended})
    reply = send(response, route="openai", api="responses")
    assert (reply.failure, reply.text) == (cause, "Par")


def test_a_wait_hint_in_the_body_is_obeyed(send):
    assert send(gemini_429({"retryDelay": "1.5s"}), route="gemini").wait_hint == 1_500_000


def test_a_line_separator_inside_a_json_line_does_not_split_it(send):
    response = lines({"message": {"content": "a\u2028b\x85é"}}, {"done_reason": "stop"})
    assert send(response, route="ollama").text == "a\u2028b\x85é"


def test_a_prompt_that_an_older_ollama_cut_in_half_fails(send):
    response = lines(
        {"message": {"content": "Hm"}, "done_reason": "stop", "prompt_eval_count": 514}
    )
    assert (
        send(response, "1 " * 2_000, route="ollama", context=1_024).failure is Cause.PROMPT_TOO_LONG
    )


@pytest.mark.parametrize(
    ("server", "characters", "tokens", "failure"),
    [
        ("fp_ollama", 20_000, 4_096, Cause.PROMPT_TOO_LONG),
        ("fp_ollama", 20_000, 2_050, Cause.PROMPT_TOO_LONG),
        ("fp_ollama", 8_000, 2_050, None),
        ("fp_ollama", 20_000, 5_000, None),
        ("fp_44709d6fcb", 20_000, 4_096, None),
    ],
)
def test_a_prompt_that_ollama_cut_behind_chat_completions_fails(
    send, server, characters, tokens, failure
):
    choice = {"message": {"content": "Hm"}, "finish_reason": "stop"}
    body = {"system_fingerprint": server, "choices": [choice], "usage": {"prompt_tokens": tokens}}
    response = Response([json.dumps(body).encode()])
    assert send(response, "x" * characters, route="compatible").failure is failure


def test_an_effort_that_a_route_lacks_is_refused(send):
    with pytest.raises(Refused, match="no effort minimal"):
        send(stream("x"), route="anthropic", effort="minimal")


def test_a_providers_limit_halves_under_rate_limits_and_grows_back():
    async def limits():
        throttles = Throttles()
        throttle = throttles.slots("one", 32, None).throttle
        assert throttles.slots("one", 32, 4).throttle is throttle
        seen = []
        for failure, cuts in [(Cause.RATE_LIMIT, 0)] * 3 + [
            (Cause.RATE_LIMIT, 1),
            (None, 2),
            (Cause.KEY, 2),
        ]:
            throttle.learn(failure, cuts)
            seen.append(throttle.limiter.total_tokens)
        return seen, throttles.slots("two", 32, 100).throttle.limiter.total_tokens

    assert anyio.run(limits) == ([16, 16, 16, 8, 9, 9], 100)


@pytest.mark.parametrize(("concurrency", "most"), [(2, 2), (None, 5)])
def test_a_seats_concurrency_caps_its_requests_in_flight(provider, tmp_path, concurrency, most):
    seat = {"route": "openrouter", "base_url": provider.url, "concurrency": concurrency}
    entered = []

    async def main():
        routes = Routes(tmp_path)
        route = routes.to("m", Model(name="N", lab="L", model="m", **seat))

        async def hold():
            async with route.slots:
                entered.append(True)
                await anyio.sleep_forever()

        async with anyio.create_task_group() as tasks:
            for _ in range(5):
                tasks.start_soon(hold)
            await anyio.wait_all_tasks_blocked()
            tasks.cancel_scope.cancel()
        await routes.close()

    anyio.run(main)
    assert len(entered) == most


@pytest.mark.parametrize(
    ("route", "address"),
    [
        ("openrouter", "https://openrouter.ai/api/v1/chat/completions"),
        ("openai", "https://api.openai.com/v1/chat/completions"),
        ("anthropic", "https://api.anthropic.com/v1/messages"),
        ("gemini", "https://generativelanguage.googleapis.com/v1beta/models/m:stream"),
        ("xai", "https://api.x.ai/v1/chat/completions"),
        ("ollama", "http://localhost:11434/api/chat"),
    ],
)
def test_with_no_base_url_a_route_has_its_providers_own(tmp_path, route, address):
    unused = Routes(tmp_path).to("m", Model(name="N", lab="L", model="m", route=route))
    assert str(unused.url(unused.base_url)).startswith(address)
