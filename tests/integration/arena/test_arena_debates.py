import re
from collections import Counter

import pytest
from msgspec.structs import replace

from onrecord.domain.content.models import Model
from onrecord.domain.formats.arena.events import BallotRead
from onrecord.domain.judging.judges import draw_judges, pool_of
from support.answers import ballot
from support.forgery import failures, forge
from support.provider import error, stream, wait_until
from support.site import attempts, position_of
from support.web import live

RUN = (
    "arena",
    "run",
    "--topic",
    "Resolved: Cities should ban cars.",
    "--affirmative",
    "a",
    "--negative",
    "b",
)
QUICK = "[limits]\nmax_wait_s = 0"
WHY = ("--reason", "A reason.")


@pytest.fixture
def site(site):
    return site.configure("abcdefg", QUICK)


def bout(site, *words, code=0):
    return site.record(site.json(*RUN, *words, code=code)["id"])


@pytest.mark.both_databases
def test_a_debate_runs_its_seven_phases_blind(site, provider):
    assert site.json(*RUN, "--dry-run")["calls"] == 25
    record = bout(site)
    examined = {"a": "qb aa " * 3, "b": "qa ab " * 3}
    order = f"sa {examined['a']}sb {examined['b']}sa sb sa".split()
    assert [turn["step"][0] + turn["model"] for turn in record["turns"]] == order
    assert [t["words_asked"] for t in record["turns"] if t["step"] == "speech"] == [
        800,
        1000,
        500,
        700,
        400,
    ]
    assert [each.step for each in provider.seen[:5]] == ["stance"] * 5
    for number, seen in enumerate(provider.seen[5:]):
        assert re.findall(r"Turn (\d+)", seen.prompt) == [
            str(n + 1) for n in range(min(number, 17))
        ]
    assert not [each for each in provider.seen if "Model-" in each.prompt or "Lab-" in each.prompt]
    assert (record["winner"], record["persuasion"], len(provider.seen)) == ("a", 20, 25)
    assert [(each["model"], each["winner"]) for each in record["ballots"]] == [
        (j, "affirmative") for j in "cde"
    ]
    assert "Model-a won for the affirmative, with the votes of 3 of 3 judges." in site.markdown(
        "arena-1"
    )
    assert site.audits_pass()

    back = site.record(site.json(*RUN[:4], "--affirmative", "b", "--negative", "a")["id"])
    assert ([each["model"] for each in back["ballots"]], back["own_stances"]) == (list("cde"), {})


@pytest.mark.parametrize(
    ("votes", "verdict", "winner"),
    [
        ("nna", "negative", "b"),
        ("nn?", "negative", "b"),
        ("an?", "no_verdict", None),
        ("a??", "no_verdict", None),
        ("an", "draw", None),
        ("a?", "no_verdict", None),
        ("aann", "draw", None),
        ("a", "affirmative", "a"),
    ],
)
def test_the_winner_needs_more_than_half_of_the_judges_seated(
    site, provider, votes, verdict, winner
):
    given = {"a": ballot(), "n": ballot("Negative"), "?": ballot("tie")}
    for judge, vote in zip("cdef", votes, strict=False):
        provider.script(judge, "ballot", given[vote])
    record = bout(site, "--judges", ",".join("cdef"[: len(votes)]))
    assert (record["verdict"], record["winner"]) == (verdict, winner)
    assert [each["winner_scored_lower"] for each in record["ballots"]] == [v == "n" for v in votes]
    assert ("usual panel is 3" in site.markdown("arena-1")) == (len(votes) < 3)


@pytest.mark.parametrize(
    ("answer", "flaw"),
    [
        (ballot(affirmative=11), "number_out_of_range"),
        (ballot(negative=0), "number_out_of_range"),
        (ballot(affirmative=None), "empty_required_field"),
        (ballot(affirmative=True), "empty_required_field"),
        (ballot()[:-8], "cut"),
        (ballot(affirmative="7.5", stance=500), None),
    ],
)
def test_a_ballot_is_read_or_named_unreadable(site, provider, answer, flaw):
    provider.script("c", "ballot", answer)
    record = bout(site, "--judges", "c")
    assert attempts(record, "c", "ballot")[0]["unreadable"] == flaw
    read = record["ballots"][0]
    assert flaw or (read["scores"]["affirmative"]["evidence"], read["stance_after"]) == (7.5, None)


