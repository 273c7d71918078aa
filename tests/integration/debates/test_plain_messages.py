"""What a new user reads in an empty total, a progress line and a mistaken call."""

import pytest

from onrecord import api
from support.site import TITLE

TOTALS = ["solutions scoreboard", "arena leaderboard", "arena report", "arena experiments"]


def test_totals_say_what_their_position_is_and_never_name_position_0(site):
    site.cli("note", "n")
    for words in (*TOTALS, "evidence report"):
        said = site.cli(*words.split(), "--at", 1).stdout
        assert "position 0" not in said
        assert "No event so far bears on these totals." in said
    assert b"log position 0" not in site.all_bytes(site.publish())
    last = site.debate()["as_of"]
    site.cli("note", "n")
    said = site.cli("solutions", "scoreboard").stdout
    assert f"As of log position {last}, the last event that bears on these totals." in said


def test_a_quotation_that_ends_a_sentence_takes_no_second_stop(site):
    said = site.cli("panel", "run", "--question", "Is thrift a virtue?").stderr
    said += site.cli("log", "--all").stdout
    assert ".”" in said
    assert [each for each in ("?”.", ".”.", "…”.") if each in said] == []


@pytest.mark.parametrize(
    ("argument", "call"),
    [
        ("questions", lambda home, given: api.run_evidence(home, given, judges=["c"])),
        ("questions", lambda home, given: api.estimate_evidence(home, given, judges=["c"])),
        ("ballots", lambda _, given: api.arena_rate(given)),
        ("ballots", api.arena_agreement),
        ("folder", api.publish),
        ("folder", api.backup),
        ("policy", lambda home, given: api.verify(home, policy=given)),
    ],
)
def test_a_list_in_place_of_a_path_is_refused(site, argument, call):
    site.cli("note", "n")
    with site.home() as home, pytest.raises(api.Refused, match=f"`{argument}` takes a path.*list"):
        call(home, [{"question": TITLE}])
