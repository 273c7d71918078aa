"""What a published page says of a result and of a correction."""

import re

from support.answers import ballot, critique
from support.site import position_of
from support.speeches import SPEECH
from support.web import Html

WHY = "--reason", "Misread."


def page(site, path):
    return (site.public / path / "index.html").read_text()


def test_a_corrected_ballot_is_shown_before_and_after_in_points(site, provider):
    site.adopt_short_arena_form()
    provider.script("a", "speech", SPEECH)
    meant = ballot("affirmative", 12.5, affirmative=7.5)
    provider.script("c", "ballot", ballot("negative") + meant)
    sides = "--affirmative", "a", "--negative", "b", "--judges", "c"
    site.cli("arena", "run", "--topic", "tariffs", *sides)
    answer = position_of(site.record("arena-1"), "c", "ballot")
    site.cli("correct", answer, "--reading", meant, *WHY)
    site.cli("correct", answer, "--void", *WHY)
    site.cli("correct", answer, "--reading", meant, *WHY)
    site.publish()

    assert "voided the ballot of Model-c." in page(site, "arena/leaderboard")
    steps = page(site, "debates/arena-1/record")
    assert "<dt>Scores affirmative evidence</dt><dd><mark>7.5</mark></dd>" in steps
    assert "<dt>Stance</dt><dd><mark>12.5</mark></dd>" in steps
    assert "<dt>Voided</dt>" in steps
    assert steps.count("retaliation is certain") == steps.count("The whole raw answer") == 1
    assert not re.search(r"<dd>[^<]*\.v1</dd>", steps)
    debate = page(site, "debates/arena-1")
    voided = site.record("arena-1")["corrections"][1]
    assert f'record/#p{voided["position"]}">Compare the event before and after' in debate
    assert "lead was 1.5 points, over all ballots, in each of argumentation, evidence, re" in debate
    assert 'href="#ballot-c">Model-c voted for the affirmative, and scored it 30 to 24.' in debate
    assert 'arena/leaderboard/">The leaderboard' in debate


def test_pages_use_names_and_the_record_keeps_keys(site, provider):
    provider.script("a", "critique", critique("B", "C", "B", judge="the first"))
    record = site.debate("--models", "a,b,c")
    site.cli("correct", position_of(record, "c", "critique"), "--void", *WHY)
    site.publish()
    record = site.record()
    assert "voided the critique answer of c at" in record["corrections"][0]["summary"]
    for path in ("debates/solutions-1", "debates/solutions-1/record", "corrections", "decisions"):
        text = Html(page(site, path)).text
        assert "voided the critique of Model-c at" in text
        assert "The “strongest” vote count of Model-" in text
        assert not re.search(r"(count|critique) (answer )?of [abc]\b", text)
    debate = page(site, "debates/solutions-1")
    assert f'“<a href="#solution-{record["picks"][0]}"><bdi>Plan' in debate
    reasons = debate.partition('id="originality"')[2].partition("</section>")[0]
    assert "Novelty seen by the first." in reasons
    assert f'href="#solution-{record["most_original"][0]}"' in reasons


def test_an_episode_offers_the_podcast_feed(full_site):
    episode = Html(page(full_site, "debates/panel-11"))
    offers = [tag for tag, own in episode.elements if "podcast.xml" in own.get("href", "")]
    assert offers == ["link", "a"]
