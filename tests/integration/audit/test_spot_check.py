import pytest

from onrecord.adapters.providers.openrouter import OpenRouterRoute
from onrecord.api.operations.auditing.spot_routes import AuditorsRoutes
from onrecord.domain.content.models import Model
from onrecord.domain.content.validation import Refused
from support.answers import ballot, critique
from support.clones import clone_of
from support.provider import COST, Provider, error, stream
from support.site import KEY, TITLE, position_of

JUDGES = "cde"


@pytest.fixture(autouse=True)
def _providers_own_address(provider, monkeypatch):
    monkeypatch.setattr(OpenRouterRoute, "base_url", provider.url)


def two_debates(site):
    site.configure("abcde").adopt_short_arena_form()
    for topic in (TITLE, "Buses are late"):
        site.cli("arena", "run", "--topic", topic, "--affirmative", "a", "--negative", "b")
    recorded = {each.prompt for each in site.provider.asked(step="ballot")}
    site.provider.seen.clear()
    return recorded


def test_a_mistyped_judge_is_refused_and_not_left_out(site):
    two_debates(site)
    assert "no model 'dd'" in site.refusal("spot-check", "--judges", "c,dd")


def test_invented_ballots_are_flagged_and_the_log_is_left_alone(site, provider):
    for judge in JUDGES:
        provider.script(judge, "ballot", *[stream(ballot("negative"), id=f"gen-{judge}")] * 2)
    prompts, before = two_debates(site), site.entries()

    found = site.json("spot-check", code=1)

    assert (found["result"], found["calls"], found["cost_usd"]) == ("flagged", 12, 12 * COST)
    assert (found["agreement"]["with_record"], found["agreement"]["with_itself"]) == (0, 1)
    assert {each.prompt for each in provider.seen} == prompts
    assert {each["response_id"] for each in found["votes"]} == {"gen-c", "gen-d", "gen-e"}
    assert "Its provider's id is gen-c." in site.cli("spot-check", code=1).stdout
    assert site.entries() == before
    assert "gen-c" in {each["response_id"] for each in site.record("arena-1")["attempts"]}
    assert "gen-c" in (site.publish() / "debates/arena-1/record/index.html").read_text()


def test_an_honest_noisy_judge_is_not_flagged_and_unread_answers_are_left_out(site, provider):
    two_debates(site)
    provider.script("c", "ballot", ballot("negative"))
    provider.script("d", "ballot", "I cannot say.")
    found = site.json("spot-check")
    assert (found["result"], found["agreement"]["votes"]) == ("not_flagged", 5)
    assert (found["agreement"]["with_record"], found["agreement"]["with_itself"]) == (0.9, 0.8)
    assert site.json("spot-check", "--judges", "c", "--debate-id", "arena-1")["result"] == "too_few"


def test_a_dry_run_asks_nothing_and_the_budget_is_a_ceiling(site, provider):
    site.debate()
    provider.seen.clear()
    plan = site.json("spot-check", "--dry-run", "--sample", 3)
    assert (plan["calls"], provider.seen) == (6, [])
    assert "over the budget" in site.cli("spot-check", "--dry-run", "--budget", 0.01).stdout
    assert site.json("spot-check", "--budget", 0, code=3)["calls"] == len(provider.seen) == 0

    most = plan["largest_call_usd"] * 0.99
    for judge in "abcd":
        provider.script(judge, "critique", *[stream(critique(), cost=most)] * 2)
    found = site.json("spot-check", "--budget", 3.5 * most, code=3)
    assert (len(provider.seen), found["stopped_by_budget"]) == (3, True)
    assert found["cost_usd"] <= found["budget_usd"]


def test_a_seed_draws_the_same_sample_and_a_correction_changes_no_recorded_choice(site):
    record = site.debate()
    site.cli("correct", position_of(record, "a", "critique"), "--void", "--reason", "r")
    assert site.json("spot-check")["agreement"]["with_record"] == 1
    first = site.json("spot-check", "--sample", 2)
    assert site.json("spot-check", "--sample", 2, "--seed", first["seed"]) == first


def test_a_busy_provider_is_asked_again_and_a_withheld_prompt_is_never_sent(
    site, provider, monkeypatch
):
    monkeypatch.setattr("onrecord.api.operations.auditing.spot_check._WAITS_S", (0,))
    record = site.debate()
    provider.script("a", "critique", error(503))
    assert site.json("spot-check")["agreement"]["votes"] == 4
    site.cli("hide", position_of(record, "a", "propose"), "--reason", "r")
    provider.seen.clear()
    assert "withheld" in site.refusal("spot-check")
    assert provider.seen == []


def test_a_clone_sends_the_key_only_to_the_providers_own_address(site, provider, monkeypatch):
    site.configure("abc", a={"price_in": 0, "price_out": 0}, c={"route": "compatible"}).debate()
    clone, real = clone_of(site), Provider()
    provider.seen.clear()
    monkeypatch.setattr(OpenRouterRoute, "base_url", real.url)
    try:
        found = clone.json("spot-check")
    finally:
        real.close()
    assert provider.seen == []
    assert {(e.model, e.headers["Authorization"]) for e in real.seen} == {
        (model, f"Bearer {KEY}") for model in "ab"
    }
    assert found["ceiling_usd"] > 3.9 * found["largest_call_usd"]  # whatever price was logged
    assert [each["judge"] for each in found["passed_over"]] == ["c"]
    assert clone.json("spot-check", "--roster", site.path / "onrecord.toml")["sampled"] == 3


def test_nothing_but_a_plain_model_on_a_providers_route_is_taken_from_the_log(site):
    def seat(**logged):
        model = Model(**{"name": "N", "lab": "L", "route": "openai", "model": "x-1"} | logged)
        return AuditorsRoutes(site.home(), None).for_judge("c", model, from_stranger=False)

    named = {"base_url": site.provider.url, "key_env": "OTHER", "headers_env": {"A": "OTHER"}}
    assert seat(**named, query={"a": "b"}, body={"a": 1}, command="x", price_in=0.0) == seat()
    # Nor is the settings file of the home, which may have come with it.
    assert seat(model="a").base_url is None
    for logged in (
        {"route": "claude-cli"},
        {"route": "local"},
        {"model": "../x"},
        {"model": "x?y"},
    ):
        with pytest.raises(Refused, match="your own"):
            seat(**logged)


@pytest.mark.parametrize("given", ["home", "clone"])
def test_settings_that_came_with_a_home_never_get_the_key(site, provider, monkeypatch, given):
    site.debate("--models", "a,b,c")
    home, real = clone_of(site) if given == "clone" else site, Provider()
    home.configure()
    provider.seen.clear()
    monkeypatch.setattr(OpenRouterRoute, "base_url", real.url)
    try:
        home.json("spot-check")
    finally:
        real.close()
    assert (len(provider.seen), len(real.seen)) == (0, 6)
