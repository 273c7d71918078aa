"""What a strict audit passes and needs, and its check of the log's dates."""

import pytest
from freezegun import freeze_time

from support.forgery import failures
from support.influence import LEADERBOARD, QUICK, SCOREBOARD, WHY, debate, kinds, page
from support.site import position_of


@pytest.fixture
def site(site):
    return site.configure("abcde", QUICK)


@pytest.mark.both_databases
def test_an_honest_log_with_a_note_and_a_hidden_comment_passes_a_strict_audit(site):
    debate(site)
    record = site.debate()
    site.cli("note", "We will add a model next week.")
    site.cli("hide", f"{position_of(record, 'a', 'critique')}:weakest", *WHY)
    assert site.audits_pass("--strict")
    audit = site.json("verify", "--strict")
    assert kinds(audit) == set()
    assert kinds(audit, failing=False) == {"note", "text_withheld", "withheld_answer", "address"}
    assert audit["date"][:10] == record["started_at"][:10]
    for board in (LEADERBOARD, SCOREBOARD):
        assert site.json(*board)["untouched_differences"] == []
        assert "could have shaped" not in page(site, "/".join(board))


def test_a_correction_is_not_listed_as_an_added_note(site):
    site.cli("correct", site.json("note", "It is Monday.")["position"], *WHY)
    summaries = {each["summary"] for each in site.json("verify")["interventions"]}
    assert summaries == {"An operator added a note.", "An operator said that an event is wrong."}


def test_a_date_in_the_future_fails(site):
    site.debate()
    with freeze_time("2099-01-01"):
        at = site.json("note", "From the future.")["position"]
    site.publish()
    for audit in (site.json("verify", code=1), site.audit_site(code=1)):
        fault = failures(audit)["procedure"]
        assert (fault["position"], "2099" in fault["problem"]) == (at, True)


def test_a_strict_audit_needs_the_replay(site):
    assert (
        "--strict needs the replay" in site.cli("verify", "--strict", "--no-replay", code=2).stderr
    )