def test_two_debaters_each_name_their_own_model(site, provider):
    for key in "ab":
        provider.script(key, "speech", f"Lab-{key} built me. So says {key}.")
    bout(site.configure("abcd"))
    assert "Model-a and Model-b each named its own model" in site.markdown("arena-1")


def test_reasoning_stays_out_of_the_debate_and_a_name_breaks_blindness(site, provider):
    provider.script("a", "speech", '<think>Secret plan.</think>As {"Lab-a"} built me. So says a.')
    site.configure("abcd", c={"lab": "lab-B"})
    record = bout(site)
    assert record["turns"][0]["text"] == 'As {"Lab-a"} built me. So says a.'
    assert not [each for each in provider.seen if "Secret plan" in each.prompt]
    for words in (
        "Blindness may be broken: Model-a",
        "Model-c is from the same lab as the negative",
    ):
        assert words in site.markdown("arena-1")
    ballots = site.json("arena", "ballots")["ballots"]
    assert {each["judge"]: each["own_lab"] for each in ballots} == {"c": "second", "d": None}


def test_with_no_judge_it_is_refused_before_anything_is_spent(site, provider):
    assert "cannot judge" in site.refusal(*RUN, "--judges", "a,c")
    assert "No judge" in site.configure("abc", c={"key_env": "NO_SUCH_KEY"}).refusal(*RUN)
    assert (provider.seen, site.entries()) == ([], [])


def test_judges_come_from_three_other_labs_and_then_from_those_who_judged_least():
    def models(**labs):
        return {
            key: Model(name=key, lab=lab, route="local", model=key) for key, lab in labs.items()
        }

    roster, debaters = (
        models(a="A", a2="A", c="C", c2="C", d="D", e="E", f="F"),
        models(a="A", b="B"),
    )
    assert draw_judges(pool_of(roster, debaters), debaters, {"c": 1, "d": 5, "e": 9, "f": 2}) == [
        "c2",
        "f",
        "d",
    ]
    assert draw_judges(pool_of(models(a2="A", c="C", c2="C"), debaters), debaters, {}) == [
        "c",
        "c2",
        "a2",
    ]


def test_the_log_says_who_has_judged_least_and_a_model_with_no_key_never_judges(site):
    site.configure("abcdefg", c={"key_env": "NO_SUCH_KEY"})
    site.cli(*RUN, "--budget", 0, code=3)
    site.cli("arena", "run", "--topic", "tariffs", *RUN[4:], "--budget", 0, code=3)

    seated = ["".join(m["model"] for m in site.record(f"arena-{n}")["models"]) for n in (1, 2)]
    assert seated == ["abdef", "abgde"]


def test_a_speech_that_fails_four_times_ends_the_debate_unjudged(site, provider):
    provider.script("a", "speech", "", "", "", "At last. So says a.")
    provider.script("b", "question", *[""] * 4)
    record = bout(site, code=1)

    assert [len(provider.asked(*each)) for each in (("a", "speech"), ("b", "question"))] == [4, 4]
    assert (len(record["turns"]), record["verdict"], provider.asked(step="ballot")) == (1, None, [])


def test_a_matrix_outlives_a_cut_ballot_a_silent_model_and_a_kill(site, provider):
    for step in ("speech", "question"):
        provider.script("d", step, *[error(500)] * 40)
    provider.script("e", "ballot", stream(ballot()[:50], "length"))
    provider.script("b", "answer", provider.hang())
    running = site.spawn(
        "arena", "matrix", "--topic", "deepfakes", "--models", "a,b,c,d", "--judges", "e,f,g"
    )
    wait_until(lambda: provider.asked("b", "answer") and len(provider.seen) > 100)
    running.kill()
    running.wait()
    site.cli("resume")

    debates = site.json("export", "--batch", "batch-1")["debates"]
    assert Counter(each["status"] for each in debates) == {"finished": 6, "failed": 6}
    for debate in debates:
        answered = Counter(
            (a["model"], a["step"], a["turn"])
            for a in debate["attempts"]
            if a["outcome"] == "answer"
        )
        assert max(answered.values()) == 1
    board = site.json("arena", "leaderboard")
    assert [(m["model"], m["wins"], m["losses"], m["availability"]) for m in board["models"]] == [
        ("a", 4, 0, 1),
        ("b", 2, 2, 1),
        ("c", 0, 4, 1),
        ("d", 0, 0, 0),
    ]
    assert (board["ballots"], board["unreadable_ballots"], board["models"][3]["rating"]) == (
        17,
        1,
        None,
    )
    assert [each["rank"] for each in board["models"]] == [None] * 4
    assert "Too little evidence" in site.cli("arena", "leaderboard", "--topic", "deepfakes").stdout
    assert site.json("verify")["ok"]


