"""Tournaments with a file of topics, repeats, a registered plan, extensions and picked pairings."""

from collections import Counter

import pytest

from onrecord.domain.events.site import PlanRegistered
from support.forgery import failures, forge
from support.provider import error
from support.witness import Witness, witnessed_by

TWO_SPEECHES = """
phases = [
    { name = "affirmative_constructive", speaker = "affirmative", words = 80 },
    { name = "negative_constructive", speaker = "negative", words = 80 },
]
"""
MATRIX = "arena", "matrix"
PLAN = "--hypothesis", "A beats <b>B</b>", "--measure", "Rating"


@pytest.fixture
def site(site):
    (site.path.parent / "brief").mkdir()
    site.brief = site.file("brief/method.toml", TWO_SPEECHES).parent
    return site.configure("abcdefg", "[limits]\nmax_wait_s = 0")


def spring(site, *words, models="a,b", judges=("--judges", "g"), code=0):
    given = "--topic", "deepfakes", "--models", models, "--method", site.brief, *judges
    return site.json(*MATRIX, *given, "--batch", "Spring", *words, code=code)


def records(site):
    return site.json("export", "--batch", "Spring")["debates"]


def cells(found):
    return Counter((each["topic"], each["affirmative"], each["negative"]) for each in found)


def test_a_batch_grows_by_only_what_it_lacks_and_keeps_its_design(site, provider):
    topics = site.file("topics.txt", "1. Deepfakes\n2. Resolved: Cities should ban cars.\n")
    assert (
        len(spring(site, "--topics", topics, "--repeats", 2, "--length", 50, *PLAN)["debates"]) == 8
    )
    site.adopt_short_arena_form()
    dry, asked = (
        site.json(*MATRIX, "--extend", "spring", "--models", "c", "--dry-run"),
        len(provider.seen),
    )
    assert (dry["debates"], dry["margins"]["debates"]) == (16, 24)
    assert len(site.json(*MATRIX, "--extend", "spring", "--models", "c")["debates"]) == 16
    assert len(provider.seen) - asked == dry["calls"]

    found = records(site)
    pairings = [(x, y) for x in "abc" for y in "abc" if x != y]
    assert cells(found) == {(t, *pair): 2 for t in ("deepfakes", "topic-1") for pair in pairings}
    designs = {
        (each["ballots"][0]["model"], *(turn["words_asked"] for turn in each["turns"]))
        for each in found
    }
    assert designs == {("g", 40, 40)}
    assert "repeat" not in {i["kind"] for each in found for i in each["interventions"]}
    board = site.json("arena", "leaderboard", "--batch", "Spring")
    assert [(m["model"], m["wins"]) for m in board["models"]] == [("a", 16), ("b", 8), ("c", 0)]
    assert site.json("method", "list", "--format", "arena")["in_force"] == "short@1"
    again = site.cli(*MATRIX, "--extend", "Spring", "--models", "a,c", "--json")
    assert (again.stdout.split(), "lacks no debate" in again.stderr) == (
        ["{", '"debates":', "[]", "}"],
        True,
    )

    assert site.audits_pass()
    page = (site.public / "batches/batch-1/index.html").read_text()
    assert "Hypothesis: A beats &lt;b&gt;B&lt;/b&gt;." in page
    assert "It was registered for 8 debates" in page
    assert "The batch grew by 16 debates in 1 extension, from arena-9 on" in page
    assert "tried for one run" in (site.public / "methods/index.html").read_text()
    assert "Main measure: each model's rating." in site.cli("export", "--batch", "Spring").stdout


def test_a_repeat_that_is_added_after_results_were_seen_is_listed(site):
    spring(site)
    site.cli(*MATRIX, "--extend", "Spring", "--repeats", 2)
    kinds = [{i["kind"] for i in each["interventions"]} for each in records(site)]
    assert ["repeat" in each for each in kinds] == [False, False, True, True]
    assert "can only gain more" in site.refusal(*MATRIX, "--extend", "Spring", "--repeats", 1)
    assert site.json("verify")["ok"]


def test_an_extension_draws_from_the_judges_that_sat(site):
    spring(site, judges=())
    site.cli(*MATRIX, "--extend", "Spring", "--models", "c")
    found = records(site)
    panels = [{ballot["model"] for ballot in each["ballots"]} for each in found]
    assert panels[:2] == [set("cde")] * 2
    assert all(len(panel) == 3 and panel > set("de") for panel in panels[2:])
    assert all(each["judges_drawn"] for each in found)
    assert site.json("verify")["ok"]


