"""An operator changes which model is behind a seat. A stranger sees it."""

import pytest
from msgspec.structs import replace

from onrecord.domain.events.debate import DebateStarted
from onrecord.domain.events.site import ModelSeated
from support.answers import ballot
from support.forgery import failures
from support.influence import (
    LEADERBOARD,
    QUICK,
    SCOREBOARD,
    WHY,
    assert_seen,
    debate,
    page,
    records,
    resigned,
    two_adverse_ballots,
    with_event,
)
from support.provider import stream


@pytest.fixture
def site(site):
    return site.configure("abcde", QUICK)


def test_a_new_model_under_an_old_key_starts_a_row_and_one_under_two_keys_has_one(site):
    debate(site)
    site.debate("--models", "a,b,c")
    site.configure(
        "abcdez", QUICK, a={"model": "f"}, z={"model": "Lab/B", "price_in": 1, "price_out": 1}
    )
    site.provider.script("Lab/B", "stance", '{"stance": 40}')
    for step in ("speech", "question", "answer"):
        site.provider.script("Lab/B", step, *["So says b."] * 3)
    debate(site, "--judges", "c,d,e", sides="az", topic="Ban vans.")
    site.debate("--models", "a,b,c", title="Litter")
    board = site.json(*LEADERBOARD)
    assert records(board) == {"a": (1, 0), "a~2": (0, 1), "b": (1, 1)}
    assert {(each["model"], each["model_id"]) for each in board["models"]} == {
        ("a", "a"),
        ("a", "f"),
        ("b", "Lab/B"),
    }
    assert "a~2 (f)" in site.cli(*LEADERBOARD).stdout
    judged = {each["slug"]: each["judged_in"] for each in site.json(*SCOREBOARD)["models"]}
    assert judged == {"a": 1, "a~2": 1, "b": 2, "c": 2}
    findings = site.json("arena", "report")["answers"][3]["findings"]
    assert {each["subject"] for each in findings} == {"a", "a~2", "b"}
    assert site.audits_pass("--strict")
    assert "Appearances (2)" in page(site, "models/a~2")
    assert "The log calls it “b” and “z”" in page(site, "models/b")
    assert "models/a~2/" in (site.public / "debates/arena-3/index.html").read_text()


def test_a_seat_cannot_claim_another_models_identity(site):
    debate(site)
    starts = [e.event for e in site.entries() if isinstance(e.event, DebateStarted)]
    seat = replace(starts[0].seats["a"], identity="0123456789abcdef")

    def claim(entry):
        if isinstance(entry.event, ModelSeated) and entry.event.model == "a":
            return with_event(entry, seat=seat)
        if isinstance(entry.event, DebateStarted):
            return with_event(entry, seats=entry.event.seats | {"a": seat})
        return None

    resigned(site, claim)
    assert "identity" in failures(site.json("verify", code=1))["procedure"]["problem"]


def test_declaring_two_ids_one_model_is_logged_listed_and_can_be_undone(site):
    debate(site)
    site.configure("abcde", QUICK, a={"model": "f"})
    debate(site, topic="Ban vans.")
    assert "Choose from" in site.refusal("same-model", "a", "nobody", *WHY)
    assert "one model" in site.json("same-model", "a", "F", *WHY)["summary"]
    assert "already" in site.refusal("same-model", "a~2", "a", *WHY)
    assert records(site.json(*LEADERBOARD))["a"] == (1, 1)
    assert records(site.json(*LEADERBOARD, "--untouched"))["a"] == (1, 0)
    assert_seen(site, "same_model", "An operator declared a and a~2 to be one model")
    assert "Ban vans." in page(site, "arena/leaderboard/untouched/models/a~2")
    site.cli("same-model", "a", "f", *WHY, "--undo")
    assert site.audits_pass("--strict")
    assert records(site.json(*LEADERBOARD))["a"] == (1, 0)


def test_another_model_behind_a_seat_is_seen(site, provider):
    provider.script("c", "ballot", stream(ballot(), model="a"))
    provider.script("d", "ballot", stream(ballot(), model="lab/D-2026-03-04"))
    (found,) = [each for each in debate(site)["interventions"] if each["kind"] == "served_model"]
    assert found["summary"].endswith("for c. The log seats c, and the provider served a.")
    assert_seen(site, "served_model", "Another model than the seated one answered for c.")


def test_another_model_put_in_a_seat_in_mid_debate_is_seen(site, provider):
    two_adverse_ballots(site)
    site.configure("abcde", QUICK, e={"model": "a", "route": "compatible"})
    site.cli("resume", "arena-1")
    assert_seen(site, "route_changed", "changed the route of e in mid-debate, to another id")