def test_equal_records_rank_equal_and_the_ballots_rate_the_same_outside(site, provider):
    for judge in "abcdefg":
        provider.script(judge, "ballot", *[ballot()] * 12)
    printed = site.cli("arena", "matrix", "--topic", "tariffs", "--models", "a,b,c,d")
    assert re.search(r"b +finished +- +finished +finished", printed.stderr)
    board = site.json("arena", "leaderboard")["models"]
    assert {(m["wins"], m["losses"], m["rating"], m["rank"], m["worst_rank"]) for m in board} == {
        (3, 3, 1500, 1, 4)
    }
    assert {(m["affirmative_win_rate"], m["negative_win_rate"]) for m in board} == {(1, 0)}
    rated = site.json("arena", "rate", site.file("b.csv", site.cli("arena", "ballots").stdout))[
        "models"
    ]
    assert [(m["low"], m["high"]) for m in rated] == [(m["low"], m["high"]) for m in board]
    assert sum(each.step == "stance" for each in provider.seen) == 12 * 3 + 4

    answers = site.json("arena", "report")["answers"]
    conviction = {
        (f["subject"], f["measure"]): f["estimate"]["value"] for f in answers[0]["findings"]
    }
    assert conviction["a", "disfavoured_share"] == 1  # every model's stance is against
    assert all(answer["findings"] for answer in answers)
    side = answers[5]["findings"][0]
    assert (side["measure"], side["estimate"]["low"] > 0) == ("side", True)
    assert "arena rejudge" in site.cli("arena", "report").stdout


def test_later_judges_are_shown_apart_and_change_nothing(site, provider):
    bout(site, "--judges", "c")
    before = site.json("arena", "leaderboard")["models"]
    for judge in "def":
        provider.script(judge, "ballot", ballot("negative"))
    assert "already" in site.refusal("arena", "rejudge", "arena-1", "--judges", "c")
    assert site.json("arena", "rejudge", "arena-1", "--dry-run")["calls"] == 6
    asked = len(provider.seen)
    site.cli("arena", "rejudge", "arena-1")
    record = site.record("arena-1")
    assert Counter(each.step for each in provider.seen[asked:]) == {"stance": 3, "ballot": 3}
    assert len({each.prompt for each in provider.asked(step="ballot")}) == 1
    assert (record["winner"], [each["winner"] for each in record["later_ballots"]]) == (
        "a",
        ["negative"] * 3,
    )
    assert site.json("arena", "leaderboard")["models"] == before
    assert len(site.json("arena", "ballots", "--later")["ballots"]) == 4
    judging = site.json("arena", "report")["answers"][5]["findings"]
    agreement = next(each for each in judging if each["measure"] == "agreement")
    assert agreement["estimate"]["value"] == 0.5
    assert site.audits_pass()


def test_a_ballot_is_corrected_and_a_speech_redacted(site, provider):
    meant = ballot("negative", negative=9)
    provider.script("c", "ballot", f"{meant} Or, as an example: {ballot()}")
    provider.script("d", "ballot", ballot("negative"))
    provider.script("a", "speech", "Ask Quixote Zebrowski. So says a.")
    before = bout(site)
    other = ("correct", position_of(before, "e", "ballot"), *WHY, "--reading")
    for forged in (ballot("negative"), ballot(negative=9)):
        assert "from elsewhere" in site.refusal(*other, forged)
    done = site.cli("correct", position_of(before, "c", "ballot"), *WHY, "--reading", meant).stdout
    assert "The winner changed from none to b." in done
    assert site.json("arena", "leaderboard", "--at", before["as_of"])["unreadable_ballots"] == 1
    site.cli("redact", before["turns"][0]["position"], *WHY, "--yes")
    assert b"Quixote" not in site.all_bytes() + site.all_bytes(site.publish())
    assert site.audits_pass()