def test_what_would_change_a_batch_is_refused_and_logs_nothing(site):
    spring(site)
    size, more = len(site.entries()), (*MATRIX, "--extend", "Spring", "--models", "c")
    for words, why in [
        (("--judges", "f"), "Remove --judges"),
        (("--length", 50), "Remove --length"),
        (("--method", "lincoln-douglas"), "Remove --method"),
        (("--batch", "Summer"), "Remove --batch"),
        (PLAN, "can take none now"),
        (("--pick", 3), "an even number"),
        (("--repeats", 10**9), "over the limit of 10,000"),
    ]:
        assert why in site.refusal(*more, *words)
    new = *MATRIX, "--topic", "tariffs", "--models", "a,b"
    assert "needs both" in site.refusal(*new, *PLAN[:2])
    assert "Choose from rating" in site.refusal(*new, *PLAN[:3], "luck")
    site.configure("abcdefg", b={"seed": 7})
    assert "[models.b] has another seed" in site.cli(*more, "--dry-run").stderr
    site.configure("abcdefg", b={"model": "h"})
    assert "[models.b] no longer holds" in site.refusal(*more)
    assert len(site.entries()) == size


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "Category;Motion\r\ntech;Cats, not dogs, rule.\r\n;\r\nx;tariffs\r\n"),
        ("t.md", "# Topics\n\n- Cats, not dogs, rule.\n- tariffs\n- cats, not dogs, rule\n"),
        ("t.json", '["Cats, not dogs, rule.", "tariffs"]'),
    ],
)
def test_topics_are_read_as_people_save_them(site, name, text):
    given = "--topics", site.file(name, text), "--models", "a,b", "--dry-run"
    done = site.cli(*MATRIX, *given)
    assert "The first is 'Cats, not dogs, rule.'" in done.stderr
    assert "Debates: 4." in done.stdout


@pytest.mark.parametrize("name", ["t.txt", "t.csv"])
def test_a_shipped_key_on_the_first_line_is_no_header(site, name):
    file = site.file(name, "Deepfakes\nResolved: Cats rule the home.\n")
    assert site.json(*MATRIX, "--topics", file, "--models", "a,b", "--dry-run")["debates"] == 4


def test_a_bad_topic_is_refused_by_its_line(site):
    file = site.file("t.txt", "Resolved: Cats rule the home.\ndeepfaks\n")
    assert "line 2: There is no topic" in site.refusal(*MATRIX, "--topics", file, "--models", "a,b")


def test_a_plan_that_is_slipped_in_after_the_debates_fails_the_audit(site):
    spring(site, *PLAN)
    entries = site.entries()
    plan = next(each for each in entries if isinstance(each.event, PlanRegistered))
    forge(site, [*(each for each in entries if each is not plan), plan])
    assert "before any of its debates" in str(failures(site.json("verify", code=1))["procedure"])


def test_a_dry_run_says_how_wide_the_intervals_will_be(site):
    def margins(repeats):
        return spring(site, "--dry-run", "--repeats", repeats, models="a,b,c", judges=())["margins"]

    few, some, many = margins(1), margins(3), margins(12)
    assert (few["rating"], few["unranked"]) == (None, list("abc"))
    assert some["rating"]["low"] < some["rating"]["high"]
    assert 0.4 < many["rating"]["high"] / some["rating"]["high"] < 0.6
    told = site.cli(*MATRIX, "--topic", "tariffs", "--models", "a,b,c,d", "--dry-run").stdout
    assert "A model's rating: ±" in told
    assert site.entries() == []


def test_picking_runs_so_many_debates_in_rounds_that_witnesses_see(site):
    witness = Witness()
    try:
        witnessed_by(site, witness, models="abcdefg")
        ran = spring(site, "--pick", 10, "--repeats", 2, *PLAN, models="a,b,c,d")
        assert site.audits_pass()
    finally:
        witness.close()
    found = cells(records(site))
    assert (len(ran["debates"]), found.total()) == (10, 10)
    assert all(found[topic, second, first] == n <= 2 for (topic, first, second), n in found.items())
    (batch,) = site.json("batch", "list")["batches"]
    assert [(each["debates"], each["picked"]) for each in batch["extensions"]] == [
        (4, True),
        (2, True),
    ]
    plan = site.json("arena", "report", "--batch", "Spring")["plan"]
    assert (plan["debates"], plan["judged"]) == (10, 10)
    assert "6 were chosen in later rounds" in " ".join(plan["answer"]["cannot"])


def test_adding_to_a_picked_batch_does_not_run_all_that_picking_saved(site):
    spring(site, "--pick", 4, models="a,b,c")
    more = *MATRIX, "--extend", "Spring"
    assert "lacks 2 debates of its own tournament" in site.refusal(*more, "--models", "d")
    site.cli(*more)
    assert len(records(site)) == 6
    site.cli(*more, "--models", "d")
    assert len(cells(records(site))) == len(records(site)) == 12


def test_picking_stops_at_a_round_that_paused(site, provider):
    provider.script("a", "speech", error(401), error(401))
    spring(site, "--pick", 8, models="a,b,c,d", code=3)
    assert len(records(site)) == 4
    site.cli("resume")
    site.cli(*MATRIX, "--extend", "Spring", "--pick", 4)
    assert len(cells(records(site))) == 8
