from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from onrecord.domain.content.models import Model
from onrecord.domain.content.validation import Refused
from onrecord.domain.formats.panel.casting import Appearances, choose_cast
from onrecord.domain.formats.panel.events import CastChosen, FloorOpened, Published, RelaxedRule
from support.forgery import failures, forge
from support.provider import error
from support.site import QUESTION


def roster_of(*described):
    return {
        f"m{n:02}": Model(name=f"M{n}", lab=lab, country=country, route="local", model="x")
        for n, (lab, country) in enumerate(described)
    }


countries = st.sampled_from(["US", "CN", "FR", "CA"])
rosters = st.lists(st.tuples(st.sampled_from("ABCDEF"), countries), max_size=10).map(
    lambda described: roster_of(*described)
)
counts = st.dictionaries(st.sampled_from([f"m{n:02}" for n in range(10)]), st.integers(0, 5))
stories = st.lists(countries, unique=True, max_size=3)


@given(rosters, st.integers(2, 6), counts, counts, stories)
def test_any_cast_keeps_the_rules_or_says_which_gave(roster, size, sat, hosted, story):
    seen = Appearances(sat, hosted)
    room = max((sum(o.lab != m.lab for o in roster.values()) for m in roster.values()), default=0)
    if room < 2:
        with pytest.raises(Refused, match="host's lab"):
            choose_cast(roster, size, seen, story)
        return
    cast = choose_cast(roster, size, seen, story)

    assert len(set(cast.panel)) == len(cast.panel) == min(size, room)
    assert roster[cast.host].lab not in {roster[key].lab for key in cast.panel}
    assert (RelaxedRule.FEWER_SEATS in cast.bent) == (room < size)
    assert (RelaxedRule.HOST_FROM_STORY in cast.bent) == (roster[cast.host].country in story)
    seats = Counter(roster[key].country for key in cast.panel)
    is_over = bool(story) and max(seats.values()) > len(cast.panel) // 2
    assert (RelaxedRule.OVER_HALF in cast.bent) == is_over
    if is_over:
        free = Counter(m.country for m in roster.values() if m.lab != roster[cast.host].lab)
        assert sum(min(n, len(cast.panel) // 2) for n in free.values()) < len(cast.panel)
    assert cast == choose_cast(dict(reversed(roster.items())), size, seen, story)


def test_seats_go_to_the_storys_countries_by_turns():
    roster = roster_of(*zip("ABCDEFG", ["US", "US", "US", "CN", "CN", "FR", "CA"], strict=True))
    cast = choose_cast(roster, 4, Appearances(), ["CN", "US"])

    assert [roster[key].country for key in cast.panel] == ["CN", "US", "CN", "US"]
    assert (roster[cast.host].country, cast.bent) == ("FR", ())


def test_the_host_is_from_elsewhere_even_if_it_has_hosted_most():
    roster = roster_of(*zip("ABCD", ["US", "CN", "US", "FR"], strict=True))

    assert choose_cast(roster, 2, Appearances(hosted={"m03": 9}), ["US", "CN"]).host == "m03"


def test_the_record_and_its_page_say_which_rules_had_to_give(site):
    site.configure("abc", **{key: {"country": "US"} for key in "abc"})
    record = site.episode("--countries", "US,CN", "--rounds", 1)

    assert record["bent"] == ["host_from_story", "country_unseated", "over_half"]
    page = site.cli("export", "--debate-id", "panel-1", "--format", "html").stdout
    assert page.count("A rule of casting was relaxed") == 3


@pytest.mark.parametrize("labs", ["ABCDEFGHIJK", "AABCD", "AABBCCD", "ABCDEFG"])
def test_seats_and_hosting_stay_even_over_200_episodes(labs):
    roster, sat, hosted = roster_of(*((lab, "US") for lab in labs)), Counter(), Counter()
    for episode in range(200):
        cast = choose_cast(roster, 2 + episode % min(5, len(labs) - 3), Appearances(sat, hosted))
        assert roster[cast.host].lab not in {roster[key].lab for key in cast.panel}
        sat.update(cast.panel)
        hosted[cast.host] += 1

    for tally, most_apart in ((hosted, 1), (sat, 2)):
        assert max(tally.values()) - min(tally[key] for key in roster) <= most_apart


def test_the_log_spreads_the_seats_and_a_failed_check_skips_a_model(site, provider):
    site.configure("abcde")
    provider.script("b", "check", error(500))
    first, second = (site.episode("--size", 2, "--rounds", 1) for _ in range(2))

    assert (first["host"], first["panel"], first["skipped"]) == ("a", ["c", "d"], ["b"])
    assert (second["host"], sorted(second["panel"])) == ("c", ["a", "b"])
    assert "Skipped after a failed check: Model-b" in site.markdown("panel-1")
    assert site.audits_pass()


def test_too_many_failed_checks_fail_the_episode(site, provider):
    site.configure("abc")
    provider.script("b", "check", error(401))

    assert "too few models" in site.episode(code=1)["called_off"]
    assert {seen.step for seen in provider.seen} == {"check"}
    assert site.audits_pass()


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["--panel", "a,b", "--host", "c"], "a is from lab-C, as c is"),
        (["--panel", "a,b", "--host", "b"], "b is the host"),
        (["--panel", "a,b,d"], "no model of another lab"),
        (["--panel", "a"], "from 2 to 6, not 1"),
        (["--size", 7], "from 2 to 6, not 7"),
        (["--size", 4], "3 models for a panel of 4"),
        (["--rounds", 0], "from 1 to 50"),
        (["--countries", "Chinaland"], "Chinaland"),
        (["--source", "javascript:alert(1)"], "https://"),
    ],
)
def test_an_impossible_episode_is_refused_before_anything_is_spent(site, provider, words, reason):
    site.configure("abcd", a={"lab": "lab-C"})

    assert reason.lower() in site.refusal("panel", "run", "--question", QUESTION, *words).lower()
    assert (provider.seen, site.entries()) == ([], [])


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        (CastChosen, lambda event: replace(event, panel=event.panel[::-1])),
        (FloorOpened, lambda event: replace(event, turns=event.turns + 1)),
        (Published, lambda event: replace(event, number=7)),
    ],
)
def test_the_audit_replays_the_shows_own_decisions(site, kind, change):
    site.configure("abc")
    site.episode("--rounds", 1)
    entries = site.entries()
    at = next(index for index, entry in enumerate(entries) if isinstance(entry.event, kind))
    entries[at] = replace(entries[at], event=change(entries[at].event))
    forge(site, entries)

    assert failures(site.json("verify", code=1))["procedure"]["position"] == at + 1


def test_the_default_size_lets_every_lab_host(site):
    site.configure("abcd", a={"lab": "Lab-b"})

    assert sorted(site.episode("--rounds", 1)["host"] for _ in range(4)) == list("abcd")