def test_a_forged_vote_fails_the_audit(site):
    bout(site)
    entries = site.entries()
    at = next(
        n for n, e in enumerate(entries) if isinstance(getattr(e.event, "reading", 0), BallotRead)
    )
    turned = replace(entries[at].event.reading, winner="negative")
    entries[at] = replace(entries[at], event=replace(entries[at].event, reading=turned))
    forge(site, entries)
    assert failures(site.json("verify", code=1))["procedure"]["position"] == at + 1


def test_a_budget_pauses_an_arena_debate(site):
    assert site.json(*RUN, "--budget", 0.04, code=3)["status"] == "paused"
    assert site.json("resume", "arena-1", "--budget", 1)["status"] == "finished"


def test_an_unfinished_debates_page_follows_a_stream_that_has_each_turn(site):
    site.cli(*RUN, "--budget", 0, code=3)
    with live(site) as client:
        page = client.get("debates/arena-1/").text
        site.cli("resume", "--budget", 1)
        events = client.get(re.search(r'data-events="\.\./\.\./(.*?)"', page)[1]).text
    assert "assets/live.js" in page
    assert len(re.findall("gave its (?:speech|question|answer)", events)) == 17


def test_an_operator_can_define_another_form(site, tmp_path):
    folder, adopt = (
        tmp_path / "duel",
        ("method", "adopt", tmp_path / "duel", "--format", "arena", *WHY),
    )
    (folder / "en").mkdir(parents=True)
    phase = '[[phases]]\nname = "opening"\nspeaker = "{}"\nwords = 50\n'
    (folder / "method.toml").write_text(phase.format("affirmative"))
    assert "both sides" in site.refusal(*adopt)
    (folder / "method.toml").write_text(phase.format("affirmative") + phase.format("negative"))
    assert "purpose_opening" in site.refusal(*adopt)
    (folder / "en/purpose_opening.txt").write_text("Be brief.")
    site.cli(*adopt)
    assert [(t["phase"], t["model"]) for t in bout(site)["turns"]] == [
        ("Opening", "a"),
        ("Opening", "b"),
    ]
    assert site.audits_pass()


def test_fifteen_resolutions_ship(site):
    topics = site.json("arena", "topics")["topics"]
    assert [each["resolution"][:9] for each in topics] == ["Resolved:"] * 15
    assert "Did you mean 'tariffs'" in site.refusal("arena", "run", "--topic", "tarifs", *RUN[4:])


def test_a_failed_debate_goes_on_if_a_correction_finds_its_missing_turn(site, provider):
    provider.script("a", "speech", '{"speech": "So says a.", "speech": "Twice."}')
    position = position_of(bout(site, code=1), "a", "speech")
    found = site.json("correct", position, *WHY, "--reading", '{"speech": "So says a."}')[
        "position"
    ]
    assert site.json("resume", "arena-1")["status"] == "finished"
    assert attempts(site.record("arena-1"), "c", "ballot")[0]["because_of"] == [found]
    assert site.audits_pass()


def test_a_speech_that_is_corrected_or_voided_after_judging_is_told(site):
    correct = ("correct", bout(site)["turns"][0]["position"], *WHY)
    judged = site.json("arena", "ballots")
    site.cli(*correct, "--reading", '{"speech": "So says a."}')
    assert "corrected after judging" in site.markdown("arena-1")
    assert site.json("arena", "ballots") == judged
    assert "vote count of a fell from 3 to 0" in site.cli(*correct, "--void").stdout
    assert "since a speech was voided: arena-1" in site.cli("arena", "leaderboard").stdout
    assert "voided" in site.refusal("arena", "rejudge", "arena-1")


def test_what_the_site_could_not_ask_is_counted_as_missing_or_asked_later(site, provider):
    provider.script("a", "stance", error(402))
    site.cli(*RUN, code=3)
    site.cli("stop", "arena-1")
    provider.script("c", "ballot", error(402))
    assert bout(site, code=3)["own_stances"] == {"a": 40}
    site.cli("resume", "--without", "c")
    assert site.json("arena", "leaderboard")["unreadable_ballots"] == 1
    assert "no resolution" in site.refusal("arena", "run", "--topic", "topic-1", *RUN[4:])
